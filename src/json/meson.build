library_sources += files('printer.c', 'scanner.c', 'syntax.c')
