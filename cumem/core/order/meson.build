inner_sources += files(
  'cumem-block-release.c',
  'cumem-block.c',
  'cumem-bracket.c',
  'cumem-foreign.c',
  'cumem-handle-block.c',
  'cumem-history.c',
  'cumem-hulls.c',
  'cumem-leaks.c',
  'cumem-managed-access.c',
  'cumem-operation-async.c',
  'cumem-operation.c',
  'cumem-registry.c',
)
