library_sources += files('batch.c', 'blocks.c', 'columns.c', 'description.c', 'leaves.c', 'match.c',
  'reader.c', 'writer.c')
