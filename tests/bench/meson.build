bench_runner = static_library('bench_runner', 'digest.c', 'generate.c', 'runner.c')
# Symbols are bound before the clock starts.
bench_link_arguments = ['-Wl,-z,now']

executable('bench_savekit', 'savekit_job.c', link_with: bench_runner, dependencies: savekit_dep,
  link_args: bench_link_arguments)
subdir('peers')
