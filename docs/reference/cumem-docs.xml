<?xml version="1.0"?>
<!DOCTYPE book PUBLIC "-//OASIS//DTD DocBook XML V4.3//EN" "http://www.oasis-open.org/docbook/xml/4.3/docbookx.dtd" [
  <!ENTITY % local.common.attrib "xmlns:xi CDATA #FIXED 'http://www.w3.org/2003/XInclude'">
  <!ENTITY version SYSTEM "version.xml">
]>
<book id="index" xmlns:xi="http://www.w3.org/2003/XInclude">
  <bookinfo>
    <title>Cumem Reference Manual</title>
    <releaseinfo>
      Cumem &version; is CUDA memory as GObjects. Include <filename>&lt;cumem/cumem.h&gt;</filename>, and build with
      <command>pkg-config --cflags --libs cumem-1.0</command>.
    </releaseinfo>
  </bookinfo>

  <part id="guides">
    <title>Guides</title>
    <xi:include href="guide-memory.xml"/>
    <xi:include href="guide-streams.xml"/>
    <xi:include href="guide-files.xml"/>
    <xi:include href="guide-tensors.xml"/>
    <xi:include href="guide-kernels.xml"/>
    <xi:include href="guide-interoperation.xml"/>
    <xi:include href="guide-gstreamer.xml"/>
    <xi:include href="guide-sharing.xml"/>
    <xi:include href="guide-python.xml"/>
    <xi:include href="guide-package.xml"/>
    <xi:include href="guide-checkpoints.xml"/>
    <xi:include href="guide-javascript.xml"/>
    <xi:include href="guide-vala.xml"/>
    <xi:include href="guide-equivalents.xml"/>
    <xi:include href="guide-errors.xml"/>
    <xi:include href="guide-emulator.xml"/>
    <xi:include href="guide-guarantees.xml"/>
  </part>

  <part id="reference">
    <title>API Reference</title>
    <chapter>
      <title>Devices and queues</title>
      <xi:include href="xml/cumem-device.xml"/>
      <xi:include href="xml/cumem-context.xml"/>
      <xi:include href="xml/cumem-stream.xml"/>
      <xi:include href="xml/cumem-event.xml"/>
    </chapter>
    <chapter>
      <title>Memory</title>
      <xi:include href="xml/cumem-memory.xml"/>
      <xi:include href="xml/cumem-device-memory.xml"/>
      <xi:include href="xml/cumem-pinned-memory.xml"/>
      <xi:include href="xml/cumem-registered-memory.xml"/>
      <xi:include href="xml/cumem-managed-memory.xml"/>
      <xi:include href="xml/cumem-host-memory.xml"/>
      <xi:include href="xml/cumem-range.xml"/>
      <xi:include href="xml/cumem-enums.xml"/>
    </chapter>
    <chapter>
      <title>Pools, batches, buffers and GIO streams</title>
      <xi:include href="xml/cumem-pool.xml"/>
      <xi:include href="xml/cumem-batch.xml"/>
      <xi:include href="xml/cumem-buffer.xml"/>
      <xi:include href="xml/cumem-input-stream.xml"/>
      <xi:include href="xml/cumem-output-stream.xml"/>
    </chapter>
    <chapter>
      <title>Elements and shapes</title>
      <xi:include href="xml/cumem-dtype.xml"/>
      <xi:include href="xml/cumem-tensor.xml"/>
      <xi:include href="xml/cumem-array.xml"/>
    </chapter>
    <chapter>
      <title>Your own kernels</title>
      <xi:include href="xml/cumem-kernel.xml"/>
      <xi:include href="xml/cumem-arguments.xml"/>
    </chapter>
    <chapter>
      <title>Other libraries and processes</title>
      <xi:include href="xml/cumem-dlpack.xml"/>
      <xi:include href="xml/cumem-export.xml"/>
      <xi:include href="xml/cumem-sharing.xml"/>
    </chapter>
    <chapter>
      <title>Errors and versions</title>
      <xi:include href="xml/cumem-error.xml"/>
      <xi:include href="xml/cumem-interrupt.xml"/>
      <xi:include href="xml/cumem-version.xml"/>
    </chapter>
  </part>

  <chapter id="object-tree">
    <title>Object Hierarchy</title>
    <xi:include href="xml/tree_index.sgml"/>
  </chapter>

  <index id="api-index-full">
    <title>Index of all symbols</title>
    <xi:include href="xml/api-index-full.xml"><xi:fallback/></xi:include>
  </index>

  <index id="api-index-0-1">
    <title>Index of new symbols in 0.1</title>
    <xi:include href="xml/api-index-0.1.xml"><xi:fallback/></xi:include>
  </index>
  <index id="api-index-0-2" role="0.2">
    <title>Index of new symbols in 0.2</title>
    <xi:include href="xml/api-index-0.2.xml"><xi:fallback/></xi:include>
  </index>

  <index id="api-index-deprecated" role="deprecated">
    <title>Index of deprecated symbols</title>
    <xi:include href="xml/api-index-deprecated.xml"><xi:fallback/></xi:include>
  </index>

  <xi:include href="xml/annotation-glossary.xml"><xi:fallback/></xi:include>
</book>
