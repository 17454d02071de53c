foreach name : ['__init__.py', '_arrays.py', '_classes.py', '_devices.py', '_loader.py', '_pickles.py', 'py.typed']
  configure_file(input: name, output: '@PLAINNAME@', copy: true, install_dir: package_dir, install_tag: 'python-package')
endforeach

# Without PyGObject's stubs every class would derive from Any, and so pass for any other.
configure_file(
  input: python_stubs,
  output: '_classes.pyi',
  command: ['sed', 's/^from gi.repository import Gio, GLib, GObject$/from ._stubs import Gio as Gio, GLib as GLib, GObject as GObject/', '@INPUT@'],
  capture: true,
  install_dir: package_dir,
  install_tag: 'python-package',
)

subdir('_stubs')
subdir('_safetensors')
