public_sources += files(
  'cumem-context.c',
  'cumem-device.c',
  'cumem-event.c',
  'cumem-pool.c',
  'cumem-stream.c',
)
