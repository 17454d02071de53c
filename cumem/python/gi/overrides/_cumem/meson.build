foreach name : [
  '__init__', 'arguments', 'asyncio_bridge', 'awaitables', 'batch', 'brackets', 'constructors', 'containers', 'copying',
  'dtypes', 'elements', 'exporting', 'extend', 'importing', 'kernel', 'memory', 'owners', 'paths', 'producers',
  'progress', 'reprs', 'streams', 'temporaries', 'tensor',
]
  configure_file(input: name + '.py', output: '@PLAINNAME@', copy: true, install_dir: overrides_dir / '_cumem')
endforeach

# The stable ABI and no link to libpython: one build serves every Python from 3.11 on.
python_helper = shared_module('_helper', helper_sources,
  name_prefix: '',
  name_suffix: 'abi3.so',
  dependencies: [cumem_dep, python.dependency().partial_dependency(compile_args: true, includes: true)],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: overrides_dir / '_cumem',
)
