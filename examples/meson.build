# One program a name, from <name>.c. Each checks its own result, and runs as a test with no argument.
c_examples = [
  'gunzip',
  'hello',
  'pipeline',
]

foreach name : c_examples
  program = executable(name, name + '.c',
    dependencies: [cumem_dep, gio_unix_dep, dl_dep],
    install: get_option('installed_tests'),
    install_dir: installed_tests_dir / 'examples',
  )
  test('example-' + name, program, env: test_env, suite: 'examples', timeout: 180)
  installed_tests += {'example-' + name: [installed_tests_path / 'examples' / name]}
endforeach

if get_option('installed_tests')
  install_data('run-mpi.sh', install_dir: installed_tests_dir / 'examples')
endif

# These need a library that Cumem does not, and are skipped without it.
mpirun = find_program('mpirun', required: false)
optional_examples = {
  'gstreamer-frames': {
    'dependencies': [dependency('gstreamer-app-1.0', required: false), build_gst ? cumem_gst_dep : dependency('', required: false)],
    'needs': 'the GStreamer development files',
    'depends': build_gst ? gst_plugin : [],
  },
  'mpi-ring': {
    'dependencies': [mpirun.found() ? dependency('mpi', language: 'c', required: false) : dependency('', required: false)],
    'needs': 'MPI',
    'launcher': 'run-mpi.sh',
  },
}

foreach name, example : optional_examples
  found = true
  foreach dep : example['dependencies']
    found = found and dep.found()
  endforeach

  if found
    program = executable(name, name + '.c',
      dependencies: [cumem_dep, dl_dep, example['dependencies']],
      install: get_option('installed_tests'),
      install_dir: installed_tests_dir / 'examples',
    )
    command = [installed_tests_path / 'examples' / name]
    if 'launcher' in example
      command = [installed_tests_path / 'examples' / example['launcher']] + command
      test('example-' + name, find_program(example['launcher']), args: program, env: test_env, suite: 'examples', timeout: 180)
    else
      test('example-' + name, program, depends: example.get('depends', []), env: test_env, suite: 'examples', timeout: 180)
    endif
    installed_tests += {'example-' + name: command}
  else
    skipped_tests += {'name': 'example-' + name, 'suite': 'examples', 'needs': example['needs']}
  endif
endforeach
