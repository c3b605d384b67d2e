if meson.is_cross_build()
  subdir_done()
endif

manual = [files('manual.py')]
manual_python = find_program('python3')
test('docs', manual_python, timeout: 120, args: [manual, 'compile', meson.project_source_root(),
  ' '.join(meson.get_compiler('c').cmd_array()), ' '.join(meson.get_compiler('cpp').cmd_array())])
