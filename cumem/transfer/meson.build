inner_sources += files(
  'cumem-bounce.c',
  'cumem-copy.c',
  'cumem-file-draft.c',
  'cumem-file-error.c',
  'cumem-file-load.c',
  'cumem-file-save.c',
  'cumem-file-source.c',
  'cumem-file.c',
  'cumem-fill.c',
  'cumem-geometry.c',
  'cumem-host-copy.c',
  'cumem-intervals.c',
  'cumem-kernels.c',
  'cumem-lanes.c',
  'cumem-lattice.c',
  'cumem-pointer.c',
  'cumem-ranges.c',
  'cumem-ring.c',
  'cumem-scatter.c',
  'cumem-staging.c',
  'cumem-strided.c',
  'cumem-texels.c',
  'cumem-vector.c',
)

kernels_ptx = files('cumem-kernels.ptx')
configure_file(
  output: 'cumem-kernels-ptx.h',
  configuration: {'CUMEM_KERNELS_PTX': '"' + fs.read(kernels_ptx[0]).replace('"', '\\"').replace('\n', '\\n') + '"'},
)
