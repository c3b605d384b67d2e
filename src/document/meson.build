library_sources += files('convert.c', 'crossing.c', 'decode.c', 'inspect.c', 'load.c', 'model.c',
  'save.c', 'transcode.c')
