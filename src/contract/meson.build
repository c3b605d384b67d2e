library_sources += files('compare.c', 'compare_defaults.c', 'compare_records.c', 'compare_shapes.c',
  'describe.c', 'description.c', 'findings.c', 'import.c', 'json_schema.c', 'past_saves.c',
  'rules.c', 'schema.c', 'schema_file.c', 'table_rows.c')
