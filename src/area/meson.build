library_sources += files('areas.c')
