inner_sources += files(
  'cumem-allocate.c',
  'cumem-borrow.c',
  'cumem-inherit.c',
  'cumem-share-description.c',
  'cumem-share-device.c',
  'cumem-share-pinned.c',
  'cumem-share.c',
  'cumem-virtual-range.c',
)
