project('savekit', 'c', version: '1.0.0', license: 'MIT', meson_version: '>=0.61',
  default_options: ['c_std=c11', 'cpp_std=c++17', 'warning_level=3', 'buildtype=release'])

jansson = dependency('jansson', version: '>=2.14')
library_deps = [
  jansson,
  dependency('libzstd'),
  dependency('libxxhash').partial_dependency(compile_args: true, includes: true),
  dependency('threads'),
  meson.get_compiler('c').find_library('m', required: false),
]
public_includes = include_directories('include')
private_includes = include_directories('include', 'src')

library_sources = []
foreach part : ['base', 'schema', 'state', 'json', 'binary', 'migrate', 'document', 'platform',
                'slot', 'contract']
  subdir('src' / part)
endforeach

libsavekit = static_library('savekit', library_sources, include_directories: private_includes,
  dependencies: library_deps)
savekit_dep = declare_dependency(link_with: libsavekit, include_directories: public_includes,
  dependencies: jansson)
# For the command and the tests, which reach past the public headers.
savekit_internal_dep = declare_dependency(link_with: libsavekit,
  include_directories: private_includes, dependencies: library_deps)

subdir('src/cli')
subdir('examples')
subdir('tests')
