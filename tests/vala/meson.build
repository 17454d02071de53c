if not (vapigen.found() and add_languages('vala', required: false, native: false))
  needs = build_gir ? 'valac, vapigen and the vapi option' : 'introspection'
  skipped_tests += {'name': 'vala', 'suite': 'vala', 'needs': needs}
  subdir_done()
endif

# Meson would write the C of a source from another folder outside the target's own, so the example is copied here.
hello = configure_file(input: '../../examples/hello.vala', output: 'hello.vala', copy: true)

foreach name, source : {'vala-bindings': files('bindings.vala'), 'vala-hello': hello}
  program = executable(name, source,
    dependencies: [cumem_dep, cumem_vapi],
    # The C that valac generates has warnings that cannot be fixed here.
    c_args: '-w',
    install: get_option('installed_tests'),
    install_dir: installed_tests_dir,
  )
  test(name, program, protocol: name == 'vala-hello' ? 'exitcode' : 'tap', env: test_env, suite: 'vala')
  installed_tests += {name: [installed_tests_path / name]}
endforeach
