foreach name : ['__init__', 'files', 'frameworks', 'header', 'jobs', 'load', 'progress', 'save', 'selection', 'targets']
  configure_file(
    input: name + '.py',
    output: '@PLAINNAME@',
    copy: true,
    install_dir: package_dir / '_safetensors',
    install_tag: 'python-package',
  )
endforeach
