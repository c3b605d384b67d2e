library_sources += files('make_tree.c', 'parse.c', 'print.c', 'tree.c')
