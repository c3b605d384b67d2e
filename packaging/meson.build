with_shared = get_option('default_library') != 'static' and not for_web
if with_shared
  # A DLL's objects must name its exports. Elsewhere the static library's objects serve.
  libsavekit_shared = shared_library('savekit', for_windows ? library_sources : [],
    objects: for_windows ? [] : libsavekit.extract_all_objects(recursive: false),
    c_args: '-DSAVEKIT_API=__declspec(dllexport)', include_directories: private_includes,
    dependencies: library_deps, version: meson.project_version(), install: true)
endif
