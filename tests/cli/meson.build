make_saves = executable('make_saves', 'make_saves.c', '../contract/release.c',
  dependencies: test_deps, include_directories: test_includes)
realm_game = executable('realm', 'realm.c',
  dependencies: test_deps, include_directories: test_includes)
# The system's packages belong to the system's Python, which need not be the first on the path.
command_python = import('python').find_installation('/usr/bin/python3', modules: ['jsonschema'],
  required: false)
if not command_python.found()
  command_python = find_program('python3')
endif
test('command', command_python, env: test_env, timeout: 300,
  args: ['-B', files('run.py'), savekit_command, make_saves, realm_game, get_option('b_sanitize')])
