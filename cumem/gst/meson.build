gst_name = 'cumem-gst-' + api_version
gst_option = get_option('gstreamer').require(get_option('wheel') == 'none', error_message: 'a wheel cannot bring it')
gst_deps = [
  dependency('gstreamer-1.0', version: '>= 1.22', required: gst_option),
  dependency('gstreamer-base-1.0', required: gst_option),
  dependency('gstreamer-video-1.0', required: gst_option),
]
build_gst = gst_deps[0].found() and gst_deps[1].found() and gst_deps[2].found()
gst_cuda_option = get_option('gstreamer_cuda').require(build_gst, error_message: 'it needs the option gstreamer')
if not build_gst
  subdir_done()
endif

# Its headers include the Toolkit's cuda.h and cudaGL.h.
gst_cuda_dep = dependency('gstreamer-cuda-1.0', version: '>= 1.24', method: 'pkg-config', required: gst_cuda_option)
gst_cuda_args = ['-DGST_USE_UNSTABLE_API', cuda_args]
build_gst_cuda = gst_cuda_dep.found() and cc.check_header('gst/cuda/gstcuda.h',
  args: gst_cuda_args,
  dependencies: gst_cuda_dep,
  required: gst_cuda_option,
)
gst_inner_deps = [gio_dep, gst_deps, build_gst_cuda ? gst_cuda_dep : []]

gst_headers = files(
  'cumem-gst-allocator.h',
  'cumem-gst-buffer-pool.h',
  'cumem-gst-buffer.h',
  'cumem-gst-frame.h',
  'cumem-gst.h',
)
gst_public_sources = files('cumem-gst-allocator.c', 'cumem-gst-buffer-pool.c', 'cumem-gst-buffer.c', 'cumem-gst-frame.c')
install_headers(gst_headers, install_dir: header_dir / 'gst')

libcumem_gst_static = static_library('cumem-gst-static',
  gst_public_sources,
  'cumem-gst-video.c',
  build_gst_cuda ? 'cumem-gst-cuda.c' : 'cumem-gst-cuda-absent.c',
  c_args: ['-DCUMEM_GST_COMPILATION', '-DG_LOG_DOMAIN="CumemGst"', gst_cuda_args],
  dependencies: [cumem_dep.partial_dependency(includes: true, sources: true), gst_inner_deps],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

libcumem_gst = shared_library(gst_name,
  link_whole: libcumem_gst_static,
  dependencies: [cumem_dep, gst_inner_deps],
  version: '0.1.0',
  install: true,
)

cumem_gst_dep = declare_dependency(link_with: libcumem_gst, dependencies: [cumem_dep, gst_deps])
meson.override_dependency(gst_name, cumem_gst_dep)

gst_plugin = shared_module('gstcumem', 'cumem-gst-plugin.c',
  dependencies: cumem_gst_dep,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
)

meson.add_devenv({'GST_PLUGIN_PATH': meson.current_build_dir()}, method: 'prepend')

pkgconfig.generate(libcumem_gst,
  name: 'CumemGst',
  description: 'GStreamer frames as Cumem tensors',
  filebase: gst_name,
  subdirs: api_name,
  requires: [libcumem, gst_deps],
)

# The scanners' programs must start GStreamer before they can look at the classes, but need no plugin.
gst_init = 'extern void gst_init (int *, char ***); g_setenv ("GST_REGISTRY_DISABLE", "yes", TRUE); gst_init (NULL, NULL);'

if build_gir
  cumem_gst_gir = gnome.generate_gir(libcumem_gst,
    sources: [gst_headers, gst_public_sources],
    namespace: 'CumemGst',
    nsversion: api_version,
    identifier_prefix: 'CumemGst',
    symbol_prefix: 'cumem_gst',
    header: 'cumem/gst/cumem-gst.h',
    export_packages: gst_name,
    includes: [cumem_gir[0], 'Gst-1.0', 'GstVideo-1.0'],
    dependencies: [cumem_dep, gst_deps],
    extra_args: ['-DCUMEM_GST_COMPILATION', '--quiet', '--warn-all', '--add-init-section=' + gst_init],
    fatal_warnings: true,
    install: true,
  )
endif

if vapigen.found()
  cumem_gst_vapi = gnome.generate_vapi(gst_name,
    sources: cumem_gst_gir[0],
    packages: [cumem_vapi, 'gio-2.0', 'gstreamer-1.0', 'gstreamer-video-1.0'],
    install: true,
  )
endif
