project('game', 'c', 'cpp', default_options: ['cpp_std=c++17', 'debug=false'])

savekit = dependency('savekit')
executable('game-c', 'game.c', dependencies: savekit)
executable('game-cpp', 'game.cpp', dependencies: savekit)
