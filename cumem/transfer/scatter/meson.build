inner_sources += files(
  'cumem-cuda-array.c',
  'cumem-layout.c',
  'cumem-range-overlap.c',
  'cumem-ranges.c',
  'cumem-scatter.c',
  'cumem-strided-plan.c',
  'cumem-strided.c',
)
