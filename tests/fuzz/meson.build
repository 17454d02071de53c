# Only a harness's parsers are compiled again for libFuzzer: its instrumentation would slow all other tests down.
fuzzers = {
  'description': {'parsers': ['core/backing/cumem-share-description.c']},
  'dlpack': {
    'parsers': ['objects/interop/cumem-dlpack-parse.c', 'transfer/scatter/cumem-layout.c'],
    'args': '-use_value_profile=1',
  },
  'settings': {
    'parsers': ['base/cumem-settings.c', 'emulator/cumem-emulator-settings.c'],
    'args': '-dict=' + meson.current_source_dir() / 'settings.dict',
  },
}

foreach name, fuzzer : fuzzers
  sources = [name + '.c']
  foreach parser : fuzzer['parsers']
    sources += '../../cumem' / parser
  endforeach

  program = executable('fuzz-' + name, sources,
    dependencies: cumem_inner_dep,
    c_args: '-fsanitize=fuzzer',
    link_args: '-fsanitize=fuzzer',
  )
  test('fuzz-' + name, program,
    args: ['-seed=1', '-runs=30000', '-timeout=10', '-len_control=0', '-max_len=512', fuzzer.get('args', [])],
    suite: 'fuzz',
  )
endforeach
