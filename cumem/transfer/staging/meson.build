inner_sources += files(
  'cumem-bounce.c',
  'cumem-lanes.c',
  'cumem-ring.c',
  'cumem-staging.c',
)
