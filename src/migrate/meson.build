library_sources += files('helpers.c', 'renames.c', 'steps.c', 'tree.c')
