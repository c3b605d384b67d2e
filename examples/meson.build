example_deps = [savekit_dep, cc.find_library('m', required: false),
                declare_dependency(include_directories: '.')]

# Only the window needs SDL, so the tests can play the games without it.
example_common = static_library('common', 'common/canvas.c', 'common/font.c', 'common/notice.c',
  dependencies: example_deps)
if for_web
  example_window = declare_dependency(link_with: static_library('window', 'common/window_web.c'),
    link_args: ['-sALLOW_MEMORY_GROWTH=1', '-sENVIRONMENT=web', '-sSINGLE_FILE=1',
                '--shell-file=' + meson.current_source_dir() / 'common/page.html'])
else
  example_window = declare_dependency(dependencies: sdl2,
    link_with: static_library('window', 'common/window.c', dependencies: sdl2))
endif

coin_logic = static_library('coin', 'coin/game.c', 'coin/menu.c', 'coin/picture.c', 'coin/save.c',
  'coin/world.c', link_with: example_common, dependencies: example_deps)
executable('coin-game', 'coin/main.c', link_with: coin_logic,
  dependencies: [example_deps, example_window], name_suffix: for_web ? 'html' : [])
if for_web
  subdir_done()
endif

coin_tour = executable('coin-tour', 'tour/main.c', link_with: coin_logic,
  dependencies: example_deps)

adventure_logic = static_library('adventure', 'adventure/actions.c', 'adventure/import.c',
  'adventure/save.c', 'adventure/world.c', dependencies: example_deps)
adventure_game = executable('adventure-game', 'adventure/main.c', link_with: adventure_logic,
  dependencies: example_deps)

rpg_logic = static_library('rpg', 'rpg/game.c', 'rpg/godot.c', 'rpg/logbook.c', 'rpg/maps.c',
  'rpg/rules.c', 'rpg/save.c', link_with: example_common, dependencies: example_deps)
executable('rpg-game', 'rpg/main.c', 'rpg/picture.c', link_with: rpg_logic,
  dependencies: [example_deps, example_window])
