if not build_gir
  skipped_tests += {'name': 'js', 'suite': 'js', 'needs': 'introspection'}
  subdir_done()
endif

gjs = find_program('gjs', required: false)
if not gjs.found()
  skipped_tests += {'name': 'js', 'suite': 'js', 'needs': 'gjs'}
endif

js_tests_dir = installed_tests_dir / 'js'

foreach name : ['async', 'interface', 'memory', 'process']
  if gjs.found()
    test('js-' + name, gjs,
      args: ['-m', files(name + '.js')],
      depends: cumem_gir,
      protocol: 'tap',
      env: script_env,
      suite: 'js',
      timeout: 180,
    )
  endif
  installed_tests += {'js-' + name: ['gjs', '-m', installed_tests_path / 'js' / name + '.js']}
  if get_option('installed_tests')
    install_data(name + '.js', install_dir: js_tests_dir)
  endif
endforeach

if get_option('installed_tests')
  install_data('support.js', install_dir: js_tests_dir)
endif
