library_sources += files('backups.c', 'commit.c', 'eviction.c', 'find.c', 'history.c', 'lineage.c',
  'listing.c', 'manage.c', 'names.c', 'order.c', 'paths.c', 'replaced.c', 'request.c', 'rescue.c',
  'series.c', 'slots.c', 'transfer.c')
