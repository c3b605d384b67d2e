library_sources += files('posix.c', 'posix_files.c')
