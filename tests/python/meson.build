if not build_override
  needs = build_gir ? 'Python 3.11 or later, with PyGObject and the Python headers' : 'introspection'
  skipped_tests += {'name': 'python', 'suite': 'python', 'needs': needs}
  subdir_done()
endif

python_suites = [
  'async', 'batch', 'bench', 'buffers', 'examples', 'fork', 'gpu_libraries', 'gpu_model', 'gpu_streams', 'habits', 'interface',
  'interrupts', 'kernel', 'lending', 'libraries', 'memory', 'numpy', 'package', 'process', 'release', 'stubs',
  'translation',
]
python_suites += ['gpu_checkpoints', 'safetensors', 'safetensors_input', 'safetensors_peers']
python_tests_dir = installed_tests_dir / 'python'

foreach name : python_suites
  test('python-' + name, python,
    args: ['-B', files('tap.py'), 'test_' + name],
    depends: [cumem_gir, python_helper, cumem_tool, catalogues],
    protocol: 'tap',
    env: script_env,
    suite: 'python',
    timeout: 180,
  )
  installed_tests += {'python-' + name: [python.full_path(), '-B', installed_tests_path / 'python/tap.py', 'test_' + name]}
  if get_option('installed_tests')
    install_data('test_' + name + '.py', install_dir: python_tests_dir)
  endif
endforeach

if get_option('installed_tests')
  install_data('checkpoint_support.py', install_dir: python_tests_dir)
  install_data('gpu_support.py', 'stand_ins.py', 'support.py', 'tap.py', python_stubs, install_dir: python_tests_dir)
  install_data(
    '../../examples/hello.js',
    '../../examples/hello.py',
    '../../examples/load-file.js',
    '../../examples/load_safetensors.py',
    '../../examples/load_slices.py',
    '../../examples/offload_cache.py',
    '../../examples/receive_memory.py',
    '../../examples/send-memory.js',
    install_dir: installed_tests_dir / 'examples',
  )
endif
