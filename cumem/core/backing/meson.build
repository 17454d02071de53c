inner_sources += files(
  'cumem-allocate.c',
  'cumem-description.c',
  'cumem-driver-pool.c',
  'cumem-share-device.c',
  'cumem-share-pinned.c',
  'cumem-share.c',
  'cumem-virtual.c',
  'cumem-wrap.c',
)
