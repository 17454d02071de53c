public_sources += files(
  'cumem-dlpack-parse.c',
  'cumem-dlpack.c',
  'cumem-export.c',
  'cumem-sharing.c',
  'cumem-tensor-import.c',
)
