inner_sources += files(
  'cumem-fence-set.c',
  'cumem-fence.c',
  'cumem-flags.c',
  'cumem-gpu.c',
  'cumem-open.c',
  'cumem-queue.c',
  'cumem-scope.c',
  'cumem-side-queues.c',
)
