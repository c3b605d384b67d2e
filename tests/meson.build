with_cpp = add_languages('cpp', native: false, required: not meson.is_cross_build())
test_deps = [savekit_internal_dep, cmocka]
test_includes = include_directories('.')
test_env = environment({'SAVEKIT_SOURCE': meson.project_source_root()})

# Sample saves are optional, and live outside the tree.
samples = run_command(find_program('python3'), '-c',
  'import os, sys; print(os.path.abspath(os.environ.get("SAVEKIT_SAMPLES") or sys.argv[1]))',
  meson.project_source_root() / '../shared/samples', check: true).stdout().strip()
test_env.set('SAVEKIT_SAMPLES', samples)

parts = ['support', 'fixtures', 'platform']
if for_web
  # Node runs the program that exchanges saves with the other platforms, on real files.
  test_deps += declare_dependency(
    link_args: ['-sNODERAWFS=1', '-sSINGLE_FILE=1', '-sALLOW_MEMORY_GROWTH=1', '-sEXIT_RUNTIME=1'])
else
  parts += ['base', 'core', 'slot', 'contract']
endif
# These drive compilers, mounts and other programs of the machine that they are built on.
if not meson.is_cross_build()
  parts += ['faults', 'docs', 'fuzz']
  parts += with_command ? ['cli'] : []
  parts += with_examples ? ['examples'] : []
  parts += get_option('bench') ? ['bench'] : []
endif

# Each folder adds {name: sources} for its cmocka programs.
test_programs = {}
foreach part : parts
  subdir(part)
endforeach

foreach name, sources : test_programs
  test(name, executable(name, sources, dependencies: test_deps, include_directories: test_includes),
    env: test_env, timeout: 300)
endforeach
