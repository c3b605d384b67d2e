if get_option('fuzz')
  fuzz_deps = test_deps + declare_dependency(link_with: static_library('fuzz_games', 'games.c',
    dependencies: test_deps, include_directories: test_includes))
  fuzz_programs = [executable('write_seeds', 'write_seeds.c', dependencies: fuzz_deps,
    include_directories: test_includes)]
  foreach name : ['fuzz_json', 'fuzz_binary', 'fuzz_migration']
    fuzz_programs += executable(name, name + '.c', dependencies: fuzz_deps,
      include_directories: test_includes, link_args: '-fsanitize=fuzzer')
  endforeach
  alias_target('fuzzers', fuzz_programs)
endif
