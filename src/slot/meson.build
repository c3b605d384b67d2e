library_sources += files('areas.c', 'kit.c',
  'background.c', 'backups.c', 'commit.c', 'folder.c', 'gameless.c',
  'keep.c', 'listing.c', 'manage.c', 'memory_storage.c', 'names.c', 'outcomes.c', 'queue.c',
  'rescue.c', 'save_load.c', 'slots.c', 'storage.c', 'survey.c')
