library_sources += files('helpers.c', 'integers.c', 'old_nodes.c', 'past.c', 'paths.c',
  'renames.c', 'shapes.c', 'steps.c', 'strays.c', 'tree_steps.c', 'typed.c', 'typed_carry.c',
  'undo_move.c', 'undo_path.c', 'upgrade.c')
