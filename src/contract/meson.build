library_sources += files('compare.c', 'compare_defaults.c', 'compare_records.c', 'compare_values.c',
  'export.c', 'findings.c', 'import.c', 'json_schema.c', 'past_saves.c', 'schema_file.c')
