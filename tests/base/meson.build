test_programs += {'number': files('libc_oracle.c', 'test_number.c')}
test_programs += {'real': files('test_real.c')}

test('number_tables', find_program('../../scripts/number-tables'), args: '--check')

executable('all_floats', 'all_floats.c', 'libc_oracle.c', dependencies: savekit_internal_dep,
  build_by_default: false)
