inner_sources += files(
  'cumem-crew.c',
  'cumem-host-bytes.c',
  'cumem-host-copy.c',
  'cumem-host-limits.c',
  'cumem-host-pages.c',
  'cumem-parallel.c',
)
