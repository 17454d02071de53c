project('cumem', 'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>= 0.63.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

gnome = import('gnome')
fs = import('fs')
i18n = import('i18n')
pkgconfig = import('pkgconfig')
cc = meson.get_compiler('c')

api_version = '1.0'
api_name = 'cumem-' + api_version

gio_dep = dependency('gio-2.0', version: '>= 2.72')
gio_unix_dep = dependency('gio-unix-2.0', version: '>= 2.72')
threads_dep = dependency('threads')
dl_dep = cc.find_library('dl', required: false)

# The Toolkit is looked for where its installer puts it. Only its header is used.
cuda_args = []
have_cuda_header = false
if not get_option('toolkit_header').disabled()
  nvcc = find_program('nvcc', required: false)
  cuda_roots = nvcc.found() ? [fs.parent(fs.parent(nvcc.full_path()))] : []
  foreach root : cuda_roots + ['/usr/local/cuda', '/opt/cuda', '/usr']
    args = root == '/usr' ? [] : ['-isystem', root / 'include']
    if not have_cuda_header and fs.is_file(root / 'include/cuda.h') and cc.has_header_symbol('cuda.h', 'CU_GET_PROC_ADDRESS_SUCCESS', args: args)
      cuda_args = args
      have_cuda_header = true
    endif
  endforeach
endif
get_option('toolkit_header').require(have_cuda_header, error_message: 'cuda.h 12.0 or later was not found')

# NVTX is a header alone, which comes with the Toolkit.
have_nvtx = cc.has_header('nvtx3/nvToolsExt.h', args: cuda_args, required: get_option('nvtx'))

gobject_introspection_dep = dependency('gobject-introspection-1.0', required: get_option('introspection'))
build_gir = gobject_introspection_dep.found()

# The first python3 on PATH is often not the one that has PyGObject.
python = dependency('', required: false)
if get_option('wheel') != 'none'
  python = import('python').find_installation()
elif build_gir
  foreach candidate : get_option('python') != '' ? [get_option('python')] : ['python3', '/usr/bin/python3']
    if not python.found()
      python = import('python').find_installation(candidate, modules: ['gi.repository'], required: get_option('python') != '')
    endif
  endforeach
endif

config = configuration_data()
config.set_quoted('GETTEXT_PACKAGE', meson.project_name())
config.set_quoted('LOCALEDIR', get_option('prefix') / get_option('localedir'))
config.set('HAVE_CUDA_H', have_cuda_header)
config.set('HAVE_NVTX', have_nvtx)
config.set10('HAVE_BENCH', get_option('benchmark'))
configure_file(output: 'config.h', configuration: config)

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72',
  cc.get_supported_arguments(
    '-Wno-unused-parameter', '-Wno-missing-field-initializers', '-Wno-cast-function-type',
    '-Wmissing-prototypes', '-Wshadow', '-Wformat=2', '-Wvla', '-Werror=implicit-function-declaration',
  ),
  language: 'c',
)

# Before version 15, clang calls a variable unused if only its clean-up uses it, as with every GMutexLocker.
if cc.get_id() == 'clang' and cc.version().version_compare('< 15')
  add_project_arguments('-Wno-unused-variable', language: 'c')
endif
if get_option('b_sanitize') != 'none'
  add_project_arguments('-fno-omit-frame-pointer', language: 'c')
endif

root_inc = include_directories('.')

subdir('cumem')
subdir('cumem/gst')
subdir('cumem/tool')
subdir('po')

if get_option('wheel') != 'none'
  subdir('cumem/python/wheel')
endif

if get_option('gtk_doc')
  subdir('docs/reference')
endif

if get_option('tests') and not meson.is_subproject()
  # Each test that can run once installed adds its name and its command line, with absolute paths.
  installed_tests = {}
  # Each test that this build cannot run adds its name, its suite and what it needs.
  skipped_tests = []

  subdir('tests')
  subdir('examples')
  subdir('tests/sanitizers')
  subdir('tests/vala')
  if get_option('fuzzers')
    subdir('tests/fuzz')
  endif
  subdir('tests/packaging')

  # `verbose` puts the reason on the console, and not only in the log.
  foreach skipped : skipped_tests
    test(skipped['name'], find_program('echo'),
      args: '1..0 # SKIP needs ' + skipped['needs'],
      protocol: 'tap',
      suite: skipped['suite'],
      verbose: true,
    )
  endforeach
endif
