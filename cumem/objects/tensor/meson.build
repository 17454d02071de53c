public_sources += files(
  'cumem-array-copy.c',
  'cumem-array.c',
  'cumem-tensor-bytes.c',
  'cumem-tensor-copy.c',
  'cumem-tensor-view.c',
  'cumem-tensor.c',
)
