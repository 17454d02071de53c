inner_sources += files(
  'cumem-driver-error.c',
  'cumem-driver-loader.c',
  'cumem-hardware.c',
)
