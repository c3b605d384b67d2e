test_programs += {'schema_check': files('main.c', 'changes.c', 'exports.c', 'past_saves.c',
  'random_changes.c', 'release.c', 'round_trips.c', 'samples.c', 'trials.c', 'histories.c',
  'sagas.c', 'frozen_schemas.c', '../fixtures/tower.c',
  'made_up_values.c', 'game_kits.c', 'shipped_steps.c', 'extras.c', 'defaults.c', 'limits.c',
  'area_kits.c',
  '../core/saga.c', '../core/saga_changes.c', '../core/saga_tables.c')}
