harness = static_library('harness', 'harness.c', dependencies: test_deps,
  include_directories: test_includes)
core_deps = test_deps + declare_dependency(link_with: harness)
core_env = test_env

# A locale with a decimal comma, built here so that the system need not have one.
localedef = find_program('localedef', required: false)
if (localedef.found() and not meson.is_cross_build() and
    import('fs').exists('/usr/share/i18n/locales/de_DE'))
  custom_target('de_DE', output: 'de_DE', build_by_default: true,
    command: [localedef, '-i', 'de_DE', '-f', 'ISO-8859-1', '@OUTPUT@'])
  core_env.set('LOCPATH', meson.current_build_dir())
endif

core = executable('core', 'main.c', 'other_games_partial.c', 'other_games_whole.c',
  'random_games.c', 'test_columns.c', 'test_large_integers.c', 'test_streams.c', 'test_wide.c',
  'test_areas.c', 'test_damage.c', 'test_document.c', 'test_evolution.c', 'test_helpers.c',
  'test_json.c', 'test_limits.c', 'test_memory.c', 'test_migration.c', 'test_open.c',
  'test_other_games.c', 'test_property.c', 'test_proxies.c', 'test_references.c', 'test_state.c',
  'saga.c', 'saga_changes.c', 'saga_tables.c', 'test_sagas.c', 'test_steps.c', 'test_typed_steps.c',
  'test_step_pairs.c', 'test_catch_up.c', 'test_dungeon.c', 'test_globals.c',
  'float_mode.c', 'test_drafts.c', 'test_floats.c',
  'test_given_ids.c', 'test_old_games.c', 'test_shape_steps.c',
  'test_holders.c', 'test_keys.c', 'test_mods.c', 'test_rescue.c', 'test_values.c',
  dependencies: core_deps, include_directories: test_includes)
test('core', core, env: core_env, timeout: 600)
test('costs', executable('costs', 'test_costs.c', dependencies: core_deps,
  include_directories: test_includes), timeout: 120)
test('ring', executable('ring', 'test_ring.c', dependencies: core_deps,
  include_directories: test_includes))

if with_cpp
  test('objects', executable('objects', 'test_objects.cpp', 'namesakes.cpp',
    dependencies: core_deps, include_directories: test_includes))
  test('core_cpp', executable('core_cpp', 'test_cpp.cpp', dependencies: core_deps,
    include_directories: test_includes))
endif

if not meson.is_cross_build()
  foreach language, name : {'c': 'c', 'cpp': 'c++'}
    test('misdeclared_' + language, find_program('misdeclared.py'), timeout: 300,
      args: [name, meson.get_compiler(language).cmd_array(),
             '-I' + jansson.get_variable(pkgconfig: 'includedir', default_value: '.')])
  endforeach

  run_target('large-save', command: executable('large_save', 'large_save.c',
    dependencies: test_deps, include_directories: test_includes, build_by_default: false))
endif
