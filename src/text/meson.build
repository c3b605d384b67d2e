library_sources += files('position.c', 'printer.c', 'scanner.c', 'skim.c', 'syntax.c')
