library_sources += files('compile.c', 'compile_names.c', 'finish.c', 'layout.c', 'match.c',
  'options.c', 'placement.c', 'plan.c', 'types.c')
