test('exports', find_program('exports.py'), args: [libcumem, public_headers, enum_types[1]], suite: 'packaging')

if build_override
  test('manual', python,
    args: [files('manual.py'), '--build', meson.project_build_root(), '--cc', ' '.join(cc.cmd_array())],
    depends: [build_gst ? [cumem_gst_gir, gst_plugin] : [], cumem_gir, python_helper],
    env: script_env,
    protocol: 'tap',
    suite: 'packaging',
    timeout: 300,
  )
else
  skipped_tests += {'name': 'manual', 'suite': 'packaging', 'needs': 'the Python override'}
endif

if not get_option('installed_tests')
  subdir_done()
endif

prefix = get_option('prefix')
descriptions_dir = prefix / get_option('datadir') / 'installed-tests' / api_name

foreach name, command : installed_tests
  configure_file(
    input: 'installed.test.in',
    output: name + '.test',
    configuration: {'COMMAND': '"' + '" "'.join(command) + '"'},
    install_dir: descriptions_dir,
  )
endforeach

configure_file(
  input: 'run-installed-tests.py',
  output: 'run-installed-tests',
  configuration: {
    'PREFIX': prefix,
    'TESTS_DIR': installed_tests_path,
    'DESCRIPTIONS_DIR': descriptions_dir,
    'BIN_DIR': prefix / get_option('bindir'),
    'LIB_DIR': prefix / get_option('libdir'),
    'LOCALE_DIR': prefix / get_option('localedir'),
    'PYTHON': build_override ? python.full_path() : 'python3',
    'PYTHON_DIR': build_override ? prefix / python.get_install_dir(pure: false) : prefix,
  },
  install_dir: installed_tests_dir,
  install_mode: 'rwxr-xr-x',
)
