# The suite python-bench runs these.
if get_option('installed_tests')
  install_data(
    'bench.py',
    'checkpoints.py',
    'driver.py',
    'formats.py',
    'loaders.py',
    'measure.py',
    'overlap.py',
    'pages.py',
    'peers.py',
    'report.py',
    'rows.py',
    'subject.py',
    'work.py',
    install_dir: installed_tests_dir / 'bench',
  )
endif
