library_sources += files('custom.c', 'folder.c', 'in_memory.c')
