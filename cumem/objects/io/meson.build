public_sources += files(
  'cumem-buffer-store.c',
  'cumem-buffer.c',
  'cumem-input-stream.c',
  'cumem-output-stream.c',
  'cumem-stream-cursor.c',
  'cumem-transfer-group.c',
)
