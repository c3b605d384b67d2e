library_sources += files('convert.c', 'decode.c', 'inspect.c', 'load.c', 'model.c', 'save.c',
  'snapshot.c', 'streams.c', 'transcode.c')
