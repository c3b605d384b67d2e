library_sources += files('area_set.c', 'defaults.c', 'ids.c', 'lifetime.c', 'lists.c', 'pass.c', 'tables.c',
  'unnamed.c', 'values.c')
