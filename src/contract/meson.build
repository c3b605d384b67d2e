library_sources += files('compare.c', 'compare_defaults.c', 'compare_past.c', 'compare_records.c',
  'compare_values.c', 'export.c', 'findings.c', 'import.c', 'json_schema.c', 'past_saves.c',
  'sample_values.c', 'samples.c', 'schema_file.c', 'trial.c', 'trial_loads.c', 'trial_places.c',
  'trial_renames.c', 'trial_tree_steps.c', 'trial_typed_steps.c',
  'probe.c', 'places.c', 'trial_defaults.c', 'trial_extras.c', 'trial_limits.c',
  'trial_shipped_steps.c')
