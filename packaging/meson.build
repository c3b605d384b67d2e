with_shared = get_option('default_library') != 'static' and not for_web

# Each copy of jansson hashes keys in its own way. With one inside the DLL and another in the game,
# a migration step would find no keys in its tree.
if with_shared and for_windows and not cc.links(
    '__declspec(dllimport) void *json_object(void); int main(void) { return !json_object(); }',
    dependencies: jansson, name: 'jansson as a DLL')
  message('Building the static library only: a savekit DLL needs jansson to be a DLL too.')
  with_shared = false
endif

if with_shared
  # A DLL's objects must name its exports. Elsewhere the static library's objects serve.
  libsavekit_shared = shared_library('savekit', for_windows ? library_sources : [],
    objects: for_windows ? [] : libsavekit.extract_all_objects(recursive: false),
    c_args: '-DSAVEKIT_API=__declspec(dllexport)', include_directories: private_includes,
    dependencies: library_deps, version: '2.0.0', install: true)
endif

fs = import('fs')
install_headers('../include/savekit.h')
install_subdir('../include/savekit', install_dir: get_option('includedir'))

installed_link_args = []
if for_web
  install_data('../src/platform/savekit.js', install_dir: get_option('libdir'))
  installed_link_args = ['-sFORCE_FILESYSTEM=1', '--pre-js=${libdir}/savekit.js']
endif

# jansson is public, because a migration step calls it. With no shared library, so is the rest.
inner_deps = [zstd, system_deps]
import('pkgconfig').generate(name: 'savekit', description: 'Versioned, atomic game saves',
  libraries: ['-L${libdir}', '-lsavekit', installed_link_args, jansson,
              with_shared ? [] : inner_deps],
  libraries_private: inner_deps)

prefix = get_option('prefix')
cmake_values = {
  'version': meson.project_version(),
  'libdir': prefix / get_option('libdir'),
  'includedir': prefix / get_option('includedir'),
  'bindir': prefix / get_option('bindir'),
  'static_file': fs.name(libsavekit.full_path()),
  'shared_file': with_shared ? fs.name(libsavekit_shared.full_path()) : '',
  'pointer_size': cc.sizeof('void *'),
}
foreach name : ['savekit-config.cmake', 'savekit-config-version.cmake']
  configure_file(input: name + '.in', output: name, configuration: cmake_values,
    install_dir: get_option('libdir') / 'cmake/savekit')
endforeach

meson.add_dist_script(find_program('../scripts/make-pair'))
