library_sources += files('compile.c', 'finish.c', 'layout.c', 'options.c', 'placement.c', 'plan.c')
