savekit_command = executable('savekit',
  'area.c', 'check.c', 'convert.c', 'diff.c', 'folder.c', 'info.c', 'input.c', 'main.c',
  'lazy.c', 'outline.c', 'output.c', 'path.c', 'show.c', 'verify.c',
  'judge.c', 'dangling.c',
  'salvage.c', 'salvage_areas.c', 'salvage_binary.c', 'salvage_blocks.c', 'salvage_json.c',
  'salvage_pieces.c', 'salvage_recording.c', 'salvage_report.c', 'salvage_tokens.c',
  for_windows ? 'console_windows.c' : 'console_posix.c',
  c_args: '-DRELEASE="@0@"'.format(meson.project_version()),
  dependencies: savekit_internal_dep, install: not embedded)
meson.override_find_program('savekit', savekit_command)
if not embedded
  install_man('savekit.1')
endif
