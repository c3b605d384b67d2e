library_sources += files('batch.c', 'blocks.c', 'columns.c', 'decoder.c', 'file_header.c', 'flows.c',
  'forecast.c', 'leaves.c', 'pairing.c', 'reader.c', 'schema.c', 'writer.c')
