inner_sources += files(
  'cumem-device-info.c',
  'cumem-driver-error.c',
  'cumem-driver-loader.c',
)
