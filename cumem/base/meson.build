public_sources += files('cumem-error.c', 'cumem-interrupt.c')

inner_sources += files(
  'cumem-figures.c',
  'cumem-process.c',
  'cumem-range-tree.c',
  'cumem-settings.c',
  'cumem-trace.c',
  'cumem-workers.c',
)
