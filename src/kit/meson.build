library_sources += files('call.c', 'kit.c', 'load.c', 'menu.c', 'migrations.c', 'outcomes.c', 'playthroughs.c',
  'queue.c', 'save.c', 'states.c')
