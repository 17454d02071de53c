model_sources = files(
  'stress/model/choices.c',
  'stress/model/io.c',
  'stress/model/library.c',
  'stress/model/operations.c',
  'stress/model/pending.c',
  'stress/model/run.c',
  'stress/model/sharing.c',
  'stress/model/tensors.c',
)

fault_scenarios = files('stress/faults/data-scenarios.c', 'stress/faults/memory-scenarios.c', 'stress/faults/scenarios.c')

# The functions that stress/faults/system.c makes fail.
failing_calls = [
  'access', 'faccessat', 'fallocate64', 'fchmod', 'fchown', 'fcntl64', 'fdatasync', 'fstat64', 'fstatfs64',
  'ftruncate64', 'linkat', 'madvise', 'memfd_create', 'mmap64', 'open64', 'openat64', 'poll', 'posix_memalign',
  'pread64', 'pthread_create', 'pwrite64', 'read', 'readlinkat', 'renameat', 'stat64',
  'g_thread_try_new',
]
extra_link_args = {'system-faults': '-Wl,--wrap=' + ',--wrap='.join(failing_calls)}

# Each program's name, and its sources. These use the public API alone.
public_tests = {
  'array': 'api/array.c',
  'async': 'api/async.c',
  'batch': 'api/batch.c',
  'batch-files': 'api/batch-files.c',
  'borrowed': 'api/borrowed.c',
  'brackets': 'api/brackets.c',
  'buffer': 'api/buffer.c',
  'objects': 'api/construction.c',
  'context': 'api/context.c',
  'copy': 'api/copy.c',
  'outside-class': 'api/custom-class.c',
  'dlpack': 'api/dlpack.c',
  'file-faults': 'api/file-faults.c',
  'files': 'api/files.c',
  'fill': 'api/fill.c',
  'gio-streams': 'api/gio-streams.c',
  'memory': 'api/memory.c',
  'notify': 'api/notify.c',
  'pool': 'api/pool.c',
  'pool-carving': 'api/pool-carving.c',
  'ranges': 'api/ranges.c',
  'stream': 'api/stream.c',
  'tensor': 'api/tensor.c',
  'translation': 'api/translation.c',
  'callbacks': 'guarantees/callbacks.c',
  'interrupts': 'guarantees/interrupts.c',
  'large': 'guarantees/large.c',
  'limits': 'guarantees/limits.c',
  'ordering': 'guarantees/ordering.c',
  'process': 'guarantees/process.c',
  'steady': 'stress/constant-memory.c',
  'tool': 'tool/tool.c',
}

# These reach the inside through the static library.
inner_tests = {
  'kernel': 'api/kernel.c',
  'driver-contexts': 'driver/contexts.c',
  'driver-copies': 'driver/copies.c',
  'cuda-header': 'driver/cuda-header.c',
  'emulator': 'driver/emulator.c',
  'driver-memory': 'driver/memory.c',
  'driver-streams': 'driver/streams.c',
  'beside-driver': 'guarantees/foreign-cuda-use.c',
  'foreign-streams': 'guarantees/foreign-streams.c',
  'snapshots': 'guarantees/snapshots.c',
  'deferred-frees': 'guarantees/deferred-frees.c',
  'no-stalls': 'guarantees/no-stalls.c',
  'many-objects': 'guarantees/many-objects.c',
  'range-tree': 'internal/range-tree.c',
  'lending': 'guarantees/lending.c',
  'lifetime': 'guarantees/lifetime.c',
  'lost-context': 'guarantees/lost-context.c',
  'other-machines': 'guarantees/other-machines.c',
  'machine': 'internal/host-limits.c',
  'moderation': 'internal/moderation.c',
  'intervals': 'internal/range-overlap.c',
  'settings': 'internal/settings.c',
  'sharing': 'internal/sharing.c',
  'staging': 'internal/staging.c',
  'strided': 'internal/strided.c',
  'trace': 'internal/trace.c',
  'faults': ['stress/faults/main.c', fault_scenarios],
  'system-faults': ['stress/faults/system.c', fault_scenarios],
  'model': ['stress/model/main.c', model_sources],
  'soak': ['stress/soak.c', model_sources],
}

installed_tests_dir = get_option('libexecdir') / 'installed-tests' / api_name
installed_tests_path = get_option('prefix') / installed_tests_dir

test_env = environment({'G_DEBUG': 'fatal-criticals', 'G_TEST_SRCDIR': meson.current_source_dir(), 'G_TEST_BUILDDIR': meson.current_build_dir()})
test_env.set('CUMEM_TEST_LOCALEDIR', meson.project_build_root() / 'po')
test_env.prepend('PATH', fs.parent(cumem_tool.full_path()))
test_env.prepend('GST_PLUGIN_PATH', meson.project_build_root() / 'cumem' / 'gst')
test_env.set('GST_REGISTRY', meson.current_build_dir() / 'gst-registry')

support_sources = files(
  'support/assertions.c',
  'support/files.c',
  'support/process.c',
  'support/support.c',
  'support/tensors.c',
  'support/waiting.c',
)

# Each program brings the library that it wants: the shared one or the static one.
libsupport = static_library('support', support_sources,
  dependencies: [cumem_dep.partial_dependency(includes: true, sources: true), gio_unix_dep],
)

# Tests run side by side, so none may judge by the free memory of a whole GPU.
extra_args = {'soak': ['--shared-gpu']}

# These run a second time, on an emulator with the limits of WSL2.
wsl2_tests = ['array', 'batch', 'borrowed', 'brackets', 'copy', 'dlpack', 'fill', 'ranges']
wsl2_env = test_env
wsl2_env.set('CUMEM_DRIVER', 'emulated')
wsl2_env.set('CUMEM_EMULATOR', 'register-same-address=0,concurrent-managed=0')

# These repeat what other tests do, many times over. They start first.
sweeps = ['faults', 'many-objects', 'system-faults']

foreach name, sources : public_tests + inner_tests
  args = ['--tap'] + extra_args.get(name, [])
  program = executable(name, sources,
    link_with: libsupport,
    link_args: extra_link_args.get(name, []),
    dependencies: [name in inner_tests ? cumem_inner_dep : cumem_dep, gio_unix_dep, dl_dep],
    install: get_option('installed_tests'),
    install_dir: installed_tests_dir,
  )
  test(name, program, args: args, depends: [cumem_tool, catalogues], protocol: 'tap', env: test_env, timeout: 180,
    suite: name in sweeps ? ['c', 'sweeps'] : 'c',
    priority: name in sweeps ? 1 : 0,
  )
  installed_tests += {name: [installed_tests_path / name] + args}
  if name in wsl2_tests
    test(name + '-wsl2', program, args: args, protocol: 'tap', env: wsl2_env, suite: ['c', 'wsl2'], timeout: 180)
  endif
endforeach

ptxas = find_program('ptxas', dirs: ['/usr/local/cuda/bin', '/opt/cuda/bin'], required: false)
if ptxas.found()
  foreach arch : ['sm_75', 'sm_90']
    test('ptx-' + arch, ptxas, args: ['--warning-as-error', '-arch', arch, '-o', meson.current_build_dir() / arch + '.cubin', kernels_ptx], suite: 'c')
  endforeach
else
  skipped_tests += {'name': 'ptx', 'suite': 'c', 'needs': 'ptxas'}
endif

if build_gir
  # Where scripts find the library, its typelib and its override before they are installed.
  script_env = environment({'G_DEBUG': 'fatal-criticals'})
  script_env.set('CUMEM_TEST_LOCALEDIR', meson.project_build_root() / 'po')
  script_env.prepend('LD_LIBRARY_PATH', meson.project_build_root() / 'cumem')
  script_env.prepend('GI_TYPELIB_PATH', meson.project_build_root() / 'cumem')
  script_env.prepend('PYTHONPATH', meson.project_build_root() / 'cumem' / 'python')
  script_env.prepend('PATH', fs.parent(cumem_tool.full_path()))
  foreach variable : ['LD_LIBRARY_PATH', 'GI_TYPELIB_PATH', 'GST_PLUGIN_PATH']
    script_env.prepend(variable, meson.project_build_root() / 'cumem' / 'gst')
  endforeach
  script_env.set('GST_REGISTRY', meson.current_build_dir() / 'gst-registry')
endif

subdir('js')
subdir('python')
subdir('gst')
if build_override
  subdir('bench')
endif
