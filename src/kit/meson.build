library_sources += files('autosave.c', 'background.c', 'kit.c', 'load.c', 'outcomes.c',
  'playthroughs.c', 'queue.c')
