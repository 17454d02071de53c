inner_sources += files(
  'cumem-file-error.c',
  'cumem-file-load.c',
  'cumem-file-reader.c',
  'cumem-file-replace.c',
  'cumem-file-save.c',
  'cumem-file-transfer.c',
)
