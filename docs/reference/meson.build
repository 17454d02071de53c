version_entity = configure_file(
  input: 'version.xml.in',
  output: 'version.xml',
  configuration: {'VERSION': meson.project_version()},
)

# These pages of the manual become chapters.
guide_names = [
  'memory', 'streams', 'files', 'tensors', 'kernels', 'interoperation', 'gstreamer', 'sharing', 'python',
  'package', 'checkpoints', 'javascript', 'vala', 'equivalents', 'errors', 'emulator', 'guarantees',
]
pandoc = find_program('pandoc')
guides = []
foreach name : guide_names
  guides += custom_target(
    input: '..' / name + '.md',
    output: 'guide-' + name + '.xml',
    command: [
      pandoc, '--from=gfm', '--to=docbook4', '--top-level-division=chapter', '--lua-filter', files('guides.lua'),
      '--metadata=pages=' + ' '.join(guide_names), '--output=@OUTPUT@', '@INPUT@',
    ],
  )
endforeach

# gtk-doc takes folders and what to leave out of them, not a list of headers.
ignored = [
  'base', 'core', 'driver', 'emulator', 'gst', 'host', 'objects', 'python', 'tool', 'transfer',
  'cumem.h', 'cumem-enum-types.h', 'cumem-types.h',
]

# A page for each public header. cumem-docs.xml orders them, and the check fails on one that it leaves out.
gnome.gtkdoc(meson.project_name(),
  main_xml: 'cumem-docs.xml',
  src_dir: [meson.project_source_root() / 'cumem', meson.project_build_root() / 'cumem'],
  dependencies: cumem_dep,
  gobject_typesfile: 'cumem.types',
  ignore_headers: ignored,
  scan_args: ['--rebuild-types', '--rebuild-sections', '--ignore-decorators=CUMEM_AVAILABLE_IN_0_1|CUMEM_AVAILABLE_IN_0_2'],
  mkdb_args: ['--name-space=cumem', '--ignore-files=gst'],
  content_files: [version_entity, guides],
  check: true,
  install: true,
)

if build_gst
  subdir('gst')
endif
