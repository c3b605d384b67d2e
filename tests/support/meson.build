test_support = static_library('support',
  'allocator.c', 'checks.c', 'draft.c', 'draft_adopted.c', 'draft_head.c',
  'draft_changes.c', 'draft_tables.c', 'files.c',
  'fixed_types.c', 'forge.c', 'repetition.c', 'random.c', 'random_holders.c',
  'random_state.c', 'state_tree.c', 'trees.c', 'walk.c', 'walk_links.c',
  host_machine.system() == 'windows' ? 'system_windows.c' : 'system_posix.c',
  dependencies: test_deps, include_directories: test_includes)
test_deps += declare_dependency(link_with: test_support)
