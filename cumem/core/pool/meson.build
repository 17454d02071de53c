inner_sources += files(
  'cumem-cache.c',
  'cumem-growing.c',
  'cumem-scratch.c',
  'cumem-shelf.c',
)
