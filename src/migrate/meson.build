library_sources += files('helpers.c', 'integers.c', 'renames.c', 'steps.c', 'upgrade.c')
