inner_sources += files(
  'cumem-copy-list.c',
  'cumem-copy-pointer.c',
  'cumem-copy.c',
  'cumem-fill.c',
  'cumem-job-list.c',
  'cumem-kernels.c',
  'cumem-meter.c',
  'cumem-segments.c',
  'cumem-snapshot.c',
)

kernels_ptx = files('cumem-kernels.ptx')
configure_file(
  output: 'cumem-kernels-ptx.h',
  configuration: {'CUMEM_KERNELS_PTX': '"' + fs.read(kernels_ptx[0]).replace('"', '\\"').replace('\n', '\\n') + '"'},
)
