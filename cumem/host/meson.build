inner_sources += files(
  'cumem-crew.c',
  'cumem-host-copy.c',
  'cumem-machine.c',
  'cumem-pages.c',
)
