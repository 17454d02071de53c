public_sources += files(
  'cumem-buffer.c',
  'cumem-cursor.c',
  'cumem-input-stream.c',
  'cumem-output-stream.c',
  'cumem-vector.c',
)
