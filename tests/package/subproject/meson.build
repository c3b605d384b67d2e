project('game', 'c', 'cpp', default_options: ['cpp_std=c++17', 'debug=false'])

# For the whole build, savekit included.
add_global_arguments('-ffast-math', language: ['c', 'cpp'])
add_global_link_arguments('-ffast-math', language: ['c', 'cpp'])

savekit = dependency('savekit')
executable('game-c', 'game.c', dependencies: savekit)
executable('game-cpp', 'game.cpp', dependencies: savekit)
executable('reals-c', 'reals.c', dependencies: savekit)
executable('reals-cpp', 'reals.cpp', dependencies: savekit)
