library_sources += files('areas.c', 'autosave.c', 'background.c', 'backups.c', 'commit.c', 'copies.c',
  'eviction.c', 'folder.c', 'gameless.c', 'keep.c', 'kit.c', 'lineage.c', 'listing.c', 'manage.c',
  'memory_storage.c', 'memos.c', 'names.c', 'order.c', 'outcomes.c', 'playthroughs.c', 'queue.c',
  'replaced.c', 'request.c', 'rescue.c', 'save_load.c', 'slots.c', 'storage.c', 'survey.c')
