version_parts = meson.project_version().split('.')
header_dir = get_option('includedir') / api_name / 'cumem'

version_header = configure_file(
  input: 'cumem-version.h.in',
  output: 'cumem-version.h',
  configuration: {'MAJOR': version_parts[0], 'MINOR': version_parts[1], 'MICRO': version_parts[2]},
  install_dir: header_dir,
)

public_headers = files(
  'cumem-arguments.h',
  'cumem-array.h',
  'cumem-batch.h',
  'cumem-buffer.h',
  'cumem-context.h',
  'cumem-device-memory.h',
  'cumem-device.h',
  'cumem-dlpack.h',
  'cumem-dtype.h',
  'cumem-enums.h',
  'cumem-error.h',
  'cumem-event.h',
  'cumem-export.h',
  'cumem-host-memory.h',
  'cumem-input-stream.h',
  'cumem-interrupt.h',
  'cumem-kernel.h',
  'cumem-managed-memory.h',
  'cumem-memory.h',
  'cumem-output-stream.h',
  'cumem-pinned-memory.h',
  'cumem-pool.h',
  'cumem-range.h',
  'cumem-registered-memory.h',
  'cumem-sharing.h',
  'cumem-stream.h',
  'cumem-tensor.h',
  'cumem-types.h',
  'cumem.h',
)

# Sources with documented public symbols; the scanner reads them.
public_sources = []
inner_sources = []
subdir('base')
subdir('host')
subdir('driver')
subdir('emulator')
subdir('core')
subdir('transfer')
subdir('objects')

install_headers(public_headers, install_dir: header_dir)

enum_types = gnome.mkenums_simple('cumem-enum-types',
  sources: public_headers,
  decorator: 'CUMEM_AVAILABLE_IN_0_1',
  header_prefix: '#include <cumem/cumem-version.h>',
  install_header: true,
  install_dir: header_dir,
)

inner_args = ['-DCUMEM_COMPILATION'] + cuda_args
inner_deps = [gio_dep, gio_unix_dep, threads_dep, dl_dep]

# Checked casts cost time in every small call, so only builds for debugging keep them, the sanitizers' among them.
cast_args = get_option('optimization') in ['0', 'g', '1'] ? [] : ['-DG_DISABLE_CAST_CHECKS']

libcumem_static = static_library('cumem-static', public_sources, inner_sources, enum_types,
  c_args: inner_args + ['-DG_LOG_DOMAIN="Cumem"', cast_args, cc.get_supported_arguments('-fno-plt')],
  include_directories: root_inc,
  dependencies: inner_deps,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

# Never unloaded: its threads and exit handlers outlive any dlclose().
libcumem = shared_library(api_name,
  link_whole: libcumem_static,
  link_args: cc.get_supported_link_arguments('-Wl,-z,nodelete', '-Wl,-Bsymbolic-functions'),
  dependencies: inner_deps,
  version: meson.project_version(),
  install: true,
)

cumem_dep = declare_dependency(
  link_with: libcumem,
  sources: enum_types[1],
  include_directories: root_inc,
  dependencies: gio_dep,
)
meson.override_dependency(api_name, cumem_dep)

# For tests that reach the inside.
cumem_inner_dep = declare_dependency(
  link_with: libcumem_static,
  sources: enum_types[1],
  compile_args: inner_args,
  include_directories: root_inc,
  dependencies: inner_deps,
)

pkgconfig.generate(libcumem,
  name: 'Cumem',
  description: 'CUDA memory as GObjects',
  filebase: api_name,
  subdirs: api_name,
  requires: gio_dep,
)

if build_gir
  # The GIR, then the typelib.
  cumem_gir = gnome.generate_gir(libcumem,
    sources: [public_headers, public_sources, version_header, enum_types],
    namespace: 'Cumem',
    nsversion: api_version,
    identifier_prefix: 'Cumem',
    symbol_prefix: 'cumem',
    header: 'cumem/cumem.h',
    export_packages: api_name,
    includes: ['GObject-2.0', 'Gio-2.0'],
    include_directories: root_inc,
    extra_args: ['-DCUMEM_COMPILATION', '--quiet', '--warn-all'],
    fatal_warnings: true,
    install: true,
  )
endif

build_override = python.found() and python.dependency(version: '>= 3.11', required: get_option('introspection')).found()
if build_override
  subdir('python')
endif

vapigen = find_program('vapigen', required: get_option('vapi').require(build_gir, error_message: 'it needs introspection'))
if vapigen.found()
  cumem_vapi = gnome.generate_vapi(api_name,
    sources: [cumem_gir[0], 'Cumem-1.0-custom.vala'],
    packages: ['gio-2.0'],
    metadata_dirs: meson.current_source_dir(),
    install: true,
  )
endif
