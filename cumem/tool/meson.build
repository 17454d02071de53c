tool_sources = files(
  'bench/baseline.c',
  'bench/buffers.c',
  'bench/cases/allocate.c',
  'bench/cases/files.c',
  'bench/cases/fills.c',
  'bench/cases/first-call.c',
  'bench/cases/grow.c',
  'bench/cases/main-loop.c',
  'bench/cases/pairs.c',
  'bench/cases/pitched.c',
  'bench/cases/ranges.c',
  'bench/cases/scale.c',
  'bench/cases/threads.c',
  'bench/cases/transfers.c',
  'bench/command.c',
  'bench/measure.c',
  'bench/report-json.c',
  'bench/report-table.c',
  'bench/temp-file.c',
  'tool-data.c',
  'tool-format.c',
  'tool-info.c',
  'tool-main.c',
  'tool-roundtrip.c',
)

# The baselines take the driver's types from the Toolkit's header, where there is one.
cumem_tool = executable('cumem', tool_sources,
  c_args: cuda_args,
  dependencies: [cumem_dep, dl_dep],
  install: true,
)
meson.override_find_program('cumem', cumem_tool)

install_man(meson.project_source_root() / 'docs/cumem.1')
