# Builds savekit's dependencies for a cross target, next to their unpacked sources. Their own
# builds would do as well, but spend minutes probing a cross compiler.
project('libraries', 'c', default_options: ['optimization=s', 'debug=false', 'warning_level=0'])

add_project_arguments('-DHAVE_STDINT_H', '-DHAVE_INTTYPES_H', '-DHAVE_UNISTD_H',
  '-DHAVE_SYS_TYPES_H', language: 'c')
for_macos = host_machine.system() == 'darwin'
# Without this, cmocka.h guesses at uintptr_t, and guesses wrong for the web. On macOS the same name
# guards the system's own definition.
user_arguments = for_macos ? [] : ['-D_UINTPTR_T']

libraries = {
  'jansson': {
    'package': 'jansson',
    'sources': ['jansson/src'],
    'headers': ['jansson/src/jansson.h', 'jansson/src/jansson_config.h'],
    'includes': 'jansson/src',
    'arguments': ['-DHAVE_ATOMIC_BUILTINS'],
  },
  'zstd': {
    'package': 'libzstd',
    'sources': ['libzstd/lib/common', 'libzstd/lib/compress', 'libzstd/lib/decompress'],
    'headers': ['libzstd/lib/zstd.h', 'libzstd/lib/zstd_errors.h'],
    'includes': 'libzstd/lib',
    'arguments': ['-DZSTD_DISABLE_ASM', '-DZSTD_NO_INLINE', '-DDYNAMIC_BMI2=0', '-DZSTD_TRACE=0'],
  },
  'cmocka': {
    'package': 'cmocka',
    'sources': ['cmocka/src'],
    'headers': ['cmocka/include/cmocka.h'],
    'includes': 'cmocka/include',
    'arguments': ['-DHAVE_SIGNAL_H', '-DHAVE_STRINGS_H', '-DHAVE_GCC_THREAD_LOCAL_STORAGE',
                  for_macos ? [] : '-DHAVE_MALLOC_H'],
  },
}

# The sources are those of the packages that the build machine has installed.
pkgconfig = import('pkgconfig')
foreach name, library : libraries
  sources = run_command('find', library['sources'], '-name', '*.c', check: true).stdout().split()
  # The savekit DLL and its game must share one jansson.
  is_dll = name == 'jansson' and host_machine.system() == 'windows'
  built = build_target(name, sources, target_type: is_dll ? 'shared_library' : 'static_library',
    c_args: [user_arguments, library['arguments']], include_directories: library['includes'],
    install: true)
  pkgconfig.generate(built, filebase: library['package'], extra_cflags: user_arguments,
    version: dependency(library['package'], native: true).version())
  install_headers(library['headers'])
endforeach

xxhash = dependency('libxxhash', native: true)
install_headers(xxhash.get_variable('includedir') / 'xxhash.h')
pkgconfig.generate(name: 'libxxhash', description: 'The header alone', version: xxhash.version())
