# A wheel has everything inside the package, and installs only what has the package's tag.
custom_target('native',
  output: '_native',
  command: [
    python, files('stage.py'), get_option('wheel'), meson.project_build_root(), '@OUTPUT@',
    libcumem, cumem_gir[1], cumem_tool, cumem_bench,
  ],
  depends: [python_helper, catalogues],
  build_always_stale: true,
  install: true,
  install_dir: package_dir,
  install_tag: 'python-package',
)

install_data('__main__.py', install_dir: package_dir, install_tag: 'python-package')
