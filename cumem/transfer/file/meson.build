inner_sources += files(
  'cumem-file-draft.c',
  'cumem-file-error.c',
  'cumem-file-load.c',
  'cumem-file-save.c',
  'cumem-file-source.c',
  'cumem-file.c',
)
