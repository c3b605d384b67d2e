library_sources += files('compile.c', 'compile_adapters.c', 'compile_names.c', 'compile_nodes.c',
  'finish.c', 'layout.c', 'match.c', 'numbering.c', 'options.c', 'overlaps.c',
  'placement.c', 'plan.c', 'types.c')
