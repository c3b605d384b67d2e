library_sources += files('catch_up.c', 'helpers.c', 'integers.c', 'lacking.c', 'loans.c',
  'misfits.c', 'old_nodes.c', 'past.c', 'paths.c', 'renames.c', 'shapes.c', 'sharers.c', 'splice.c',
  'steps.c', 'strays.c', 'tree_steps.c', 'typed.c', 'typed_carry.c', 'undo_move.c', 'undo_path.c',
  'undo_typed.c', 'upgrade.c')
