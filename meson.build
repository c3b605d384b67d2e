project('savekit', 'c', version: '1.1.0', license: 'MIT', meson_version: '>=0.61',
  default_options: ['c_std=c11', 'cpp_std=c++17', 'warning_level=3', 'buildtype=release',
                    'default_library=both'])

cc = meson.get_compiler('c')
for_windows = host_machine.system() == 'windows'
for_web = host_machine.system() == 'emscripten'
embedded = meson.is_subproject()

strict_warnings = []
if not embedded and cc.get_argument_syntax() == 'gcc'
  strict_warnings = ['-Wshadow', '-Wconversion', '-Wno-sign-conversion', '-Wvla', '-Wundef',
                     '-Wformat-security', '-Wno-missing-field-initializers']
  add_project_arguments(strict_warnings, '-Wstrict-prototypes', '-Wmissing-prototypes',
    language: 'c')
  add_project_arguments(strict_warnings, language: 'cpp')
endif

jansson = dependency('jansson', version: '>=2.14')
xxhash = dependency('libxxhash', version: '>=0.8.0')
static_zstd = get_option('static_zstd')
if static_zstd
  # A system's libzstd.a is seldom fit for a shared library, and its names would be exported.
  assert(embedded or get_option('default_library') == 'static',
    '-Dstatic_zstd=true needs -Ddefault_library=static')
  zstd = dependency('libzstd', version: '>=1.4.0', static: true)
else
  zstd = dependency('libzstd', version: '>=1.4.0')
endif
# src/platform adds to these.
system_deps = [cc.find_library('m', required: false)]
game_link_args = []
public_includes = include_directories('include')
private_includes = include_directories('include', 'src')

library_sources = []
foreach part : [
    'base', 'platform',
    'text', 'value', 'holders', 'schema', 'state', 'migrate', 'json', 'binary', 'document',

    'storage', 'slot', 'kit', 'area',

    'contract']
  subdir('src' / part)
endforeach

# Undoes fast math, which src/base/real.h refuses and a game may set for its whole build. As a
# dependency's arguments, these come after the game's global ones and its c_args.
if cc.get_argument_syntax() == 'msvc'
  library_args = ['/fp:precise']
else
  library_args = ['-fno-fast-math', '-fno-finite-math-only']
  # clang warns of that undoing, by a name that depends on its release, and of members left zero.
  library_args += cc.get_supported_arguments('-Wno-overriding-option', '-Wno-overriding-t-option',
    '-Wno-missing-field-initializers')
endif
assertions = get_option('assertions')
if assertions.enabled() or (assertions.auto() and get_option('buildtype') == 'debug')
  library_args += '-DSAVEKIT_ASSERTIONS'
endif
if static_zstd or for_web
  library_args += '-DSAVEKIT_STATIC_ZSTD'
endif

# xxHash is compiled in, so only its header is needed.
library_deps = [jansson, zstd, system_deps, declare_dependency(compile_args: library_args),
                xxhash.partial_dependency(compile_args: true, includes: true)]

libsavekit = static_library('savekit', library_sources, include_directories: private_includes,
  dependencies: library_deps, gnu_symbol_visibility: 'hidden', install: not embedded)
savekit_dep = declare_dependency(link_with: libsavekit, include_directories: public_includes,
  dependencies: jansson, link_args: game_link_args)
meson.override_dependency('savekit', savekit_dep)
# For the command and the tests, which reach past the public headers.
savekit_internal_dep = declare_dependency(link_with: libsavekit,
  include_directories: private_includes, dependencies: library_deps, link_args: game_link_args)

if not embedded
  subdir('packaging')
endif

with_command = get_option('command').disable_auto_if(embedded or for_web).allowed()
if with_command
  subdir('src/cli')
endif

examples_option = get_option('examples').disable_auto_if(embedded)
if for_web
  with_examples = examples_option.allowed()
else
  sdl2 = dependency('sdl2', include_type: 'system', required: examples_option)
  with_examples = sdl2.found()
endif
if with_examples
  subdir('examples')
endif

cmocka = dependency('cmocka', required: get_option('tests').disable_auto_if(embedded))
if cmocka.found()
  subdir('tests')
endif
