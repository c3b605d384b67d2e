manual = files('manual.py')
manual_python = find_program('python3')
test('docs', manual_python, timeout: 300, suite: 'tooling',
  args: [manual, 'compile', meson.project_source_root(),
    ' '.join(cc.cmd_array()), ' '.join(meson.get_compiler('cpp').cmd_array())])

# These pages have a whole program, which is also linked and run.
foreach name, page : {
  'readme': files('../../README.md'),
  'getting_started': files('../../docs/getting-started.md'),
  'changing_a_game': files('../../docs/changing-a-game.md'),
  'adopting': files('../../docs/adopting.md'),
}
  page_source = custom_target(name, input: page, output: name + '.c',
    command: [manual_python, '-B', manual, 'extract', '@INPUT@', '@OUTPUT@'],
    depend_files: files('blocks.py'))
  test('docs_' + name, manual_python,
    args: [manual, 'run', page, executable('docs_' + name, page_source, dependencies: savekit_dep,
      c_args: cc.get_supported_arguments('-Wno-unused-parameter'))])
endforeach
