inner_sources += files(
  'cumem-cache.c',
  'cumem-free-list.c',
  'cumem-growable-block.c',
  'cumem-scratch.c',
)
