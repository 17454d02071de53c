libtool_common = static_library('tool-common', 'tool-command-line.c', 'tool-data.c', 'tool-format.c',
  dependencies: cumem_dep,
)

bench_dir = get_option('prefix') / get_option('libexecdir') / api_name
cumem_bench = []
if get_option('benchmark')
  subdir('bench')
endif

# The relative path from bindir to bench_dir: up to the folder that holds both, then down.
up = (get_option('prefix') / get_option('bindir')).strip('/').split('/')
down = bench_dir.strip('/').split('/')
n_common = 0
foreach part : up
  if n_common == down.length() or part != down[n_common]
    break
  endif
  n_common += 1
endforeach
bench_dir_from_bindir = '.'
foreach i : range(n_common, up.length())
  bench_dir_from_bindir = bench_dir_from_bindir / '..'
endforeach
foreach i : range(n_common, down.length())
  bench_dir_from_bindir = bench_dir_from_bindir / down[i]
endforeach

cumem_tool = executable('cumem', 'tool-bench.c', 'tool-info.c', 'tool-main.c', 'tool-roundtrip.c',
  c_args: [
    '-DBENCH_IN_BUILD_TREE="bench/cumem-bench"',
    '-DBENCH_INSTALLED="@0@"'.format(bench_dir_from_bindir / 'cumem-bench'),
  ],
  link_with: libtool_common,
  # Whatever builds the command builds the benchmark too.
  link_depends: cumem_bench,
  dependencies: cumem_dep,
  install: true,
)
meson.override_find_program('cumem', cumem_tool)

install_man(meson.project_source_root() / 'docs/cumem.1')
