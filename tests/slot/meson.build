test_programs += {
  'slots': files('arguments.c', 'attributes.c', 'file_table.c', 'frozen_folders.c', 'histories.c',
                 'keeping.c', 'main.c', 'menu.c', 'order.c', 'playthroughs.c', 'processes.c',
                 'recovery.c', 'saving.c', 'scene.c', 'states.c', 'two_copies.c'),
  'background': files('background.c', 'scene.c'),
}

sdl3 = dependency('sdl3', method: 'pkg-config', include_type: 'system', required: false)
if sdl3.found()
  test('sdl3', executable('sdl3', 'scene.c', 'sdl3.c', dependencies: [test_deps, sdl3],
    link_with: shared_library('steam_api', 'steam.c'),
    include_directories: test_includes))
endif
