inner_sources += files(
  'cumem-file-error.c',
  'cumem-file-load.c',
  'cumem-file-reader.c',
  'cumem-file-replace.c',
  'cumem-file-store.c',
  'cumem-file-transfer.c',
  'cumem-file-writer.c',
  'cumem-transfer-list.c',
)
