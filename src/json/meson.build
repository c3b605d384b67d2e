library_sources += files('envelope.c', 'leaves.c', 'printer.c', 'reader.c', 'scanner.c', 'syntax.c',
  'writer.c')
