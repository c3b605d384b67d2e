if for_web
  executable('probe', 'probe_web.c', dependencies: savekit_dep, name_suffix: 'html',
    link_args: ['-sEXPORTED_RUNTIME_METHODS=ccall', '-sALLOW_MEMORY_GROWTH=1', '-sSINGLE_FILE=1',
                '--shell-file=' + meson.project_source_root() / 'examples/common/page.html'])
else
  test_programs += {'paths': files('counter.c', 'test_paths.c')}
endif
if for_windows
  test_programs += {'windows': files('counter.c', 'test_windows.c')}
endif
if not meson.is_cross_build() and cc.get_argument_syntax() == 'gcc'
  test('imitations', find_program('imitations.py'), suite: 'tooling', timeout: 300,
    args: [cc.cmd_array(), '-I' + jansson.get_variable(pkgconfig: 'includedir', default_value: '.')])
endif
