library_sources += files('batch.c', 'blocks.c', 'columns.c', 'costs.c', 'description.c', 'file_header.c', 'flows.c', 'forecast.c', 'leaves.c',
  'match.c', 'reader.c', 'writer.c')
