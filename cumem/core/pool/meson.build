inner_sources += files(
  'cumem-arena.c',
  'cumem-cache.c',
  'cumem-free-list.c',
  'cumem-growable-block.c',
  'cumem-heap.c',
  'cumem-piece.c',
  'cumem-scratch.c',
)
