example_test_deps = [test_deps, example_deps]
example_helpers = static_library('example_helpers', 'helpers.c', dependencies: example_test_deps,
  include_directories: test_includes)

foreach name, parts : {
  'coin': [coin_logic, ['coin.c', 'coin_samples.c']],
  'adventure': [adventure_logic, ['adventure.c']],
  'rpg': [rpg_logic, ['rpg.c', 'rpg_godot.c']],
}
  example_test = executable('example_' + name, parts[1], link_with: [parts[0], example_helpers],
    dependencies: example_test_deps, include_directories: test_includes)
  test('example_' + name, example_test, env: test_env, timeout: 300)
endforeach

test('example_programs', find_program('python3'), timeout: 300,
  args: [files('programs.py'), adventure_game, coin_tour])
