# The baselines get their own copy of the library's driver table. Cumem is measured through the shared library.
libbench_driver = static_library('bench-driver',
  meson.project_source_root() / 'cumem/driver/cumem-driver-error.c',
  meson.project_source_root() / 'cumem/driver/cumem-driver-loader.c',
  c_args: inner_args,
  dependencies: [cumem_dep, dl_dep],
  gnu_symbol_visibility: 'hidden',
)

bench_sources = files(
  'baseline.c',
  'buffers.c',
  'cases/allocate.c',
  'cases/files.c',
  'cases/fills.c',
  'cases/first-call.c',
  'cases/grow.c',
  'cases/main-loop.c',
  'cases/pairs.c',
  'cases/pitched.c',
  'cases/processes.c',
  'cases/ranges.c',
  'cases/scale.c',
  'cases/threads.c',
  'cases/transfers.c',
  'command.c',
  'measure.c',
  'report-json.c',
  'report-table.c',
  'temp-file.c',
)

cumem_bench = executable('cumem-bench', bench_sources,
  c_args: cuda_args,
  link_with: [libbench_driver, libtool_common],
  dependencies: cumem_dep,
  install: true,
  install_dir: bench_dir,
)
