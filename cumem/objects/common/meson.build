public_sources += files(
  'cumem-dtype.c',
  'cumem-object.c',
  'cumem-progress.c',
  'cumem-task.c',
)
