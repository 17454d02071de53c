<?xml version="1.0"?>
<!DOCTYPE book PUBLIC "-//OASIS//DTD DocBook XML V4.3//EN" "http://www.oasis-open.org/docbook/xml/4.3/docbookx.dtd" [
  <!ENTITY % local.common.attrib "xmlns:xi CDATA #FIXED 'http://www.w3.org/2003/XInclude'">
]>
<book id="index" xmlns:xi="http://www.w3.org/2003/XInclude">
  <bookinfo>
    <title>CumemGst Reference Manual</title>
    <releaseinfo>
      GStreamer's frames as Cumem's tensors. Include <filename>&lt;cumem/gst/cumem-gst.h&gt;</filename>, build with
      <command>pkg-config --cflags --libs cumem-gst-1.0</command>, and call <function>gst_init()</function> first.
    </releaseinfo>
  </bookinfo>

  <chapter id="frames">
    <title>Frames and tensors</title>
    <xi:include href="xml/cumem-gst-frame.xml"/>
    <xi:include href="xml/cumem-gst-buffer.xml"/>
  </chapter>
  <chapter id="pinned">
    <title>Pinned memory</title>
    <xi:include href="xml/cumem-gst-allocator.xml"/>
    <xi:include href="xml/cumem-gst-buffer-pool.xml"/>
  </chapter>

  <chapter id="object-tree">
    <title>Object Hierarchy</title>
    <xi:include href="xml/tree_index.sgml"/>
  </chapter>

  <index id="api-index-full">
    <title>Index of all symbols</title>
    <xi:include href="xml/api-index-full.xml"><xi:fallback/></xi:include>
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
