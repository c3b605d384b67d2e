if host_machine.system() != 'linux'
  subdir_done()
endif

test('faults', executable('faults', 'data_rules.c', 'disk.c', 'disk_rules.c', 'dungeon_sweeps.c',
  'game.c', 'machine.c', 'main.c', 'power_cuts.c', 'scenarios.c', 'session.c', 'sweeps.c',
  'system_calls.c',
  link_args: '-Wl,--wrap=ZSTD_compress2,--wrap=svk_printer_open',
  dependencies: test_deps, include_directories: test_includes), env: core_env, timeout: 600)

test('real_faults', executable('real_faults', 'game.c', 'playthrough.c', 'real_faults.c', 'volume.c',
  dependencies: test_deps, include_directories: test_includes), env: test_env, timeout: 300)
