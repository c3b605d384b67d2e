if for_web
  # web.py runs its tests on each of these that is built.
  probe_settings = {'plain': [], 'synchronous': ['-sWASM_ASYNC_COMPILATION=0']}
  if cc.version().version_compare('>=4')
    probe_settings += {'wasmfs': ['-sWASMFS'], 'strict': ['-sSTRICT'], 'jspi': ['-sJSPI']}
  else
    # Optimizing rewrites savekit.js too. Emscripten 4 would first spend a minute on its libraries.
    probe_settings += {'optimized': ['-O3', '-sMINIFY_HTML=0']}
  endif
  probes = []
  foreach name, settings : probe_settings
    probes += executable('probe-' + name, 'probe_web.c', dependencies: savekit_dep,
      name_suffix: 'html', link_depends: files('../../src/platform/savekit.js', 'probe.html'),
      link_args: ['-sEXPORTED_RUNTIME_METHODS=ccall', '-sALLOW_MEMORY_GROWTH=1', '-sSINGLE_FILE=1',
                  '--shell-file=' + meson.current_source_dir() / 'probe.html', settings])
  endforeach
  alias_target('probes', probes)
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
