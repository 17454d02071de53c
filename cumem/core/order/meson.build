inner_sources += files(
  'cumem-block.c',
  'cumem-bracket.c',
  'cumem-foreign.c',
  'cumem-history.c',
  'cumem-leaks.c',
  'cumem-operation-async.c',
  'cumem-operation.c',
  'cumem-registry.c',
  'cumem-retire.c',
  'cumem-token.c',
)
