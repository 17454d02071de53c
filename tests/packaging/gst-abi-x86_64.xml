<abi-corpus version='2.1' architecture='elf-amd-x86_64' soname='libcumem-gst-1.0.so.0'>
  <elf-function-symbols>
    <elf-symbol name='cumem_gst_allocator_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_gst_allocator_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_gst_buffer_new_for_tensors' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_gst_buffer_pool_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_gst_buffer_pool_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_gst_frame_close' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_gst_frame_get_format' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_gst_frame_get_n_planes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_gst_frame_get_plane' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_gst_frame_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_gst_frame_is_borrowed' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_gst_frame_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_gst_supports_cuda_memory' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='../cumem/gst/cumem-gst-allocator.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <enum-decl name='GstMapFlags' naming-typedef-id='5705b343' id='e1089dff'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GST_MAP_READ' value='1'/>
      <enumerator name='GST_MAP_WRITE' value='2'/>
      <enumerator name='GST_MAP_FLAG_LAST' value='65536'/>
    </enum-decl>
    <array-type-def dimensions='1' type-id='192c673e' size-in-bits='128' id='40125275'>
      <subrange length='2' type-id='f0981eeb' id='52efc4ef'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='192c673e' size-in-bits='256' id='3c03419f'>
      <subrange length='4' type-id='f0981eeb' id='16fe7105'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='f46be515' size-in-bits='64' id='b5659baa'>
      <subrange length='2' type-id='f0981eeb' id='52efc4ef'/>
    </array-type-def>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <class-decl name='GstMapInfo' size-in-bits='832' is-struct='yes' naming-typedef-id='83d49f0c' visibility='default' id='7b4e6835'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='memory' type-id='e425ded0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='flags' type-id='5705b343' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='data' type-id='5d29bac4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='size' type-id='8e405c40' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='maxsize' type-id='8e405c40' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='user_data' type-id='3c03419f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='_gst_reserved' type-id='3c03419f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='_GList' size-in-bits='192' is-struct='yes' visibility='default' id='529deeab'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='data' type-id='192c673e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='next' type-id='887836a8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='prev' type-id='887836a8' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='_GObject' size-in-bits='192' is-struct='yes' visibility='default' id='8ea7dd38'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='g_type_instance' type-id='209cd3c6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='ref_count' type-id='f46be515' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='qdata' type-id='eacc6fc4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='_GTypeClass' size-in-bits='64' is-struct='yes' visibility='default' id='33e09c6d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='g_type' type-id='1d1f8f59' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='_GTypeInstance' size-in-bits='64' is-struct='yes' visibility='default' id='561a50e8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='g_class' type-id='73a2e974' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='_GstAllocator' size-in-bits='1408' is-struct='yes' visibility='default' id='a693adb1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='object' type-id='e44d7895' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='mem_type' type-id='d0553c69' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='mem_map' type-id='c7854df1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='mem_unmap' type-id='bee0ed08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='mem_copy' type-id='824ae3e0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='mem_share' type-id='2f90dbdc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='mem_is_span' type-id='3f214449' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='mem_map_full' type-id='3207d80c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='mem_unmap_full' type-id='88790429' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='_gst_reserved' type-id='40125275' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='priv' type-id='8f0ff305' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='_GstMemory' size-in-bits='896' is-struct='yes' visibility='default' id='61e4ca6f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='mini_object' type-id='49b55dae' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='allocator' type-id='cae2de4c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='parent' type-id='e425ded0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='maxsize' type-id='8e405c40' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='align' type-id='8e405c40' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='offset' type-id='8e405c40' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='size' type-id='8e405c40' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='_GstMiniObject' size-in-bits='512' is-struct='yes' visibility='default' id='dfdeb160'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='type' type-id='1d1f8f59' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='refcount' type-id='020cdf12' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='lockstate' type-id='020cdf12' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='flags' type-id='f46be515' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='copy' type-id='8185c383' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='dispose' type-id='b9304d97' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='free' type-id='fb35a254' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='priv_uint' type-id='f46be515' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='priv_pointer' type-id='192c673e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='_GstObject' size-in-bits='704' is-struct='yes' visibility='default' id='58a9fb9b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='object' type-id='7727c36c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='lock' type-id='a1e423c8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='name' type-id='05ed1720' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='parent' type-id='fbce1a3c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='flags' type-id='27c12ea0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='control_bindings' type-id='887836a8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='control_rate' type-id='bbb9c8d7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='last_sync' type-id='bbb9c8d7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='_gst_reserved' type-id='192c673e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='CumemContext' type-id='b35391e2' id='c06a49f0'/>
    <typedef-decl name='GData' type-id='d44f6e4b' id='95d49e01'/>
    <typedef-decl name='GInitiallyUnowned' type-id='8ea7dd38' id='7727c36c'/>
    <typedef-decl name='GList' type-id='529deeab' id='891514dd'/>
    <typedef-decl name='GMutex' type-id='ea378319' id='a1e423c8'/>
    <typedef-decl name='GType' type-id='8e405c40' id='1d1f8f59'/>
    <typedef-decl name='GTypeClass' type-id='33e09c6d' id='e39e3ae3'/>
    <typedef-decl name='GTypeInstance' type-id='561a50e8' id='209cd3c6'/>
    <typedef-decl name='GstAllocator' type-id='a693adb1' id='6c91469f'/>
    <typedef-decl name='GstAllocatorPrivate' type-id='858e04f8' id='f8a2ec3a'/>
    <typedef-decl name='GstMapFlags' type-id='e1089dff' id='5705b343'/>
    <typedef-decl name='GstMapInfo' type-id='7b4e6835' id='83d49f0c'/>
    <typedef-decl name='GstMemory' type-id='61e4ca6f' id='f6729071'/>
    <typedef-decl name='GstMemoryCopyFunction' type-id='b1358350' id='824ae3e0'/>
    <typedef-decl name='GstMemoryIsSpanFunction' type-id='045c5713' id='3f214449'/>
    <typedef-decl name='GstMemoryMapFullFunction' type-id='cd860bb5' id='3207d80c'/>
    <typedef-decl name='GstMemoryMapFunction' type-id='c74dcdd5' id='c7854df1'/>
    <typedef-decl name='GstMemoryShareFunction' type-id='b1358350' id='2f90dbdc'/>
    <typedef-decl name='GstMemoryUnmapFullFunction' type-id='33d1a64f' id='88790429'/>
    <typedef-decl name='GstMemoryUnmapFunction' type-id='f042dad5' id='bee0ed08'/>
    <typedef-decl name='GstMiniObject' type-id='dfdeb160' id='49b55dae'/>
    <typedef-decl name='GstMiniObjectCopyFunction' type-id='247701d7' id='8185c383'/>
    <typedef-decl name='GstMiniObjectDisposeFunction' type-id='7ea9e8ad' id='b9304d97'/>
    <typedef-decl name='GstMiniObjectFreeFunction' type-id='51f35200' id='fb35a254'/>
    <typedef-decl name='GstObject' type-id='58a9fb9b' id='e44d7895'/>
    <typedef-decl name='gboolean' type-id='020cdf12' id='b439c6cb'/>
    <typedef-decl name='gchar' type-id='a84c031d' id='7f1f37e9'/>
    <typedef-decl name='gint' type-id='95e97e5e' id='020cdf12'/>
    <typedef-decl name='gpointer' type-id='eaa32e2f' id='192c673e'/>
    <typedef-decl name='gsize' type-id='f0981eeb' id='8e405c40'/>
    <typedef-decl name='gssize' type-id='95e97e5f' id='29a43e67'/>
    <typedef-decl name='guint' type-id='f0981eec' id='f46be515'/>
    <typedef-decl name='guint32' type-id='f0981eec' id='27c12ea0'/>
    <typedef-decl name='guint64' type-id='f0981eeb' id='bbb9c8d7'/>
    <typedef-decl name='guint8' type-id='002ac4a6' id='f2d9c5d7'/>
    <union-decl name='_GMutex' size-in-bits='64' visibility='default' id='ea378319'>
      <data-member access='public'>
        <var-decl name='p' type-id='192c673e' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='i' type-id='b5659baa' visibility='default'/>
      </data-member>
    </union-decl>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eec'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <pointer-type-def type-id='c06a49f0' size-in-bits='64' id='4ed1bf59'/>
    <pointer-type-def type-id='95d49e01' size-in-bits='64' id='eacc6fc4'/>
    <pointer-type-def type-id='891514dd' size-in-bits='64' id='887836a8'/>
    <pointer-type-def type-id='e39e3ae3' size-in-bits='64' id='73a2e974'/>
    <pointer-type-def type-id='6c91469f' size-in-bits='64' id='cae2de4c'/>
    <pointer-type-def type-id='f8a2ec3a' size-in-bits='64' id='8f0ff305'/>
    <pointer-type-def type-id='83d49f0c' size-in-bits='64' id='abb0b245'/>
    <pointer-type-def type-id='f6729071' size-in-bits='64' id='e425ded0'/>
    <pointer-type-def type-id='47786b06' size-in-bits='64' id='b1358350'/>
    <pointer-type-def type-id='49b55dae' size-in-bits='64' id='75a1218d'/>
    <pointer-type-def type-id='eb0e366b' size-in-bits='64' id='247701d7'/>
    <pointer-type-def type-id='e44d7895' size-in-bits='64' id='fbce1a3c'/>
    <qualified-type-def type-id='49b55dae' const='yes' id='bb8b14be'/>
    <pointer-type-def type-id='bb8b14be' size-in-bits='64' id='cff164fc'/>
    <qualified-type-def type-id='7f1f37e9' const='yes' id='54a377b9'/>
    <pointer-type-def type-id='54a377b9' size-in-bits='64' id='d0553c69'/>
    <pointer-type-def type-id='7f1f37e9' size-in-bits='64' id='05ed1720'/>
    <pointer-type-def type-id='8e405c40' size-in-bits='64' id='61c923d7'/>
    <pointer-type-def type-id='f2d9c5d7' size-in-bits='64' id='5d29bac4'/>
    <pointer-type-def type-id='442b114f' size-in-bits='64' id='045c5713'/>
    <pointer-type-def type-id='c6fd1961' size-in-bits='64' id='7ea9e8ad'/>
    <pointer-type-def type-id='f30c68e1' size-in-bits='64' id='cd860bb5'/>
    <pointer-type-def type-id='701562a9' size-in-bits='64' id='c74dcdd5'/>
    <pointer-type-def type-id='7bd96621' size-in-bits='64' id='f042dad5'/>
    <pointer-type-def type-id='50699663' size-in-bits='64' id='33d1a64f'/>
    <pointer-type-def type-id='08278e96' size-in-bits='64' id='51f35200'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <class-decl name='_CumemContext' is-struct='yes' visibility='default' is-declaration-only='yes' id='b35391e2'/>
    <class-decl name='_GData' is-struct='yes' visibility='default' is-declaration-only='yes' id='d44f6e4b'/>
    <class-decl name='_GstAllocatorPrivate' is-struct='yes' visibility='default' is-declaration-only='yes' id='858e04f8'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='cumem_gst_allocator_get_type' mangled-name='cumem_gst_allocator_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_gst_allocator_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_gst_allocator_new' mangled-name='cumem_gst_allocator_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_gst_allocator_new'>
      <parameter type-id='4ed1bf59'/>
      <return type-id='cae2de4c'/>
    </function-decl>
    <function-type size-in-bits='64' id='47786b06'>
      <parameter type-id='e425ded0'/>
      <parameter type-id='29a43e67'/>
      <parameter type-id='29a43e67'/>
      <return type-id='e425ded0'/>
    </function-type>
    <function-type size-in-bits='64' id='eb0e366b'>
      <parameter type-id='cff164fc'/>
      <return type-id='75a1218d'/>
    </function-type>
    <function-type size-in-bits='64' id='442b114f'>
      <parameter type-id='e425ded0'/>
      <parameter type-id='e425ded0'/>
      <parameter type-id='61c923d7'/>
      <return type-id='b439c6cb'/>
    </function-type>
    <function-type size-in-bits='64' id='c6fd1961'>
      <parameter type-id='75a1218d'/>
      <return type-id='b439c6cb'/>
    </function-type>
    <function-type size-in-bits='64' id='7bd96621'>
      <parameter type-id='e425ded0'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='50699663'>
      <parameter type-id='e425ded0'/>
      <parameter type-id='abb0b245'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='08278e96'>
      <parameter type-id='75a1218d'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='f30c68e1'>
      <parameter type-id='e425ded0'/>
      <parameter type-id='abb0b245'/>
      <parameter type-id='8e405c40'/>
      <return type-id='192c673e'/>
    </function-type>
    <function-type size-in-bits='64' id='701562a9'>
      <parameter type-id='e425ded0'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='5705b343'/>
      <return type-id='192c673e'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/gst/cumem-gst-buffer-pool.c' language='LANG_C11'>
    <class-decl name='_GstBufferPool' size-in-bits='1088' is-struct='yes' visibility='default' id='482bc10c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='object' type-id='e44d7895' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='flushing' type-id='020cdf12' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='priv' type-id='ec5175aa' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='_gst_reserved' type-id='3c03419f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='GstBufferPool' type-id='482bc10c' id='fd7424de'/>
    <typedef-decl name='GstBufferPoolPrivate' type-id='cdb8b187' id='eebf367d'/>
    <pointer-type-def type-id='fd7424de' size-in-bits='64' id='942dd455'/>
    <pointer-type-def type-id='eebf367d' size-in-bits='64' id='ec5175aa'/>
    <class-decl name='_CumemContext' is-struct='yes' visibility='default' is-declaration-only='yes' id='b35391e3'/>
    <class-decl name='_GstBufferPoolPrivate' is-struct='yes' visibility='default' is-declaration-only='yes' id='cdb8b187'/>
    <function-decl name='cumem_gst_buffer_pool_get_type' mangled-name='cumem_gst_buffer_pool_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_gst_buffer_pool_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_gst_buffer_pool_new' mangled-name='cumem_gst_buffer_pool_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_gst_buffer_pool_new'>
      <parameter type-id='4ed1bf59'/>
      <return type-id='942dd455'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/gst/cumem-gst-buffer.c' language='LANG_C11'>
    <class-decl name='_GError' size-in-bits='128' is-struct='yes' visibility='default' id='cea522cb'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='domain' type-id='579b8af9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='code' type-id='020cdf12' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='message' type-id='05ed1720' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='_GstBuffer' size-in-bits='896' is-struct='yes' visibility='default' id='31455b26'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='mini_object' type-id='49b55dae' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='pool' type-id='942dd455' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='pts' type-id='14af7401' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='dts' type-id='14af7401' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='duration' type-id='14af7401' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='offset' type-id='bbb9c8d7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='offset_end' type-id='bbb9c8d7' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='_GstCaps' size-in-bits='512' is-struct='yes' visibility='default' id='5d576a0d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='mini_object' type-id='49b55dae' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='CumemTensor' type-id='31fb80f2' id='1d503118'/>
    <typedef-decl name='GError' type-id='cea522cb' id='cadf50d5'/>
    <typedef-decl name='GQuark' type-id='27c12ea0' id='579b8af9'/>
    <typedef-decl name='GstBuffer' type-id='31455b26' id='86b85480'/>
    <typedef-decl name='GstCaps' type-id='5d576a0d' id='7e6f8847'/>
    <typedef-decl name='GstClockTime' type-id='bbb9c8d7' id='14af7401'/>
    <pointer-type-def type-id='1d503118' size-in-bits='64' id='1ec74407'/>
    <qualified-type-def type-id='1ec74407' const='yes' id='5c9765f4'/>
    <pointer-type-def type-id='5c9765f4' size-in-bits='64' id='a0555c7a'/>
    <pointer-type-def type-id='cadf50d5' size-in-bits='64' id='10974d2e'/>
    <pointer-type-def type-id='10974d2e' size-in-bits='64' id='222e3d4c'/>
    <pointer-type-def type-id='86b85480' size-in-bits='64' id='71153a47'/>
    <pointer-type-def type-id='7e6f8847' size-in-bits='64' id='f105e07a'/>
    <class-decl name='_CumemTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='31fb80f2'/>
    <function-decl name='cumem_gst_buffer_new_for_tensors' mangled-name='cumem_gst_buffer_new_for_tensors' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_gst_buffer_new_for_tensors'>
      <parameter type-id='f105e07a'/>
      <parameter type-id='a0555c7a'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='71153a47'/>
    </function-decl>
    <function-decl name='cumem_gst_supports_cuda_memory' mangled-name='cumem_gst_supports_cuda_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_gst_supports_cuda_memory'>
      <return type-id='b439c6cb'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/gst/cumem-gst-frame.c' language='LANG_C11'>
    <enum-decl name='GstVideoFormat' naming-typedef-id='395c32f2' id='13845506'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GST_VIDEO_FORMAT_UNKNOWN' value='0'/>
      <enumerator name='GST_VIDEO_FORMAT_ENCODED' value='1'/>
      <enumerator name='GST_VIDEO_FORMAT_I420' value='2'/>
      <enumerator name='GST_VIDEO_FORMAT_YV12' value='3'/>
      <enumerator name='GST_VIDEO_FORMAT_YUY2' value='4'/>
      <enumerator name='GST_VIDEO_FORMAT_UYVY' value='5'/>
      <enumerator name='GST_VIDEO_FORMAT_AYUV' value='6'/>
      <enumerator name='GST_VIDEO_FORMAT_RGBx' value='7'/>
      <enumerator name='GST_VIDEO_FORMAT_BGRx' value='8'/>
      <enumerator name='GST_VIDEO_FORMAT_xRGB' value='9'/>
      <enumerator name='GST_VIDEO_FORMAT_xBGR' value='10'/>
      <enumerator name='GST_VIDEO_FORMAT_RGBA' value='11'/>
      <enumerator name='GST_VIDEO_FORMAT_BGRA' value='12'/>
      <enumerator name='GST_VIDEO_FORMAT_ARGB' value='13'/>
      <enumerator name='GST_VIDEO_FORMAT_ABGR' value='14'/>
      <enumerator name='GST_VIDEO_FORMAT_RGB' value='15'/>
      <enumerator name='GST_VIDEO_FORMAT_BGR' value='16'/>
      <enumerator name='GST_VIDEO_FORMAT_Y41B' value='17'/>
      <enumerator name='GST_VIDEO_FORMAT_Y42B' value='18'/>
      <enumerator name='GST_VIDEO_FORMAT_YVYU' value='19'/>
      <enumerator name='GST_VIDEO_FORMAT_Y444' value='20'/>
      <enumerator name='GST_VIDEO_FORMAT_v210' value='21'/>
      <enumerator name='GST_VIDEO_FORMAT_v216' value='22'/>
      <enumerator name='GST_VIDEO_FORMAT_NV12' value='23'/>
      <enumerator name='GST_VIDEO_FORMAT_NV21' value='24'/>
      <enumerator name='GST_VIDEO_FORMAT_GRAY8' value='25'/>
      <enumerator name='GST_VIDEO_FORMAT_GRAY16_BE' value='26'/>
      <enumerator name='GST_VIDEO_FORMAT_GRAY16_LE' value='27'/>
      <enumerator name='GST_VIDEO_FORMAT_v308' value='28'/>
      <enumerator name='GST_VIDEO_FORMAT_RGB16' value='29'/>
      <enumerator name='GST_VIDEO_FORMAT_BGR16' value='30'/>
      <enumerator name='GST_VIDEO_FORMAT_RGB15' value='31'/>
      <enumerator name='GST_VIDEO_FORMAT_BGR15' value='32'/>
      <enumerator name='GST_VIDEO_FORMAT_UYVP' value='33'/>
      <enumerator name='GST_VIDEO_FORMAT_A420' value='34'/>
      <enumerator name='GST_VIDEO_FORMAT_RGB8P' value='35'/>
      <enumerator name='GST_VIDEO_FORMAT_YUV9' value='36'/>
      <enumerator name='GST_VIDEO_FORMAT_YVU9' value='37'/>
      <enumerator name='GST_VIDEO_FORMAT_IYU1' value='38'/>
      <enumerator name='GST_VIDEO_FORMAT_ARGB64' value='39'/>
      <enumerator name='GST_VIDEO_FORMAT_AYUV64' value='40'/>
      <enumerator name='GST_VIDEO_FORMAT_r210' value='41'/>
      <enumerator name='GST_VIDEO_FORMAT_I420_10BE' value='42'/>
      <enumerator name='GST_VIDEO_FORMAT_I420_10LE' value='43'/>
      <enumerator name='GST_VIDEO_FORMAT_I422_10BE' value='44'/>
      <enumerator name='GST_VIDEO_FORMAT_I422_10LE' value='45'/>
      <enumerator name='GST_VIDEO_FORMAT_Y444_10BE' value='46'/>
      <enumerator name='GST_VIDEO_FORMAT_Y444_10LE' value='47'/>
      <enumerator name='GST_VIDEO_FORMAT_GBR' value='48'/>
      <enumerator name='GST_VIDEO_FORMAT_GBR_10BE' value='49'/>
      <enumerator name='GST_VIDEO_FORMAT_GBR_10LE' value='50'/>
      <enumerator name='GST_VIDEO_FORMAT_NV16' value='51'/>
      <enumerator name='GST_VIDEO_FORMAT_NV24' value='52'/>
      <enumerator name='GST_VIDEO_FORMAT_NV12_64Z32' value='53'/>
      <enumerator name='GST_VIDEO_FORMAT_A420_10BE' value='54'/>
      <enumerator name='GST_VIDEO_FORMAT_A420_10LE' value='55'/>
      <enumerator name='GST_VIDEO_FORMAT_A422_10BE' value='56'/>
      <enumerator name='GST_VIDEO_FORMAT_A422_10LE' value='57'/>
      <enumerator name='GST_VIDEO_FORMAT_A444_10BE' value='58'/>
      <enumerator name='GST_VIDEO_FORMAT_A444_10LE' value='59'/>
      <enumerator name='GST_VIDEO_FORMAT_NV61' value='60'/>
      <enumerator name='GST_VIDEO_FORMAT_P010_10BE' value='61'/>
      <enumerator name='GST_VIDEO_FORMAT_P010_10LE' value='62'/>
      <enumerator name='GST_VIDEO_FORMAT_IYU2' value='63'/>
      <enumerator name='GST_VIDEO_FORMAT_VYUY' value='64'/>
      <enumerator name='GST_VIDEO_FORMAT_GBRA' value='65'/>
      <enumerator name='GST_VIDEO_FORMAT_GBRA_10BE' value='66'/>
      <enumerator name='GST_VIDEO_FORMAT_GBRA_10LE' value='67'/>
      <enumerator name='GST_VIDEO_FORMAT_GBR_12BE' value='68'/>
      <enumerator name='GST_VIDEO_FORMAT_GBR_12LE' value='69'/>
      <enumerator name='GST_VIDEO_FORMAT_GBRA_12BE' value='70'/>
      <enumerator name='GST_VIDEO_FORMAT_GBRA_12LE' value='71'/>
      <enumerator name='GST_VIDEO_FORMAT_I420_12BE' value='72'/>
      <enumerator name='GST_VIDEO_FORMAT_I420_12LE' value='73'/>
      <enumerator name='GST_VIDEO_FORMAT_I422_12BE' value='74'/>
      <enumerator name='GST_VIDEO_FORMAT_I422_12LE' value='75'/>
      <enumerator name='GST_VIDEO_FORMAT_Y444_12BE' value='76'/>
      <enumerator name='GST_VIDEO_FORMAT_Y444_12LE' value='77'/>
      <enumerator name='GST_VIDEO_FORMAT_GRAY10_LE32' value='78'/>
      <enumerator name='GST_VIDEO_FORMAT_NV12_10LE32' value='79'/>
      <enumerator name='GST_VIDEO_FORMAT_NV16_10LE32' value='80'/>
      <enumerator name='GST_VIDEO_FORMAT_NV12_10LE40' value='81'/>
      <enumerator name='GST_VIDEO_FORMAT_Y210' value='82'/>
      <enumerator name='GST_VIDEO_FORMAT_Y410' value='83'/>
      <enumerator name='GST_VIDEO_FORMAT_VUYA' value='84'/>
      <enumerator name='GST_VIDEO_FORMAT_BGR10A2_LE' value='85'/>
      <enumerator name='GST_VIDEO_FORMAT_RGB10A2_LE' value='86'/>
      <enumerator name='GST_VIDEO_FORMAT_Y444_16BE' value='87'/>
      <enumerator name='GST_VIDEO_FORMAT_Y444_16LE' value='88'/>
      <enumerator name='GST_VIDEO_FORMAT_P016_BE' value='89'/>
      <enumerator name='GST_VIDEO_FORMAT_P016_LE' value='90'/>
      <enumerator name='GST_VIDEO_FORMAT_P012_BE' value='91'/>
      <enumerator name='GST_VIDEO_FORMAT_P012_LE' value='92'/>
      <enumerator name='GST_VIDEO_FORMAT_Y212_BE' value='93'/>
      <enumerator name='GST_VIDEO_FORMAT_Y212_LE' value='94'/>
      <enumerator name='GST_VIDEO_FORMAT_Y412_BE' value='95'/>
      <enumerator name='GST_VIDEO_FORMAT_Y412_LE' value='96'/>
      <enumerator name='GST_VIDEO_FORMAT_NV12_4L4' value='97'/>
      <enumerator name='GST_VIDEO_FORMAT_NV12_32L32' value='98'/>
      <enumerator name='GST_VIDEO_FORMAT_RGBP' value='99'/>
      <enumerator name='GST_VIDEO_FORMAT_BGRP' value='100'/>
      <enumerator name='GST_VIDEO_FORMAT_AV12' value='101'/>
      <enumerator name='GST_VIDEO_FORMAT_ARGB64_LE' value='102'/>
      <enumerator name='GST_VIDEO_FORMAT_ARGB64_BE' value='103'/>
      <enumerator name='GST_VIDEO_FORMAT_RGBA64_LE' value='104'/>
      <enumerator name='GST_VIDEO_FORMAT_RGBA64_BE' value='105'/>
      <enumerator name='GST_VIDEO_FORMAT_BGRA64_LE' value='106'/>
      <enumerator name='GST_VIDEO_FORMAT_BGRA64_BE' value='107'/>
      <enumerator name='GST_VIDEO_FORMAT_ABGR64_LE' value='108'/>
      <enumerator name='GST_VIDEO_FORMAT_ABGR64_BE' value='109'/>
      <enumerator name='GST_VIDEO_FORMAT_NV12_16L32S' value='110'/>
      <enumerator name='GST_VIDEO_FORMAT_NV12_8L128' value='111'/>
      <enumerator name='GST_VIDEO_FORMAT_NV12_10BE_8L128' value='112'/>
    </enum-decl>
    <typedef-decl name='CumemGstFrame' type-id='86f4b188' id='69e8131e'/>
    <typedef-decl name='GstSample' type-id='d3e5d336' id='9b3f5f84'/>
    <typedef-decl name='GstVideoFormat' type-id='13845506' id='395c32f2'/>
    <pointer-type-def type-id='69e8131e' size-in-bits='64' id='99395931'/>
    <pointer-type-def type-id='9b3f5f84' size-in-bits='64' id='e986ddb3'/>
    <class-decl name='_CumemContext' is-struct='yes' visibility='default' is-declaration-only='yes' id='b35391e4'/>
    <class-decl name='_CumemTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='31fb80f3'/>
    <class-decl name='_GstSample' is-struct='yes' visibility='default' is-declaration-only='yes' id='d3e5d336'/>
    <class-decl name='_CumemGstFrame' is-struct='yes' visibility='default' is-declaration-only='yes' id='86f4b188'/>
    <function-decl name='cumem_gst_frame_get_type' mangled-name='cumem_gst_frame_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_gst_frame_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_gst_frame_new' mangled-name='cumem_gst_frame_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_gst_frame_new'>
      <parameter type-id='e986ddb3'/>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='99395931'/>
    </function-decl>
    <function-decl name='cumem_gst_frame_get_n_planes' mangled-name='cumem_gst_frame_get_n_planes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_gst_frame_get_n_planes'>
      <parameter type-id='99395931'/>
      <return type-id='f46be515'/>
    </function-decl>
    <function-decl name='cumem_gst_frame_get_plane' mangled-name='cumem_gst_frame_get_plane' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_gst_frame_get_plane'>
      <parameter type-id='99395931'/>
      <parameter type-id='f46be515'/>
      <return type-id='1ec74407'/>
    </function-decl>
    <function-decl name='cumem_gst_frame_get_format' mangled-name='cumem_gst_frame_get_format' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_gst_frame_get_format'>
      <parameter type-id='99395931'/>
      <return type-id='395c32f2'/>
    </function-decl>
    <function-decl name='cumem_gst_frame_is_borrowed' mangled-name='cumem_gst_frame_is_borrowed' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_gst_frame_is_borrowed'>
      <parameter type-id='99395931'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_gst_frame_close' mangled-name='cumem_gst_frame_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_gst_frame_close'>
      <parameter type-id='99395931'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
</abi-corpus>
