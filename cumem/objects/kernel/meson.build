public_sources += files(
  'cumem-arguments.c',
  'cumem-kernel.c',
  'cumem-module.c',
)
