if for_windows
  library_sources += files('windows.c', 'windows_files.c')
  system_deps += [cc.find_library('shell32'), cc.find_library('ole32'), cc.find_library('uuid')]
elif for_web
  library_sources += files('web.c', 'posix_files.c')
  game_link_args = ['-sFORCE_FILESYSTEM=1', '--pre-js=' + meson.current_source_dir() / 'savekit.js']
else
  library_sources += files('posix.c', 'posix_files.c')
  system_deps += dependency('threads')
endif
