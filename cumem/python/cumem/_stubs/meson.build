foreach name : ['__init__.pyi', 'GLib.pyi', 'GObject.pyi', 'Gio.pyi']
  configure_file(input: name, output: '@PLAINNAME@', copy: true, install_dir: package_dir / '_stubs', install_tag: 'python-package')
endforeach
