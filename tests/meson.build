add_languages('cpp', native: false)
test_deps = [savekit_internal_dep, dependency('cmocka')]
test_includes = include_directories('.')

# Each folder adds {name: sources} for its cmocka programs.
test_programs = {}
foreach part : ['support', 'base', 'core', 'slot', 'platform', 'faults', 'contract', 'cli',
                'examples', 'docs', 'fuzz', 'bench']
  subdir(part)
endforeach

foreach name, sources : test_programs
  test(name, executable(name, sources, dependencies: test_deps, include_directories: test_includes),
    timeout: 300)
endforeach
