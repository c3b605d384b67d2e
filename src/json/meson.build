library_sources += files('envelope.c', 'head.c', 'leaves.c', 'places.c', 'position.c', 'printer.c',
  'reader.c', 'scanner.c', 'skim.c', 'struct_reader.c', 'syntax.c', 'writer.c')
