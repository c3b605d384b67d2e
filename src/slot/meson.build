library_sources += files('backups.c', 'commit.c', 'commit_by_rename.c', 'commit_two_copies.c',
  'eviction.c', 'find.c', 'history.c', 'lineage.c', 'listing.c', 'lock.c', 'manage.c', 'names.c',
  'order.c', 'paths.c', 'read.c', 'replaced.c', 'rescue.c', 'series.c', 'slots.c', 'transfer.c')
