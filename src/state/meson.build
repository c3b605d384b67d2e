library_sources += files('access.c', 'area_set.c', 'copy.c', 'defaults.c', 'extras.c', 'game_tables.c',
  'get.c', 'ids.c', 'lists.c', 'members.c', 'new_game.c', 'objects.c', 'omitted.c', 'pass.c', 'proxies.c',
  'adapt_boxes.c', 'adapt_chains.c', 'adapt_counts.c', 'adapt_slots.c', 'adapters.c',
  'games_arrays.c', 'globals.c', 'notes.c', 'numbers.c',
  'kept.c', 'missing.c', 'restore.c', 'sieve.c', 'visit.c',
  'put.c', 'put_leaves.c', 'refusals.c', 'release.c', 'scalars.c', 'shelf.c', 'unnamed.c')
