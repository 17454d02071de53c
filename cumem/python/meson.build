package_dir = python.get_install_dir(pure: false) / 'cumem'
overrides_dir = python.get_install_dir(pure: false) / 'gi' / 'overrides'

helper_sources = files(
  'helper/buffers.c',
  'helper/callbacks.c',
  'helper/calls.c',
  'helper/convert.c',
  'helper/dlpack.c',
  'helper/main-context.c',
  'helper/memory.c',
  'helper/module.c',
  'helper/owners.c',
  'helper/sequence.c',
  'helper/tensor.c',
)

subdir('gi/overrides')

# Where type checkers look for PyGObject's namespaces.
python_stubs = files('Cumem.pyi')
install_data(python_stubs, install_dir: python.get_install_dir(pure: false) / 'gi-stubs' / 'repository')

subdir('cumem')

# The build folder mirrors the installed layout.
devenv = environment()
devenv.prepend('PYTHONPATH', meson.current_build_dir())
meson.add_devenv(devenv)
