public_sources += files(
  'cumem-batch-add.c',
  'cumem-batch-run.c',
  'cumem-batch.c',
  'cumem-buffer-store.c',
  'cumem-buffer.c',
  'cumem-input-stream.c',
  'cumem-output-stream.c',
  'cumem-stream-cursor.c',
  'cumem-transfer-group.c',
)
