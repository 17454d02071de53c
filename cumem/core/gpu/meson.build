inner_sources += files(
  'cumem-await.c',
  'cumem-context-fence.c',
  'cumem-fence-set.c',
  'cumem-fence.c',
  'cumem-gpu-open.c',
  'cumem-gpu-primary.c',
  'cumem-gpu.c',
  'cumem-poller.c',
  'cumem-queue.c',
  'cumem-scope.c',
  'cumem-side-queues.c',
  'cumem-spin-wait.c',
)
