gst_check_dep = dependency('gstreamer-check-1.0', required: false)
if not (build_gst and gst_check_dep.found())
  skipped_tests += {'name': 'gst', 'suite': 'gst', 'needs': 'the GStreamer development files'}
  subdir_done()
endif

libgst_support = static_library('gst-support', 'support.c',
  dependencies: [cumem_dep.partial_dependency(includes: true, sources: true), gio_dep, gst_deps],
)

gst_tests = {
  'gst-frames': {'sources': 'frames.c', 'dependencies': [cumem_gst_dep, gst_check_dep]},
  'gst-pinned': {'sources': 'pinned.c', 'dependencies': [cumem_gst_dep, gst_check_dep]},
}
if build_gst_cuda
  # It reaches the inside, to hand the emulator to GStreamer.
  gst_tests += {'gst-cuda': {
    'sources': ['cuda.c', 'emulated-driver.c'],
    'dependencies': [
      declare_dependency(link_with: libcumem_gst_static, compile_args: gst_cuda_args),
      cumem_inner_dep,
      dependency('gmodule-2.0'),
      gst_inner_deps,
    ],
  }}
else
  skipped_tests += {'name': 'gst-cuda', 'suite': 'gst', 'needs': 'GStreamer\'s CUDA library 1.24 or later, and cuda.h'}
endif

foreach name, gst_test : gst_tests
  program = executable(name, gst_test['sources'],
    link_with: [libgst_support, libsupport],
    dependencies: [gst_test['dependencies'], gio_unix_dep, dl_dep],
    install: get_option('installed_tests'),
    install_dir: installed_tests_dir,
  )
  test(name, program, args: '--tap', depends: gst_plugin, protocol: 'tap', env: test_env, suite: 'gst', timeout: 180)
  installed_tests += {name: [installed_tests_path / name, '--tap']}
endforeach

if build_override
  gst_python_env = script_env
  gst_python_env.prepend('PYTHONPATH', meson.current_source_dir())
  test('gst-python', python,
    args: ['-B', files('../python/tap.py'), 'test_gst'],
    depends: [cumem_gir, cumem_gst_gir, gst_plugin, python_helper],
    protocol: 'tap',
    env: gst_python_env,
    suite: 'gst',
    timeout: 180,
  )
  installed_tests += {'gst-python': [python.full_path(), '-B', installed_tests_path / 'python/tap.py', 'test_gst']}
  if get_option('installed_tests')
    install_data('numbered_clip.py', 'test_gst.py', install_dir: python_tests_dir)
    install_data('../../examples/decode_to_pytorch.py', install_dir: installed_tests_dir / 'examples')
    install_data('../bench/gstreamer.py', install_dir: installed_tests_dir / 'bench')
  endif
else
  skipped_tests += {'name': 'gst-python', 'suite': 'gst', 'needs': 'the Python override'}
endif

if build_gir and gjs.found()
  test('gst-js', gjs,
    args: ['-m', files('frames.js')],
    depends: [cumem_gir, cumem_gst_gir, gst_plugin],
    protocol: 'tap',
    env: script_env,
    suite: 'gst',
    timeout: 180,
  )
  installed_tests += {'gst-js': ['gjs', '-m', installed_tests_path / 'gst/frames.js']}

  test('gst-js-example', gjs,
    args: ['-m', files('example.js'), meson.project_source_root() / 'examples/invert-frames.js'],
    depends: [cumem_gir, cumem_gst_gir, gst_plugin],
    env: script_env,
    suite: 'gst',
    timeout: 180,
  )
  installed_tests += {
    'gst-js-example': ['gjs', '-m', installed_tests_path / 'gst/example.js', installed_tests_path / 'examples/invert-frames.js'],
  }
  if get_option('installed_tests')
    install_data('example.js', 'frames.js', install_dir: installed_tests_dir / 'gst')
    install_data('../../examples/invert-frames.js', install_dir: installed_tests_dir / 'examples')
  endif
else
  skipped_tests += {'name': 'gst-js', 'suite': 'gst', 'needs': 'gjs and introspection'}
endif

if vapigen.found() and add_languages('vala', required: false, native: false)
  program = executable('gst-vala', 'frames.vala',
    dependencies: [cumem_gst_dep, cumem_vapi, cumem_gst_vapi],
    # The C that valac generates has warnings that cannot be fixed here.
    c_args: '-w',
    install: get_option('installed_tests'),
    install_dir: installed_tests_dir,
  )
  test('gst-vala', program, env: test_env, suite: 'gst')
  installed_tests += {'gst-vala': [installed_tests_path / 'gst-vala']}
else
  skipped_tests += {'name': 'gst-vala', 'suite': 'gst', 'needs': 'valac and the VAPI'}
endif
