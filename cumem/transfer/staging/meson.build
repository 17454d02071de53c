inner_sources += files(
  'cumem-bounce-buffers.c',
  'cumem-staging-buffers.c',
  'cumem-staging-ring.c',
  'cumem-staging.c',
)
