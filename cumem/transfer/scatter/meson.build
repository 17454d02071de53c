inner_sources += files(
  'cumem-geometry.c',
  'cumem-intervals.c',
  'cumem-lattice.c',
  'cumem-ranges.c',
  'cumem-scatter.c',
  'cumem-strided.c',
  'cumem-texels.c',
)
