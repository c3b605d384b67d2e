library_sources += files('area_reader.c', 'envelope.c', 'head.c', 'places.c', 'reader.c',
  'shortcuts.c', 'struct_reader.c', 'upgrade_reader.c', 'writer.c')
