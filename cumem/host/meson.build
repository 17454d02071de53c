inner_sources += files(
  'cumem-host-copy.c',
  'cumem-host-limits.c',
  'cumem-host-pages.c',
  'cumem-parallel.c',
)
