<abi-corpus version='2.1' architecture='elf-amd-x86_64' soname='libcumem-1.0.so.0'>
  <elf-function-symbols>
    <elf-symbol name='cumem_access_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_access_guard_free' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_access_guard_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_advice_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_alloc_flags_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_arguments_add_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_arguments_add_double' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_arguments_add_float' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_arguments_add_int32' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_arguments_add_int64' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_arguments_add_memory' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_arguments_add_uint32' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_arguments_add_uint64' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_arguments_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_arguments_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_array_close' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_array_copy_from' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_array_copy_to' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_array_flags_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_array_get_channels' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_array_get_context' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_array_get_depth' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_array_get_dtype' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_array_get_flags' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_array_get_handle' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_array_get_height' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_array_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_array_get_width' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_array_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_array_set' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_batch_add_copy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_batch_add_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_batch_add_load_ranges' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_batch_add_load_ranges_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_batch_add_ranges' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_batch_add_ranges_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_batch_add_store' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_batch_get_direct' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_batch_get_replace' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_batch_get_size' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_batch_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_batch_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_batch_run' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_batch_run_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_batch_run_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_batch_set_direct' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_batch_set_replace' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_buffer_append' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_buffer_append_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_buffer_append_data' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_buffer_clear' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_buffer_close' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_buffer_get_capacity' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_buffer_get_memory' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_buffer_get_pool' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_buffer_get_size' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_buffer_get_stream' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_buffer_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_buffer_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_buffer_reserve' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_buffer_resize' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_buffer_set_stream' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_context_get_default' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_context_get_device' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_context_get_handle' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_context_get_max_threads' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_context_get_memory_info' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_context_get_pool' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_context_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_context_import_fd' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_context_is_emulated' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_context_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_context_new_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_context_new_emulated' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_context_new_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_context_new_wrapped' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_context_pop' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_context_push' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_context_query_kind' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_context_set_max_threads' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_context_synchronize' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_device_features_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_device_get_compute_capability' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_device_get_driver_version' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_device_get_features' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_device_get_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_device_get_ordinal' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_device_get_total_memory' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_device_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_device_get_uuid' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_device_is_emulated' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_device_list' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_device_memory_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_device_memory_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_device_memory_new_for_address' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_device_memory_new_from_file' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_device_memory_new_full' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_dlpack_delete' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_dlpack_flags_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_dtype_from_typestr' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_dtype_get_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_dtype_get_size' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_dtype_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_dtype_get_typestr' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_error_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_error_quark' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_event_create_source' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_event_get_context' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_event_get_elapsed' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_event_get_handle' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_event_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_event_query' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_event_synchronize' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_event_synchronize_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_event_synchronize_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_export_close' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_export_get_address' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_export_get_stream_handle' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_export_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_export_is_read_only' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_export_new_for_cpu' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_export_new_for_cuda' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_export_scope_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_host_memory_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_host_memory_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_host_memory_new_for_address' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_host_memory_new_for_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_host_memory_new_full' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_input_stream_get_memory' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_input_stream_get_stream' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_input_stream_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_input_stream_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_kernel_get_context' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_kernel_get_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_kernel_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_kernel_launch' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_kernel_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_location_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_managed_memory_advise' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_managed_memory_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_managed_memory_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_managed_memory_new_for_address' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_managed_memory_new_full' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_managed_memory_prefetch' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_begin_access' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_close' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_copy_from' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_copy_from_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_copy_from_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_copy_ranges' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_copy_ranges_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_end_access' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_export_fd' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_get_address' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_get_context' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_get_device_address' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_get_kind' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_get_size' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_get_storage' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_is_closed' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_is_exclusive' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_is_read_only' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_kind_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_load_file' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_load_file_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_load_file_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_map' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_map_address' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_map_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_read' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_read_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_read_bytes_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_read_bytes_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_save_file' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_save_file_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_save_file_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_set' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_set_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_set_double' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_set_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_set_float' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_set_int16' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_set_int32' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_set_int64' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_set_int8' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_set_uint16' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_set_uint32' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_set_uint64' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_set_uint8' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_synchronize' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_synchronize_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_synchronize_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_unmap' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_view' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_write' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_write_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_write_bytes_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_memory_write_bytes_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_output_stream_get_buffer' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_output_stream_get_memory' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_output_stream_get_stream' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_output_stream_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_output_stream_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_output_stream_new_for_buffer' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_pinned_memory_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_pinned_memory_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_pinned_memory_new_for_address' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_pinned_memory_new_full' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_pool_alloc' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_pool_get_cached' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_pool_get_context' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_pool_get_export_scope' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_pool_get_kind' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_pool_get_limit' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_pool_get_max_cached' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_pool_get_peak' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_pool_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_pool_get_used' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_pool_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_pool_reset_peak' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_pool_set_export_scope' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_pool_set_limit' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_pool_set_max_cached' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_pool_trim' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_registered_memory_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_registered_memory_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_registered_memory_new_for_address' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_registered_memory_new_for_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_set_interrupt_func' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_stream_call' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_stream_get_context' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_stream_get_handle' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_stream_get_priority' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_stream_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_stream_is_detached' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_stream_join' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_stream_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_stream_new_detached' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_stream_new_full' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_stream_new_wrapped' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_stream_query' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_stream_record' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_stream_synchronize' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_stream_synchronize_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_stream_synchronize_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_stream_wait' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_close' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_copy_from' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_copy_from_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_copy_from_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_get_address' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_get_dlpack_device' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_get_dtype' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_get_memory' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_get_n_elements' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_get_offset' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_get_rank' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_get_shape' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_get_strides' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_get_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_is_contiguous' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_new' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_new_empty' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_new_for_address' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_new_for_cuda_address' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_new_from_dlpack' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_new_from_dlpack_address' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_new_pitched' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_new_strided' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_read_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_read_bytes_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_read_bytes_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_select' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_set' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_slice' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_to_dlpack' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_to_dlpack_address' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_transpose' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_write_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_write_bytes_async' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='cumem_tensor_write_bytes_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='../cumem/base/cumem-error.c' language='LANG_C11'>
    <typedef-decl name='GQuark' type-id='27c12ea0' id='579b8af9'/>
    <typedef-decl name='guint32' type-id='f0981eeb' id='27c12ea0'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eeb'/>
    <function-decl name='cumem_error_quark' mangled-name='cumem_error_quark' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_error_quark'>
      <return type-id='579b8af9'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/base/cumem-interrupt.c' language='LANG_C11'>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <typedef-decl name='CumemInterruptFunc' type-id='1db260e5' id='b278c8a2'/>
    <typedef-decl name='gboolean' type-id='020cdf12' id='b439c6cb'/>
    <typedef-decl name='gint' type-id='95e97e5e' id='020cdf12'/>
    <pointer-type-def type-id='276427e1' size-in-bits='64' id='1db260e5'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='cumem_set_interrupt_func' mangled-name='cumem_set_interrupt_func' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_set_interrupt_func'>
      <parameter type-id='b278c8a2'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-type size-in-bits='64' id='276427e1'>
      <return type-id='b439c6cb'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/common/cumem-dtype.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <enum-decl name='CumemDType' naming-typedef-id='577ad1cf' id='5e9db14b'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='CUMEM_DTYPE_BOOL' value='0'/>
      <enumerator name='CUMEM_DTYPE_INT8' value='1'/>
      <enumerator name='CUMEM_DTYPE_UINT8' value='2'/>
      <enumerator name='CUMEM_DTYPE_INT16' value='3'/>
      <enumerator name='CUMEM_DTYPE_UINT16' value='4'/>
      <enumerator name='CUMEM_DTYPE_INT32' value='5'/>
      <enumerator name='CUMEM_DTYPE_UINT32' value='6'/>
      <enumerator name='CUMEM_DTYPE_INT64' value='7'/>
      <enumerator name='CUMEM_DTYPE_UINT64' value='8'/>
      <enumerator name='CUMEM_DTYPE_FLOAT16' value='9'/>
      <enumerator name='CUMEM_DTYPE_BFLOAT16' value='10'/>
      <enumerator name='CUMEM_DTYPE_FLOAT32' value='11'/>
      <enumerator name='CUMEM_DTYPE_FLOAT64' value='12'/>
      <enumerator name='CUMEM_DTYPE_COMPLEX64' value='13'/>
      <enumerator name='CUMEM_DTYPE_COMPLEX128' value='14'/>
      <enumerator name='CUMEM_DTYPE_FLOAT8_E4M3FN' value='15'/>
      <enumerator name='CUMEM_DTYPE_FLOAT8_E5M2' value='16'/>
      <enumerator name='CUMEM_DTYPE_FLOAT8_E4M3FNUZ' value='17'/>
      <enumerator name='CUMEM_DTYPE_FLOAT8_E5M2FNUZ' value='18'/>
      <enumerator name='CUMEM_DTYPE_FLOAT8_E8M0FNU' value='19'/>
      <enumerator name='CUMEM_DTYPE_FLOAT4_E2M1FN_X2' value='20'/>
    </enum-decl>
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
    <typedef-decl name='CumemDType' type-id='5e9db14b' id='577ad1cf'/>
    <typedef-decl name='GError' type-id='cea522cb' id='cadf50d5'/>
    <typedef-decl name='gchar' type-id='a84c031d' id='7f1f37e9'/>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <pointer-type-def type-id='577ad1cf' size-in-bits='64' id='4099d86c'/>
    <pointer-type-def type-id='cadf50d5' size-in-bits='64' id='10974d2e'/>
    <pointer-type-def type-id='10974d2e' size-in-bits='64' id='222e3d4c'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <pointer-type-def type-id='7f1f37e9' size-in-bits='64' id='05ed1720'/>
    <function-decl name='cumem_dtype_get_size' mangled-name='cumem_dtype_get_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_dtype_get_size'>
      <parameter type-id='577ad1cf'/>
      <return type-id='8e405c40'/>
    </function-decl>
    <function-decl name='cumem_dtype_get_name' mangled-name='cumem_dtype_get_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_dtype_get_name'>
      <parameter type-id='577ad1cf'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='cumem_dtype_get_typestr' mangled-name='cumem_dtype_get_typestr' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_dtype_get_typestr'>
      <parameter type-id='577ad1cf'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='cumem_dtype_from_typestr' mangled-name='cumem_dtype_from_typestr' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_dtype_from_typestr'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='4099d86c'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/context/cumem-context.c' language='LANG_C11'>
    <enum-decl name='CumemMemoryKind' naming-typedef-id='3677f114' id='b492f960'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='CUMEM_MEMORY_KIND_HOST' value='0'/>
      <enumerator name='CUMEM_MEMORY_KIND_PINNED' value='1'/>
      <enumerator name='CUMEM_MEMORY_KIND_REGISTERED' value='2'/>
      <enumerator name='CUMEM_MEMORY_KIND_DEVICE' value='3'/>
      <enumerator name='CUMEM_MEMORY_KIND_MANAGED' value='4'/>
    </enum-decl>
    <class-decl name='_GCancellable' size-in-bits='256' is-struct='yes' visibility='default' id='7fa518f7'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='parent_instance' type-id='8fa4358e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='priv' type-id='2bb9090b' visibility='default'/>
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
    <typedef-decl name='CumemContext' type-id='b35391e2' id='c06a49f0'/>
    <typedef-decl name='CumemDevice' type-id='211db871' id='c99b2047'/>
    <typedef-decl name='CumemMemoryKind' type-id='b492f960' id='3677f114'/>
    <typedef-decl name='CumemPool' type-id='9aaf5b39' id='2a4266ff'/>
    <typedef-decl name='GAsyncReadyCallback' type-id='5eac77b8' id='22b387c5'/>
    <typedef-decl name='GAsyncResult' type-id='cb594c24' id='af82cce2'/>
    <typedef-decl name='GCancellable' type-id='7fa518f7' id='19227389'/>
    <typedef-decl name='GCancellablePrivate' type-id='90abd492' id='0ac046b0'/>
    <typedef-decl name='GData' type-id='d44f6e4b' id='95d49e01'/>
    <typedef-decl name='GObject' type-id='8ea7dd38' id='8fa4358e'/>
    <typedef-decl name='GTypeClass' type-id='33e09c6d' id='e39e3ae3'/>
    <typedef-decl name='GTypeInstance' type-id='561a50e8' id='209cd3c6'/>
    <typedef-decl name='gpointer' type-id='eaa32e2f' id='192c673e'/>
    <typedef-decl name='guint' type-id='f0981eeb' id='f46be515'/>
    <typedef-decl name='guint64' type-id='f0981eec' id='bbb9c8d7'/>
    <pointer-type-def type-id='c06a49f0' size-in-bits='64' id='4ed1bf59'/>
    <pointer-type-def type-id='c99b2047' size-in-bits='64' id='f59bd1de'/>
    <pointer-type-def type-id='2a4266ff' size-in-bits='64' id='1c1362fa'/>
    <pointer-type-def type-id='af82cce2' size-in-bits='64' id='7c08a9eb'/>
    <pointer-type-def type-id='19227389' size-in-bits='64' id='1c91a096'/>
    <pointer-type-def type-id='0ac046b0' size-in-bits='64' id='2bb9090b'/>
    <pointer-type-def type-id='95d49e01' size-in-bits='64' id='eacc6fc4'/>
    <pointer-type-def type-id='8fa4358e' size-in-bits='64' id='99f6c59d'/>
    <pointer-type-def type-id='e39e3ae3' size-in-bits='64' id='73a2e974'/>
    <pointer-type-def type-id='bbb9c8d7' size-in-bits='64' id='efc3240e'/>
    <pointer-type-def type-id='aa709c1e' size-in-bits='64' id='5eac77b8'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <class-decl name='_CumemDevice' is-struct='yes' visibility='default' is-declaration-only='yes' id='211db871'/>
    <class-decl name='_CumemPool' is-struct='yes' visibility='default' is-declaration-only='yes' id='9aaf5b39'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c24'/>
    <class-decl name='_GCancellablePrivate' is-struct='yes' visibility='default' is-declaration-only='yes' id='90abd492'/>
    <class-decl name='_GData' is-struct='yes' visibility='default' is-declaration-only='yes' id='d44f6e4b'/>
    <class-decl name='_CumemContext' is-struct='yes' visibility='default' is-declaration-only='yes' id='b35391e2'/>
    <function-decl name='cumem_context_get_type' mangled-name='cumem_context_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_context_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_context_new' mangled-name='cumem_context_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_context_new'>
      <parameter type-id='f46be515'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='4ed1bf59'/>
    </function-decl>
    <function-decl name='cumem_context_new_async' mangled-name='cumem_context_new_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_context_new_async'>
      <parameter type-id='f46be515'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_context_new_finish' mangled-name='cumem_context_new_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_context_new_finish'>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='4ed1bf59'/>
    </function-decl>
    <function-decl name='cumem_context_new_emulated' mangled-name='cumem_context_new_emulated' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_context_new_emulated'>
      <parameter type-id='bbb9c8d7'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='4ed1bf59'/>
    </function-decl>
    <function-decl name='cumem_context_new_wrapped' mangled-name='cumem_context_new_wrapped' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_context_new_wrapped'>
      <parameter type-id='bbb9c8d7'/>
      <parameter type-id='99f6c59d'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='4ed1bf59'/>
    </function-decl>
    <function-decl name='cumem_context_get_default' mangled-name='cumem_context_get_default' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_context_get_default'>
      <parameter type-id='222e3d4c'/>
      <return type-id='4ed1bf59'/>
    </function-decl>
    <function-decl name='cumem_context_is_emulated' mangled-name='cumem_context_is_emulated' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_context_is_emulated'>
      <parameter type-id='4ed1bf59'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_context_get_device' mangled-name='cumem_context_get_device' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_context_get_device'>
      <parameter type-id='4ed1bf59'/>
      <return type-id='f59bd1de'/>
    </function-decl>
    <function-decl name='cumem_context_get_max_threads' mangled-name='cumem_context_get_max_threads' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_context_get_max_threads'>
      <parameter type-id='4ed1bf59'/>
      <return type-id='f46be515'/>
    </function-decl>
    <function-decl name='cumem_context_set_max_threads' mangled-name='cumem_context_set_max_threads' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_context_set_max_threads'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='f46be515'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_context_get_handle' mangled-name='cumem_context_get_handle' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_context_get_handle'>
      <parameter type-id='4ed1bf59'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
    <function-decl name='cumem_context_get_memory_info' mangled-name='cumem_context_get_memory_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_context_get_memory_info'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='efc3240e'/>
      <parameter type-id='efc3240e'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_context_get_pool' mangled-name='cumem_context_get_pool' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_context_get_pool'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='3677f114'/>
      <return type-id='1c1362fa'/>
    </function-decl>
    <function-decl name='cumem_context_query_kind' mangled-name='cumem_context_query_kind' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_context_query_kind'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='bbb9c8d7'/>
      <return type-id='3677f114'/>
    </function-decl>
    <function-decl name='cumem_context_push' mangled-name='cumem_context_push' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_context_push'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_context_pop' mangled-name='cumem_context_pop' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_context_pop'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_context_synchronize' mangled-name='cumem_context_synchronize' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_context_synchronize'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-type size-in-bits='64' id='aa709c1e'>
      <parameter type-id='99f6c59d'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/context/cumem-device.c' language='LANG_C11'>
    <enum-decl name='CumemDeviceFeatures' naming-typedef-id='d4252fd8' id='2e6f15ec'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='CUMEM_DEVICE_FEATURES_NONE' value='0'/>
      <enumerator name='CUMEM_DEVICE_FEATURES_POOLS' value='1'/>
      <enumerator name='CUMEM_DEVICE_FEATURES_VIRTUAL_MEMORY' value='2'/>
      <enumerator name='CUMEM_DEVICE_FEATURES_SHARING' value='4'/>
      <enumerator name='CUMEM_DEVICE_FEATURES_MANAGED_MEMORY' value='8'/>
      <enumerator name='CUMEM_DEVICE_FEATURES_CONCURRENT_MANAGED_ACCESS' value='16'/>
      <enumerator name='CUMEM_DEVICE_FEATURES_REGISTER' value='32'/>
      <enumerator name='CUMEM_DEVICE_FEATURES_REGISTER_READ_ONLY' value='64'/>
    </enum-decl>
    <typedef-decl name='CumemDeviceFeatures' type-id='2e6f15ec' id='d4252fd8'/>
    <typedef-decl name='GListModel' type-id='f89b7808' id='ae722172'/>
    <pointer-type-def type-id='ae722172' size-in-bits='64' id='da329f9f'/>
    <pointer-type-def type-id='f46be515' size-in-bits='64' id='ef503a90'/>
    <class-decl name='_GListModel' is-struct='yes' visibility='default' is-declaration-only='yes' id='f89b7808'/>
    <function-decl name='cumem_device_get_type' mangled-name='cumem_device_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_device_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_device_list' mangled-name='cumem_device_list' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_device_list'>
      <parameter type-id='222e3d4c'/>
      <return type-id='da329f9f'/>
    </function-decl>
    <function-decl name='cumem_device_get_ordinal' mangled-name='cumem_device_get_ordinal' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_device_get_ordinal'>
      <parameter type-id='f59bd1de'/>
      <return type-id='f46be515'/>
    </function-decl>
    <function-decl name='cumem_device_get_name' mangled-name='cumem_device_get_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_device_get_name'>
      <parameter type-id='f59bd1de'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='cumem_device_get_uuid' mangled-name='cumem_device_get_uuid' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_device_get_uuid'>
      <parameter type-id='f59bd1de'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='cumem_device_get_total_memory' mangled-name='cumem_device_get_total_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_device_get_total_memory'>
      <parameter type-id='f59bd1de'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
    <function-decl name='cumem_device_get_compute_capability' mangled-name='cumem_device_get_compute_capability' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_device_get_compute_capability'>
      <parameter type-id='f59bd1de'/>
      <parameter type-id='ef503a90'/>
      <parameter type-id='ef503a90'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_device_get_features' mangled-name='cumem_device_get_features' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_device_get_features'>
      <parameter type-id='f59bd1de'/>
      <return type-id='d4252fd8'/>
    </function-decl>
    <function-decl name='cumem_device_get_driver_version' mangled-name='cumem_device_get_driver_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_device_get_driver_version'>
      <parameter type-id='f59bd1de'/>
      <return type-id='f46be515'/>
    </function-decl>
    <function-decl name='cumem_device_is_emulated' mangled-name='cumem_device_is_emulated' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_device_is_emulated'>
      <parameter type-id='f59bd1de'/>
      <return type-id='b439c6cb'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/context/cumem-event.c' language='LANG_C11'>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <class-decl name='_GSList' size-in-bits='128' is-struct='yes' visibility='default' id='3014edd8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='data' type-id='192c673e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='next' type-id='f79e7947' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='_GSource' size-in-bits='768' is-struct='yes' visibility='default' id='5b184d16'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='callback_data' type-id='192c673e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='callback_funcs' type-id='7267b72b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='source_funcs' type-id='ecabf253' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='ref_count' type-id='f46be515' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='context' type-id='0b112c74' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='priority' type-id='020cdf12' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='flags' type-id='f46be515' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='source_id' type-id='f46be515' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='poll_fds' type-id='f79e7947' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='prev' type-id='611f5633' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='next' type-id='611f5633' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='name' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='priv' type-id='376464f4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='_GSourceCallbackFuncs' size-in-bits='192' is-struct='yes' visibility='default' id='e6b9b200'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='ref' type-id='b7f9d8e6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='unref' type-id='b7f9d8e6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='get' type-id='1305ef72' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='_GSourceFuncs' size-in-bits='384' is-struct='yes' visibility='default' id='e17949c9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='prepare' type-id='c68cb357' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='check' type-id='2cc01397' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='dispatch' type-id='5d9e2c93' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='finalize' type-id='c0ea205a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='closure_callback' type-id='6999a30a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='closure_marshal' type-id='bec8d9fe' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='CumemEvent' type-id='d9cfc2c9' id='69085483'/>
    <typedef-decl name='GMainContext' type-id='8e0a1abd' id='8ea6d8f7'/>
    <typedef-decl name='GSList' type-id='3014edd8' id='4552b212'/>
    <typedef-decl name='GSource' type-id='5b184d16' id='96932e4c'/>
    <typedef-decl name='GSourceCallbackFuncs' type-id='e6b9b200' id='4bd376b2'/>
    <typedef-decl name='GSourceDummyMarshal' type-id='953b12f8' id='bec8d9fe'/>
    <typedef-decl name='GSourceFunc' type-id='b9b212f5' id='6999a30a'/>
    <typedef-decl name='GSourceFuncs' type-id='e17949c9' id='b5dc577b'/>
    <typedef-decl name='GSourcePrivate' type-id='550ccd15' id='941ea7c7'/>
    <typedef-decl name='gdouble' type-id='a0eb0f08' id='c9f9340c'/>
    <pointer-type-def type-id='69085483' size-in-bits='64' id='f9b75f60'/>
    <pointer-type-def type-id='8ea6d8f7' size-in-bits='64' id='0b112c74'/>
    <pointer-type-def type-id='4552b212' size-in-bits='64' id='f79e7947'/>
    <pointer-type-def type-id='96932e4c' size-in-bits='64' id='611f5633'/>
    <pointer-type-def type-id='4bd376b2' size-in-bits='64' id='7267b72b'/>
    <pointer-type-def type-id='6999a30a' size-in-bits='64' id='0d4eb711'/>
    <pointer-type-def type-id='941ea7c7' size-in-bits='64' id='376464f4'/>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <qualified-type-def type-id='b5dc577b' const='yes' id='d20dc46b'/>
    <pointer-type-def type-id='d20dc46b' size-in-bits='64' id='ecabf253'/>
    <pointer-type-def type-id='020cdf12' size-in-bits='64' id='51abfb37'/>
    <pointer-type-def type-id='192c673e' size-in-bits='64' id='cba5b1bf'/>
    <pointer-type-def type-id='144b838b' size-in-bits='64' id='2cc01397'/>
    <pointer-type-def type-id='9e52d133' size-in-bits='64' id='c68cb357'/>
    <pointer-type-def type-id='c889b027' size-in-bits='64' id='5d9e2c93'/>
    <pointer-type-def type-id='9efbfb11' size-in-bits='64' id='b9b212f5'/>
    <pointer-type-def type-id='ee076206' size-in-bits='64' id='953b12f8'/>
    <pointer-type-def type-id='37e01f08' size-in-bits='64' id='c0ea205a'/>
    <pointer-type-def type-id='c5c76c9c' size-in-bits='64' id='b7f9d8e6'/>
    <pointer-type-def type-id='5d9592e0' size-in-bits='64' id='1305ef72'/>
    <class-decl name='_CumemContext' is-struct='yes' visibility='default' is-declaration-only='yes' id='b35391e3'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c25'/>
    <class-decl name='_GMainContext' is-struct='yes' visibility='default' is-declaration-only='yes' id='8e0a1abd'/>
    <class-decl name='_GSourcePrivate' is-struct='yes' visibility='default' is-declaration-only='yes' id='550ccd15'/>
    <class-decl name='_CumemEvent' is-struct='yes' visibility='default' is-declaration-only='yes' id='d9cfc2c9'/>
    <function-decl name='cumem_event_get_type' mangled-name='cumem_event_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_event_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_event_get_context' mangled-name='cumem_event_get_context' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_event_get_context'>
      <parameter type-id='f9b75f60'/>
      <return type-id='4ed1bf59'/>
    </function-decl>
    <function-decl name='cumem_event_get_handle' mangled-name='cumem_event_get_handle' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_event_get_handle'>
      <parameter type-id='f9b75f60'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
    <function-decl name='cumem_event_query' mangled-name='cumem_event_query' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_event_query'>
      <parameter type-id='f9b75f60'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_event_synchronize' mangled-name='cumem_event_synchronize' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_event_synchronize'>
      <parameter type-id='f9b75f60'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_event_synchronize_async' mangled-name='cumem_event_synchronize_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_event_synchronize_async'>
      <parameter type-id='f9b75f60'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_event_synchronize_finish' mangled-name='cumem_event_synchronize_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_event_synchronize_finish'>
      <parameter type-id='f9b75f60'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_event_get_elapsed' mangled-name='cumem_event_get_elapsed' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_event_get_elapsed'>
      <parameter type-id='f9b75f60'/>
      <parameter type-id='f9b75f60'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='c9f9340c'/>
    </function-decl>
    <function-decl name='cumem_event_create_source' mangled-name='cumem_event_create_source' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_event_create_source'>
      <parameter type-id='f9b75f60'/>
      <return type-id='611f5633'/>
    </function-decl>
    <function-type size-in-bits='64' id='144b838b'>
      <parameter type-id='611f5633'/>
      <return type-id='b439c6cb'/>
    </function-type>
    <function-type size-in-bits='64' id='9e52d133'>
      <parameter type-id='611f5633'/>
      <parameter type-id='51abfb37'/>
      <return type-id='b439c6cb'/>
    </function-type>
    <function-type size-in-bits='64' id='c889b027'>
      <parameter type-id='611f5633'/>
      <parameter type-id='6999a30a'/>
      <parameter type-id='192c673e'/>
      <return type-id='b439c6cb'/>
    </function-type>
    <function-type size-in-bits='64' id='9efbfb11'>
      <parameter type-id='192c673e'/>
      <return type-id='b439c6cb'/>
    </function-type>
    <function-type size-in-bits='64' id='ee076206'>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='37e01f08'>
      <parameter type-id='611f5633'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='c5c76c9c'>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='5d9592e0'>
      <parameter type-id='192c673e'/>
      <parameter type-id='611f5633'/>
      <parameter type-id='0d4eb711'/>
      <parameter type-id='cba5b1bf'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/context/cumem-pool.c' language='LANG_C11'>
    <enum-decl name='CumemExportScope' naming-typedef-id='de03cfbd' id='de557829'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='CUMEM_EXPORT_SCOPE_CONTEXT' value='0'/>
      <enumerator name='CUMEM_EXPORT_SCOPE_STREAMS' value='1'/>
    </enum-decl>
    <typedef-decl name='CumemExportScope' type-id='de557829' id='de03cfbd'/>
    <class-decl name='_CumemContext' is-struct='yes' visibility='default' is-declaration-only='yes' id='b35391e4'/>
    <function-decl name='cumem_pool_get_type' mangled-name='cumem_pool_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_pool_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_pool_new' mangled-name='cumem_pool_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_pool_new'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='3677f114'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1c1362fa'/>
    </function-decl>
    <function-decl name='cumem_pool_trim' mangled-name='cumem_pool_trim' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_pool_trim'>
      <parameter type-id='1c1362fa'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_pool_reset_peak' mangled-name='cumem_pool_reset_peak' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_pool_reset_peak'>
      <parameter type-id='1c1362fa'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_pool_get_context' mangled-name='cumem_pool_get_context' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_pool_get_context'>
      <parameter type-id='1c1362fa'/>
      <return type-id='4ed1bf59'/>
    </function-decl>
    <function-decl name='cumem_pool_get_kind' mangled-name='cumem_pool_get_kind' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_pool_get_kind'>
      <parameter type-id='1c1362fa'/>
      <return type-id='3677f114'/>
    </function-decl>
    <function-decl name='cumem_pool_set_limit' mangled-name='cumem_pool_set_limit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_pool_set_limit'>
      <parameter type-id='1c1362fa'/>
      <parameter type-id='bbb9c8d7'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_pool_set_max_cached' mangled-name='cumem_pool_set_max_cached' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_pool_set_max_cached'>
      <parameter type-id='1c1362fa'/>
      <parameter type-id='bbb9c8d7'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_pool_set_export_scope' mangled-name='cumem_pool_set_export_scope' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_pool_set_export_scope'>
      <parameter type-id='1c1362fa'/>
      <parameter type-id='de03cfbd'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_pool_get_export_scope' mangled-name='cumem_pool_get_export_scope' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_pool_get_export_scope'>
      <parameter type-id='1c1362fa'/>
      <return type-id='de03cfbd'/>
    </function-decl>
    <function-decl name='cumem_pool_get_limit' mangled-name='cumem_pool_get_limit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_pool_get_limit'>
      <parameter type-id='1c1362fa'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
    <function-decl name='cumem_pool_get_max_cached' mangled-name='cumem_pool_get_max_cached' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_pool_get_max_cached'>
      <parameter type-id='1c1362fa'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
    <function-decl name='cumem_pool_get_used' mangled-name='cumem_pool_get_used' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_pool_get_used'>
      <parameter type-id='1c1362fa'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
    <function-decl name='cumem_pool_get_cached' mangled-name='cumem_pool_get_cached' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_pool_get_cached'>
      <parameter type-id='1c1362fa'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
    <function-decl name='cumem_pool_get_peak' mangled-name='cumem_pool_get_peak' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_pool_get_peak'>
      <parameter type-id='1c1362fa'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/context/cumem-stream.c' language='LANG_C11'>
    <typedef-decl name='CumemStream' type-id='7e7b2c33' id='670156d1'/>
    <typedef-decl name='CumemStreamFunc' type-id='b7f9d8e6' id='e416692b'/>
    <typedef-decl name='GDestroyNotify' type-id='b7f9d8e6' id='8520c980'/>
    <pointer-type-def type-id='670156d1' size-in-bits='64' id='726093fc'/>
    <class-decl name='_CumemContext' is-struct='yes' visibility='default' is-declaration-only='yes' id='b35391e5'/>
    <class-decl name='_CumemEvent' is-struct='yes' visibility='default' is-declaration-only='yes' id='d9cfc2ca'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c26'/>
    <class-decl name='_CumemStream' is-struct='yes' visibility='default' is-declaration-only='yes' id='7e7b2c33'/>
    <function-decl name='cumem_stream_get_type' mangled-name='cumem_stream_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_stream_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_stream_new' mangled-name='cumem_stream_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_stream_new'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='726093fc'/>
    </function-decl>
    <function-decl name='cumem_stream_new_full' mangled-name='cumem_stream_new_full' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_stream_new_full'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='020cdf12'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='726093fc'/>
    </function-decl>
    <function-decl name='cumem_stream_new_detached' mangled-name='cumem_stream_new_detached' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_stream_new_detached'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='726093fc'/>
    </function-decl>
    <function-decl name='cumem_stream_new_wrapped' mangled-name='cumem_stream_new_wrapped' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_stream_new_wrapped'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='bbb9c8d7'/>
      <parameter type-id='99f6c59d'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='726093fc'/>
    </function-decl>
    <function-decl name='cumem_stream_get_context' mangled-name='cumem_stream_get_context' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_stream_get_context'>
      <parameter type-id='726093fc'/>
      <return type-id='4ed1bf59'/>
    </function-decl>
    <function-decl name='cumem_stream_get_handle' mangled-name='cumem_stream_get_handle' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_stream_get_handle'>
      <parameter type-id='726093fc'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
    <function-decl name='cumem_stream_is_detached' mangled-name='cumem_stream_is_detached' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_stream_is_detached'>
      <parameter type-id='726093fc'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_stream_join' mangled-name='cumem_stream_join' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_stream_join'>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_stream_get_priority' mangled-name='cumem_stream_get_priority' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_stream_get_priority'>
      <parameter type-id='726093fc'/>
      <return type-id='020cdf12'/>
    </function-decl>
    <function-decl name='cumem_stream_query' mangled-name='cumem_stream_query' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_stream_query'>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_stream_synchronize' mangled-name='cumem_stream_synchronize' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_stream_synchronize'>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_stream_synchronize_async' mangled-name='cumem_stream_synchronize_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_stream_synchronize_async'>
      <parameter type-id='726093fc'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_stream_synchronize_finish' mangled-name='cumem_stream_synchronize_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_stream_synchronize_finish'>
      <parameter type-id='726093fc'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_stream_record' mangled-name='cumem_stream_record' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_stream_record'>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='f9b75f60'/>
    </function-decl>
    <function-decl name='cumem_stream_wait' mangled-name='cumem_stream_wait' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_stream_wait'>
      <parameter type-id='726093fc'/>
      <parameter type-id='f9b75f60'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_stream_call' mangled-name='cumem_stream_call' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_stream_call'>
      <parameter type-id='726093fc'/>
      <parameter type-id='e416692b'/>
      <parameter type-id='192c673e'/>
      <parameter type-id='8520c980'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/interop/cumem-dlpack.c' language='LANG_C11'>
    <enum-decl name='CumemDlpackFlags' naming-typedef-id='99bd9eaf' id='537f828b'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='CUMEM_DLPACK_FLAGS_NONE' value='0'/>
      <enumerator name='CUMEM_DLPACK_FLAGS_LEGACY' value='1'/>
      <enumerator name='CUMEM_DLPACK_FLAGS_COPY' value='2'/>
      <enumerator name='CUMEM_DLPACK_FLAGS_NO_COPY' value='4'/>
    </enum-decl>
    <typedef-decl name='CumemDlpackFlags' type-id='537f828b' id='99bd9eaf'/>
    <class-decl name='_CumemContext' is-struct='yes' visibility='default' is-declaration-only='yes' id='b35391e6'/>
    <class-decl name='_CumemStream' is-struct='yes' visibility='default' is-declaration-only='yes' id='7e7b2c34'/>
    <function-decl name='cumem_tensor_get_dlpack_device' mangled-name='cumem_tensor_get_dlpack_device' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_get_dlpack_device'>
      <parameter type-id='1ec74407'/>
      <parameter type-id='51abfb37'/>
      <parameter type-id='51abfb37'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_tensor_to_dlpack' mangled-name='cumem_tensor_to_dlpack' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_to_dlpack'>
      <parameter type-id='1ec74407'/>
      <parameter type-id='99bd9eaf'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='192c673e'/>
    </function-decl>
    <function-decl name='cumem_tensor_to_dlpack_address' mangled-name='cumem_tensor_to_dlpack_address' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_to_dlpack_address'>
      <parameter type-id='1ec74407'/>
      <parameter type-id='99bd9eaf'/>
      <parameter type-id='020cdf12'/>
      <parameter type-id='020cdf12'/>
      <parameter type-id='fbe68e48'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
    <function-decl name='cumem_dlpack_delete' mangled-name='cumem_dlpack_delete' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_dlpack_delete'>
      <parameter type-id='bbb9c8d7'/>
      <parameter type-id='99bd9eaf'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_tensor_new_from_dlpack' mangled-name='cumem_tensor_new_from_dlpack' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_new_from_dlpack'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='192c673e'/>
      <parameter type-id='99bd9eaf'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1ec74407'/>
    </function-decl>
    <function-decl name='cumem_tensor_new_from_dlpack_address' mangled-name='cumem_tensor_new_from_dlpack_address' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_new_from_dlpack_address'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='bbb9c8d7'/>
      <parameter type-id='99bd9eaf'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1ec74407'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/interop/cumem-export.c' language='LANG_C11'>
    <typedef-decl name='CumemExport' type-id='dae60231' id='f9cd793f'/>
    <pointer-type-def type-id='f9cd793f' size-in-bits='64' id='599f2e2a'/>
    <class-decl name='_CumemStream' is-struct='yes' visibility='default' is-declaration-only='yes' id='7e7b2c35'/>
    <class-decl name='_CumemExport' is-struct='yes' visibility='default' is-declaration-only='yes' id='dae60231'/>
    <function-decl name='cumem_export_get_type' mangled-name='cumem_export_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_export_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_export_new_for_cpu' mangled-name='cumem_export_new_for_cpu' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_export_new_for_cpu'>
      <parameter type-id='1ec74407'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='599f2e2a'/>
    </function-decl>
    <function-decl name='cumem_export_new_for_cuda' mangled-name='cumem_export_new_for_cuda' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_export_new_for_cuda'>
      <parameter type-id='1ec74407'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='599f2e2a'/>
    </function-decl>
    <function-decl name='cumem_export_get_address' mangled-name='cumem_export_get_address' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_export_get_address'>
      <parameter type-id='599f2e2a'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
    <function-decl name='cumem_export_get_stream_handle' mangled-name='cumem_export_get_stream_handle' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_export_get_stream_handle'>
      <parameter type-id='599f2e2a'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
    <function-decl name='cumem_export_is_read_only' mangled-name='cumem_export_is_read_only' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_export_is_read_only'>
      <parameter type-id='599f2e2a'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_export_close' mangled-name='cumem_export_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_export_close'>
      <parameter type-id='599f2e2a'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/interop/cumem-sharing.c' language='LANG_C11'>
    <typedef-decl name='GVariant' type-id='67e60dd4' id='9f673142'/>
    <pointer-type-def type-id='9f673142' size-in-bits='64' id='0ed6a5e7'/>
    <pointer-type-def type-id='0ed6a5e7' size-in-bits='64' id='28e701b7'/>
    <class-decl name='_CumemContext' is-struct='yes' visibility='default' is-declaration-only='yes' id='b35391e7'/>
    <class-decl name='_CumemMemory' is-struct='yes' visibility='default' is-declaration-only='yes' id='b58e28b4'/>
    <class-decl name='_GVariant' is-struct='yes' visibility='default' is-declaration-only='yes' id='67e60dd4'/>
    <function-decl name='cumem_memory_export_fd' mangled-name='cumem_memory_export_fd' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_export_fd'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='28e701b7'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='020cdf12'/>
    </function-decl>
    <function-decl name='cumem_context_import_fd' mangled-name='cumem_context_import_fd' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_context_import_fd'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='020cdf12'/>
      <parameter type-id='0ed6a5e7'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='126f82e9'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/interop/cumem-tensor-import.c' language='LANG_C11'>
    <class-decl name='_CumemContext' is-struct='yes' visibility='default' is-declaration-only='yes' id='b35391e8'/>
    <class-decl name='_CumemStream' is-struct='yes' visibility='default' is-declaration-only='yes' id='7e7b2c36'/>
    <function-decl name='cumem_tensor_new_for_address' mangled-name='cumem_tensor_new_for_address' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_new_for_address'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='bbb9c8d7'/>
      <parameter type-id='577ad1cf'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='693147b7'/>
      <parameter type-id='99f6c59d'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1ec74407'/>
    </function-decl>
    <function-decl name='cumem_tensor_new_for_cuda_address' mangled-name='cumem_tensor_new_for_cuda_address' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_new_for_cuda_address'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='bbb9c8d7'/>
      <parameter type-id='577ad1cf'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='693147b7'/>
      <parameter type-id='99f6c59d'/>
      <parameter type-id='bbb9c8d7'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1ec74407'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/io/cumem-batch-add.c' language='LANG_C11'>
    <typedef-decl name='CumemBatch' type-id='626a56ed' id='bad0716f'/>
    <pointer-type-def type-id='bad0716f' size-in-bits='64' id='dcb26d20'/>
    <class-decl name='_CumemMemory' is-struct='yes' visibility='default' is-declaration-only='yes' id='b58e28b5'/>
    <class-decl name='_GBytes' is-struct='yes' visibility='default' is-declaration-only='yes' id='4f4bc7d6'/>
    <class-decl name='_GFile' is-struct='yes' visibility='default' is-declaration-only='yes' id='737b391d'/>
    <function-decl name='cumem_batch_add_copy' mangled-name='cumem_batch_add_copy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_batch_add_copy'>
      <parameter type-id='dcb26d20'/>
      <parameter type-id='126f82e9'/>
      <parameter type-id='126f82e9'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_batch_add_ranges' mangled-name='cumem_batch_add_ranges' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_batch_add_ranges'>
      <parameter type-id='dcb26d20'/>
      <parameter type-id='126f82e9'/>
      <parameter type-id='126f82e9'/>
      <parameter type-id='7faf5844'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_batch_add_ranges_bytes' mangled-name='cumem_batch_add_ranges_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_batch_add_ranges_bytes'>
      <parameter type-id='dcb26d20'/>
      <parameter type-id='126f82e9'/>
      <parameter type-id='126f82e9'/>
      <parameter type-id='071db145'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_batch_add_load' mangled-name='cumem_batch_add_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_batch_add_load'>
      <parameter type-id='dcb26d20'/>
      <parameter type-id='126f82e9'/>
      <parameter type-id='28b754be'/>
      <parameter type-id='329f8ece'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_batch_add_load_ranges' mangled-name='cumem_batch_add_load_ranges' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_batch_add_load_ranges'>
      <parameter type-id='dcb26d20'/>
      <parameter type-id='126f82e9'/>
      <parameter type-id='28b754be'/>
      <parameter type-id='7faf5844'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_batch_add_load_ranges_bytes' mangled-name='cumem_batch_add_load_ranges_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_batch_add_load_ranges_bytes'>
      <parameter type-id='dcb26d20'/>
      <parameter type-id='126f82e9'/>
      <parameter type-id='28b754be'/>
      <parameter type-id='071db145'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_batch_add_store' mangled-name='cumem_batch_add_store' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_batch_add_store'>
      <parameter type-id='dcb26d20'/>
      <parameter type-id='28b754be'/>
      <parameter type-id='329f8ece'/>
      <parameter type-id='126f82e9'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <class-decl name='_CumemBatch' is-struct='yes' visibility='default' is-declaration-only='yes' id='626a56ed'/>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/io/cumem-batch-run.c' language='LANG_C11'>
    <class-decl name='_CumemStream' is-struct='yes' visibility='default' is-declaration-only='yes' id='7e7b2c37'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c27'/>
    <function-decl name='cumem_batch_run' mangled-name='cumem_batch_run' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_batch_run'>
      <parameter type-id='dcb26d20'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='706b9653'/>
      <parameter type-id='192c673e'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_batch_run_async' mangled-name='cumem_batch_run_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_batch_run_async'>
      <parameter type-id='dcb26d20'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='706b9653'/>
      <parameter type-id='192c673e'/>
      <parameter type-id='8520c980'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_batch_run_finish' mangled-name='cumem_batch_run_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_batch_run_finish'>
      <parameter type-id='dcb26d20'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-type size-in-bits='64' id='a56ec89a'>
      <parameter type-id='329f8ece'/>
      <parameter type-id='329f8ece'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/io/cumem-batch.c' language='LANG_C11'>
    <function-decl name='cumem_batch_get_type' mangled-name='cumem_batch_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_batch_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_batch_new' mangled-name='cumem_batch_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_batch_new'>
      <return type-id='dcb26d20'/>
    </function-decl>
    <function-decl name='cumem_batch_get_direct' mangled-name='cumem_batch_get_direct' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_batch_get_direct'>
      <parameter type-id='dcb26d20'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_batch_set_direct' mangled-name='cumem_batch_set_direct' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_batch_set_direct'>
      <parameter type-id='dcb26d20'/>
      <parameter type-id='b439c6cb'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_batch_get_replace' mangled-name='cumem_batch_get_replace' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_batch_get_replace'>
      <parameter type-id='dcb26d20'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_batch_set_replace' mangled-name='cumem_batch_set_replace' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_batch_set_replace'>
      <parameter type-id='dcb26d20'/>
      <parameter type-id='b439c6cb'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_batch_get_size' mangled-name='cumem_batch_get_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_batch_get_size'>
      <parameter type-id='dcb26d20'/>
      <return type-id='8e405c40'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/io/cumem-buffer.c' language='LANG_C11'>
    <typedef-decl name='CumemBuffer' type-id='533ac411' id='53377fff'/>
    <pointer-type-def type-id='53377fff' size-in-bits='64' id='91870626'/>
    <class-decl name='_CumemMemory' is-struct='yes' visibility='default' is-declaration-only='yes' id='b58e28b6'/>
    <class-decl name='_CumemPool' is-struct='yes' visibility='default' is-declaration-only='yes' id='9aaf5b3a'/>
    <class-decl name='_CumemStream' is-struct='yes' visibility='default' is-declaration-only='yes' id='7e7b2c38'/>
    <class-decl name='_GBytes' is-struct='yes' visibility='default' is-declaration-only='yes' id='4f4bc7d7'/>
    <class-decl name='_CumemBuffer' is-struct='yes' visibility='default' is-declaration-only='yes' id='533ac411'/>
    <function-decl name='cumem_buffer_get_type' mangled-name='cumem_buffer_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_buffer_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_buffer_new' mangled-name='cumem_buffer_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_buffer_new'>
      <parameter type-id='1c1362fa'/>
      <parameter type-id='726093fc'/>
      <return type-id='91870626'/>
    </function-decl>
    <function-decl name='cumem_buffer_get_pool' mangled-name='cumem_buffer_get_pool' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_buffer_get_pool'>
      <parameter type-id='91870626'/>
      <return type-id='1c1362fa'/>
    </function-decl>
    <function-decl name='cumem_buffer_get_stream' mangled-name='cumem_buffer_get_stream' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_buffer_get_stream'>
      <parameter type-id='91870626'/>
      <return type-id='726093fc'/>
    </function-decl>
    <function-decl name='cumem_buffer_set_stream' mangled-name='cumem_buffer_set_stream' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_buffer_set_stream'>
      <parameter type-id='91870626'/>
      <parameter type-id='726093fc'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_buffer_get_size' mangled-name='cumem_buffer_get_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_buffer_get_size'>
      <parameter type-id='91870626'/>
      <return type-id='8e405c40'/>
    </function-decl>
    <function-decl name='cumem_buffer_get_capacity' mangled-name='cumem_buffer_get_capacity' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_buffer_get_capacity'>
      <parameter type-id='91870626'/>
      <return type-id='8e405c40'/>
    </function-decl>
    <function-decl name='cumem_buffer_get_memory' mangled-name='cumem_buffer_get_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_buffer_get_memory'>
      <parameter type-id='91870626'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='126f82e9'/>
    </function-decl>
    <function-decl name='cumem_buffer_reserve' mangled-name='cumem_buffer_reserve' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_buffer_reserve'>
      <parameter type-id='91870626'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_buffer_resize' mangled-name='cumem_buffer_resize' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_buffer_resize'>
      <parameter type-id='91870626'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_buffer_append' mangled-name='cumem_buffer_append' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_buffer_append'>
      <parameter type-id='91870626'/>
      <parameter type-id='126f82e9'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_buffer_append_data' mangled-name='cumem_buffer_append_data' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_buffer_append_data'>
      <parameter type-id='91870626'/>
      <parameter type-id='f9194281'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_buffer_append_bytes' mangled-name='cumem_buffer_append_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_buffer_append_bytes'>
      <parameter type-id='91870626'/>
      <parameter type-id='071db145'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_buffer_clear' mangled-name='cumem_buffer_clear' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_buffer_clear'>
      <parameter type-id='91870626'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_buffer_close' mangled-name='cumem_buffer_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_buffer_close'>
      <parameter type-id='91870626'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/io/cumem-input-stream.c' language='LANG_C11'>
    <class-decl name='_GInputStream' size-in-bits='256' is-struct='yes' visibility='default' id='b220a379'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='parent_instance' type-id='8fa4358e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='priv' type-id='a1bb7451' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='CumemInputStream' type-id='f5fe15d1' id='582409ef'/>
    <typedef-decl name='GInputStream' type-id='b220a379' id='03dfb917'/>
    <typedef-decl name='GInputStreamPrivate' type-id='a67251c0' id='7af77872'/>
    <pointer-type-def type-id='582409ef' size-in-bits='64' id='3a1e2130'/>
    <pointer-type-def type-id='03dfb917' size-in-bits='64' id='ec5998f8'/>
    <pointer-type-def type-id='7af77872' size-in-bits='64' id='a1bb7451'/>
    <class-decl name='_CumemMemory' is-struct='yes' visibility='default' is-declaration-only='yes' id='b58e28b7'/>
    <class-decl name='_CumemStream' is-struct='yes' visibility='default' is-declaration-only='yes' id='7e7b2c39'/>
    <class-decl name='_GInputStreamPrivate' is-struct='yes' visibility='default' is-declaration-only='yes' id='a67251c0'/>
    <class-decl name='_CumemInputStream' is-struct='yes' visibility='default' is-declaration-only='yes' id='f5fe15d1'/>
    <function-decl name='cumem_input_stream_get_type' mangled-name='cumem_input_stream_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_input_stream_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_input_stream_new' mangled-name='cumem_input_stream_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_input_stream_new'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='726093fc'/>
      <return type-id='ec5998f8'/>
    </function-decl>
    <function-decl name='cumem_input_stream_get_memory' mangled-name='cumem_input_stream_get_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_input_stream_get_memory'>
      <parameter type-id='3a1e2130'/>
      <return type-id='126f82e9'/>
    </function-decl>
    <function-decl name='cumem_input_stream_get_stream' mangled-name='cumem_input_stream_get_stream' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_input_stream_get_stream'>
      <parameter type-id='3a1e2130'/>
      <return type-id='726093fc'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/io/cumem-output-stream.c' language='LANG_C11'>
    <class-decl name='_GOutputStream' size-in-bits='256' is-struct='yes' visibility='default' id='ae11593e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='parent_instance' type-id='8fa4358e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='priv' type-id='fdad9400' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='CumemOutputStream' type-id='fa8c9096' id='284400e0'/>
    <typedef-decl name='GOutputStream' type-id='ae11593e' id='785f6428'/>
    <typedef-decl name='GOutputStreamPrivate' type-id='ef92171d' id='99cc9453'/>
    <pointer-type-def type-id='284400e0' size-in-bits='64' id='2c811097'/>
    <pointer-type-def type-id='785f6428' size-in-bits='64' id='80eefb5f'/>
    <pointer-type-def type-id='99cc9453' size-in-bits='64' id='fdad9400'/>
    <class-decl name='_CumemBuffer' is-struct='yes' visibility='default' is-declaration-only='yes' id='533ac412'/>
    <class-decl name='_CumemMemory' is-struct='yes' visibility='default' is-declaration-only='yes' id='b58e28b8'/>
    <class-decl name='_CumemStream' is-struct='yes' visibility='default' is-declaration-only='yes' id='7e7b2c3a'/>
    <class-decl name='_GOutputStreamPrivate' is-struct='yes' visibility='default' is-declaration-only='yes' id='ef92171d'/>
    <class-decl name='_CumemOutputStream' is-struct='yes' visibility='default' is-declaration-only='yes' id='fa8c9096'/>
    <function-decl name='cumem_output_stream_get_type' mangled-name='cumem_output_stream_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_output_stream_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_output_stream_new' mangled-name='cumem_output_stream_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_output_stream_new'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='726093fc'/>
      <return type-id='80eefb5f'/>
    </function-decl>
    <function-decl name='cumem_output_stream_new_for_buffer' mangled-name='cumem_output_stream_new_for_buffer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_output_stream_new_for_buffer'>
      <parameter type-id='91870626'/>
      <return type-id='80eefb5f'/>
    </function-decl>
    <function-decl name='cumem_output_stream_get_memory' mangled-name='cumem_output_stream_get_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_output_stream_get_memory'>
      <parameter type-id='2c811097'/>
      <return type-id='126f82e9'/>
    </function-decl>
    <function-decl name='cumem_output_stream_get_stream' mangled-name='cumem_output_stream_get_stream' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_output_stream_get_stream'>
      <parameter type-id='2c811097'/>
      <return type-id='726093fc'/>
    </function-decl>
    <function-decl name='cumem_output_stream_get_buffer' mangled-name='cumem_output_stream_get_buffer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_output_stream_get_buffer'>
      <parameter type-id='2c811097'/>
      <return type-id='91870626'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/kernel/cumem-arguments.c' language='LANG_C11'>
    <typedef-decl name='CumemArguments' type-id='41f58011' id='3ca0d1eb'/>
    <pointer-type-def type-id='3ca0d1eb' size-in-bits='64' id='ed13dabc'/>
    <class-decl name='_CumemMemory' is-struct='yes' visibility='default' is-declaration-only='yes' id='b58e28b9'/>
    <class-decl name='_GBytes' is-struct='yes' visibility='default' is-declaration-only='yes' id='4f4bc7d8'/>
    <class-decl name='_CumemArguments' is-struct='yes' visibility='default' is-declaration-only='yes' id='41f58011'/>
    <function-decl name='cumem_arguments_get_type' mangled-name='cumem_arguments_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_arguments_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_arguments_new' mangled-name='cumem_arguments_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_arguments_new'>
      <return type-id='ed13dabc'/>
    </function-decl>
    <function-decl name='cumem_arguments_add_memory' mangled-name='cumem_arguments_add_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_arguments_add_memory'>
      <parameter type-id='ed13dabc'/>
      <parameter type-id='126f82e9'/>
      <parameter type-id='693147b7'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_arguments_add_bytes' mangled-name='cumem_arguments_add_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_arguments_add_bytes'>
      <parameter type-id='ed13dabc'/>
      <parameter type-id='071db145'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_arguments_add_int32' mangled-name='cumem_arguments_add_int32' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_arguments_add_int32'>
      <parameter type-id='ed13dabc'/>
      <parameter type-id='6bdeefd3'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_arguments_add_uint32' mangled-name='cumem_arguments_add_uint32' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_arguments_add_uint32'>
      <parameter type-id='ed13dabc'/>
      <parameter type-id='27c12ea0'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_arguments_add_int64' mangled-name='cumem_arguments_add_int64' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_arguments_add_int64'>
      <parameter type-id='ed13dabc'/>
      <parameter type-id='fbe68e48'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_arguments_add_uint64' mangled-name='cumem_arguments_add_uint64' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_arguments_add_uint64'>
      <parameter type-id='ed13dabc'/>
      <parameter type-id='bbb9c8d7'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_arguments_add_float' mangled-name='cumem_arguments_add_float' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_arguments_add_float'>
      <parameter type-id='ed13dabc'/>
      <parameter type-id='75c8aa89'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_arguments_add_double' mangled-name='cumem_arguments_add_double' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_arguments_add_double'>
      <parameter type-id='ed13dabc'/>
      <parameter type-id='c9f9340c'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/kernel/cumem-kernel.c' language='LANG_C11'>
    <typedef-decl name='CumemKernel' type-id='ed7db632' id='410fab1c'/>
    <pointer-type-def type-id='410fab1c' size-in-bits='64' id='09a7c2c7'/>
    <qualified-type-def type-id='f46be515' const='yes' id='8232ad85'/>
    <pointer-type-def type-id='8232ad85' size-in-bits='64' id='a4c76a7d'/>
    <class-decl name='_CumemContext' is-struct='yes' visibility='default' is-declaration-only='yes' id='b35391e9'/>
    <class-decl name='_CumemStream' is-struct='yes' visibility='default' is-declaration-only='yes' id='7e7b2c3b'/>
    <class-decl name='_GBytes' is-struct='yes' visibility='default' is-declaration-only='yes' id='4f4bc7d9'/>
    <class-decl name='_CumemKernel' is-struct='yes' visibility='default' is-declaration-only='yes' id='ed7db632'/>
    <function-decl name='cumem_kernel_get_type' mangled-name='cumem_kernel_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_kernel_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_kernel_new' mangled-name='cumem_kernel_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_kernel_new'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='071db145'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='09a7c2c7'/>
    </function-decl>
    <function-decl name='cumem_kernel_get_context' mangled-name='cumem_kernel_get_context' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_kernel_get_context'>
      <parameter type-id='09a7c2c7'/>
      <return type-id='4ed1bf59'/>
    </function-decl>
    <function-decl name='cumem_kernel_get_name' mangled-name='cumem_kernel_get_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_kernel_get_name'>
      <parameter type-id='09a7c2c7'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='cumem_kernel_launch' mangled-name='cumem_kernel_launch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_kernel_launch'>
      <parameter type-id='09a7c2c7'/>
      <parameter type-id='a4c76a7d'/>
      <parameter type-id='a4c76a7d'/>
      <parameter type-id='f46be515'/>
      <parameter type-id='ed13dabc'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/memory/cumem-device-memory.c' language='LANG_C11'>
    <enum-decl name='CumemAccess' naming-typedef-id='693147b7' id='8b44c74b'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='CUMEM_ACCESS_READ' value='1'/>
      <enumerator name='CUMEM_ACCESS_WRITE' value='2'/>
      <enumerator name='CUMEM_ACCESS_READ_WRITE' value='3'/>
    </enum-decl>
    <enum-decl name='CumemAllocFlags' naming-typedef-id='4f6db5e5' id='7e0bcf51'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='CUMEM_ALLOC_FLAGS_NONE' value='0'/>
      <enumerator name='CUMEM_ALLOC_FLAGS_ZEROED' value='1'/>
      <enumerator name='CUMEM_ALLOC_FLAGS_DEDICATED' value='2'/>
      <enumerator name='CUMEM_ALLOC_FLAGS_SHAREABLE' value='4'/>
    </enum-decl>
    <typedef-decl name='CumemAccess' type-id='8b44c74b' id='693147b7'/>
    <typedef-decl name='CumemAllocFlags' type-id='7e0bcf51' id='4f6db5e5'/>
    <typedef-decl name='CumemDeviceMemory' type-id='d1c343ea' id='bb141f00'/>
    <pointer-type-def type-id='bb141f00' size-in-bits='64' id='b2215ecb'/>
    <class-decl name='_CumemContext' is-struct='yes' visibility='default' is-declaration-only='yes' id='b35391ea'/>
    <class-decl name='_CumemDeviceMemory' is-struct='yes' visibility='default' is-declaration-only='yes' id='d1c343ea'/>
    <function-decl name='cumem_device_memory_get_type' mangled-name='cumem_device_memory_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_device_memory_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_device_memory_new' mangled-name='cumem_device_memory_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_device_memory_new'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b2215ecb'/>
    </function-decl>
    <function-decl name='cumem_device_memory_new_full' mangled-name='cumem_device_memory_new_full' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_device_memory_new_full'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='4f6db5e5'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b2215ecb'/>
    </function-decl>
    <function-decl name='cumem_device_memory_new_for_address' mangled-name='cumem_device_memory_new_for_address' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_device_memory_new_for_address'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='bbb9c8d7'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='693147b7'/>
      <parameter type-id='99f6c59d'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b2215ecb'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/memory/cumem-host-memory.c' language='LANG_C11'>
    <typedef-decl name='CumemHostMemory' type-id='f0d45e2e' id='961c269c'/>
    <typedef-decl name='GBytes' type-id='4f4bc7da' id='ab9435a8'/>
    <pointer-type-def type-id='961c269c' size-in-bits='64' id='3fbf9ff3'/>
    <pointer-type-def type-id='ab9435a8' size-in-bits='64' id='071db145'/>
    <class-decl name='_CumemContext' is-struct='yes' visibility='default' is-declaration-only='yes' id='b35391eb'/>
    <class-decl name='_GBytes' is-struct='yes' visibility='default' is-declaration-only='yes' id='4f4bc7da'/>
    <class-decl name='_CumemHostMemory' is-struct='yes' visibility='default' is-declaration-only='yes' id='f0d45e2e'/>
    <function-decl name='cumem_host_memory_get_type' mangled-name='cumem_host_memory_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_host_memory_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_host_memory_new' mangled-name='cumem_host_memory_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_host_memory_new'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='3fbf9ff3'/>
    </function-decl>
    <function-decl name='cumem_host_memory_new_full' mangled-name='cumem_host_memory_new_full' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_host_memory_new_full'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='4f6db5e5'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='3fbf9ff3'/>
    </function-decl>
    <function-decl name='cumem_host_memory_new_for_bytes' mangled-name='cumem_host_memory_new_for_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_host_memory_new_for_bytes'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='071db145'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='3fbf9ff3'/>
    </function-decl>
    <function-decl name='cumem_host_memory_new_for_address' mangled-name='cumem_host_memory_new_for_address' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_host_memory_new_for_address'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='bbb9c8d7'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='693147b7'/>
      <parameter type-id='99f6c59d'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='3fbf9ff3'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/memory/cumem-managed-memory.c' language='LANG_C11'>
    <enum-decl name='CumemAdvice' naming-typedef-id='e62710ed' id='a0bd2a71'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='CUMEM_ADVICE_SET_READ_MOSTLY' value='0'/>
      <enumerator name='CUMEM_ADVICE_UNSET_READ_MOSTLY' value='1'/>
      <enumerator name='CUMEM_ADVICE_SET_PREFERRED_LOCATION' value='2'/>
      <enumerator name='CUMEM_ADVICE_UNSET_PREFERRED_LOCATION' value='3'/>
      <enumerator name='CUMEM_ADVICE_SET_ACCESSED_BY' value='4'/>
      <enumerator name='CUMEM_ADVICE_UNSET_ACCESSED_BY' value='5'/>
    </enum-decl>
    <enum-decl name='CumemLocation' naming-typedef-id='54afae52' id='0e0f8806'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='CUMEM_LOCATION_HOST' value='0'/>
      <enumerator name='CUMEM_LOCATION_DEVICE' value='1'/>
    </enum-decl>
    <typedef-decl name='CumemAdvice' type-id='a0bd2a71' id='e62710ed'/>
    <typedef-decl name='CumemLocation' type-id='0e0f8806' id='54afae52'/>
    <typedef-decl name='CumemManagedMemory' type-id='9152eb9b' id='7159cdb5'/>
    <pointer-type-def type-id='7159cdb5' size-in-bits='64' id='8425208a'/>
    <class-decl name='_CumemContext' is-struct='yes' visibility='default' is-declaration-only='yes' id='b35391ec'/>
    <class-decl name='_CumemStream' is-struct='yes' visibility='default' is-declaration-only='yes' id='7e7b2c3c'/>
    <class-decl name='_CumemManagedMemory' is-struct='yes' visibility='default' is-declaration-only='yes' id='9152eb9b'/>
    <function-decl name='cumem_managed_memory_get_type' mangled-name='cumem_managed_memory_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_managed_memory_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_managed_memory_new' mangled-name='cumem_managed_memory_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_managed_memory_new'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='8425208a'/>
    </function-decl>
    <function-decl name='cumem_managed_memory_new_full' mangled-name='cumem_managed_memory_new_full' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_managed_memory_new_full'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='4f6db5e5'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='8425208a'/>
    </function-decl>
    <function-decl name='cumem_managed_memory_new_for_address' mangled-name='cumem_managed_memory_new_for_address' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_managed_memory_new_for_address'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='bbb9c8d7'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='693147b7'/>
      <parameter type-id='99f6c59d'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='8425208a'/>
    </function-decl>
    <function-decl name='cumem_managed_memory_prefetch' mangled-name='cumem_managed_memory_prefetch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_managed_memory_prefetch'>
      <parameter type-id='8425208a'/>
      <parameter type-id='54afae52'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_managed_memory_advise' mangled-name='cumem_managed_memory_advise' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_managed_memory_advise'>
      <parameter type-id='8425208a'/>
      <parameter type-id='e62710ed'/>
      <parameter type-id='54afae52'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/memory/cumem-memory-access.c' language='LANG_C11'>
    <typedef-decl name='CumemAccessGuard' type-id='d9ce116a' id='f67494b4'/>
    <typedef-decl name='CumemMemory' type-id='b58e28ba' id='ecacb262'/>
    <pointer-type-def type-id='f67494b4' size-in-bits='64' id='0edadc65'/>
    <pointer-type-def type-id='ecacb262' size-in-bits='64' id='126f82e9'/>
    <class-decl name='_CumemMemory' is-struct='yes' visibility='default' is-declaration-only='yes' id='b58e28ba'/>
    <class-decl name='_CumemStream' is-struct='yes' visibility='default' is-declaration-only='yes' id='7e7b2c3d'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c28'/>
    <class-decl name='_GBytes' is-struct='yes' visibility='default' is-declaration-only='yes' id='4f4bc7db'/>
    <class-decl name='_CumemAccessGuard' is-struct='yes' visibility='default' is-declaration-only='yes' id='d9ce116a'/>
    <function-decl name='cumem_memory_map' mangled-name='cumem_memory_map' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_map'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='693147b7'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='192c673e'/>
    </function-decl>
    <function-decl name='cumem_memory_map_address' mangled-name='cumem_memory_map_address' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_map_address'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='693147b7'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
    <function-decl name='cumem_memory_unmap' mangled-name='cumem_memory_unmap' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_unmap'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='693147b7'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_memory_begin_access' mangled-name='cumem_memory_begin_access' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_begin_access'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='693147b7'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_memory_end_access' mangled-name='cumem_memory_end_access' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_end_access'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='693147b7'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_memory_map_bytes' mangled-name='cumem_memory_map_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_map_bytes'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='071db145'/>
    </function-decl>
    <function-decl name='cumem_access_guard_new' mangled-name='cumem_access_guard_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_access_guard_new'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='693147b7'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='0edadc65'/>
    </function-decl>
    <function-decl name='cumem_access_guard_free' mangled-name='cumem_access_guard_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_access_guard_free'>
      <parameter type-id='0edadc65'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_memory_synchronize' mangled-name='cumem_memory_synchronize' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_synchronize'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_memory_synchronize_async' mangled-name='cumem_memory_synchronize_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_synchronize_async'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_memory_synchronize_finish' mangled-name='cumem_memory_synchronize_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_synchronize_finish'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/memory/cumem-memory-bytes.c' language='LANG_C11'>
    <typedef-decl name='gconstpointer' type-id='eaa32e2f' id='f9194281'/>
    <class-decl name='_CumemMemory' is-struct='yes' visibility='default' is-declaration-only='yes' id='b58e28bb'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c29'/>
    <class-decl name='_GBytes' is-struct='yes' visibility='default' is-declaration-only='yes' id='4f4bc7dc'/>
    <function-decl name='cumem_memory_write' mangled-name='cumem_memory_write' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_write'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='f9194281'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_memory_read' mangled-name='cumem_memory_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_read'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='192c673e'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_memory_write_bytes' mangled-name='cumem_memory_write_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_write_bytes'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='071db145'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_memory_write_bytes_async' mangled-name='cumem_memory_write_bytes_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_write_bytes_async'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='071db145'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_memory_write_bytes_finish' mangled-name='cumem_memory_write_bytes_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_write_bytes_finish'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_memory_read_bytes' mangled-name='cumem_memory_read_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_read_bytes'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='071db145'/>
    </function-decl>
    <function-decl name='cumem_memory_read_bytes_async' mangled-name='cumem_memory_read_bytes_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_read_bytes_async'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_memory_read_bytes_finish' mangled-name='cumem_memory_read_bytes_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_read_bytes_finish'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='071db145'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/memory/cumem-memory-copy.c' language='LANG_C11'>
    <class-decl name='_CumemMemory' is-struct='yes' visibility='default' is-declaration-only='yes' id='b58e28bc'/>
    <class-decl name='_CumemStream' is-struct='yes' visibility='default' is-declaration-only='yes' id='7e7b2c3e'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c2a'/>
    <function-decl name='cumem_memory_copy_from' mangled-name='cumem_memory_copy_from' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_copy_from'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='126f82e9'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_memory_copy_from_async' mangled-name='cumem_memory_copy_from_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_copy_from_async'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='126f82e9'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_memory_copy_from_finish' mangled-name='cumem_memory_copy_from_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_copy_from_finish'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/memory/cumem-memory-file.c' language='LANG_C11'>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <typedef-decl name='GFile' type-id='737b391e' id='16f072b7'/>
    <typedef-decl name='GFileProgressCallback' type-id='f5024e64' id='706b9653'/>
    <typedef-decl name='gint64' type-id='95e97e5f' id='fbe68e48'/>
    <typedef-decl name='goffset' type-id='fbe68e48' id='329f8ece'/>
    <pointer-type-def type-id='16f072b7' size-in-bits='64' id='28b754be'/>
    <pointer-type-def type-id='a56ec89a' size-in-bits='64' id='f5024e64'/>
    <class-decl name='_CumemContext' is-struct='yes' visibility='default' is-declaration-only='yes' id='b35391ed'/>
    <class-decl name='_CumemDeviceMemory' is-struct='yes' visibility='default' is-declaration-only='yes' id='d1c343eb'/>
    <class-decl name='_CumemMemory' is-struct='yes' visibility='default' is-declaration-only='yes' id='b58e28bd'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c2b'/>
    <class-decl name='_GFile' is-struct='yes' visibility='default' is-declaration-only='yes' id='737b391e'/>
    <function-decl name='cumem_memory_load_file' mangled-name='cumem_memory_load_file' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_load_file'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='28b754be'/>
      <parameter type-id='329f8ece'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='706b9653'/>
      <parameter type-id='192c673e'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_memory_load_file_async' mangled-name='cumem_memory_load_file_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_load_file_async'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='28b754be'/>
      <parameter type-id='329f8ece'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='706b9653'/>
      <parameter type-id='192c673e'/>
      <parameter type-id='8520c980'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_memory_load_file_finish' mangled-name='cumem_memory_load_file_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_load_file_finish'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_memory_save_file' mangled-name='cumem_memory_save_file' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_save_file'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='706b9653'/>
      <parameter type-id='192c673e'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_memory_save_file_async' mangled-name='cumem_memory_save_file_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_save_file_async'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='706b9653'/>
      <parameter type-id='192c673e'/>
      <parameter type-id='8520c980'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_memory_save_file_finish' mangled-name='cumem_memory_save_file_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_save_file_finish'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_device_memory_new_from_file' mangled-name='cumem_device_memory_new_from_file' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_device_memory_new_from_file'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='28b754be'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b2215ecb'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/memory/cumem-memory-new.c' language='LANG_C11'>
    <class-decl name='_CumemMemory' is-struct='yes' visibility='default' is-declaration-only='yes' id='b58e28be'/>
    <class-decl name='_CumemPool' is-struct='yes' visibility='default' is-declaration-only='yes' id='9aaf5b3b'/>
    <class-decl name='_CumemStream' is-struct='yes' visibility='default' is-declaration-only='yes' id='7e7b2c3f'/>
    <function-decl name='cumem_pool_alloc' mangled-name='cumem_pool_alloc' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_pool_alloc'>
      <parameter type-id='1c1362fa'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='4f6db5e5'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='126f82e9'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/memory/cumem-memory-ranges.c' language='LANG_C11'>
    <class-decl name='_CumemRange' size-in-bits='192' is-struct='yes' visibility='default' id='1ae310f0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='offset' type-id='bbb9c8d7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='source_offset' type-id='bbb9c8d7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='size' type-id='bbb9c8d7' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='CumemRange' type-id='1ae310f0' id='bc863076'/>
    <qualified-type-def type-id='bc863076' const='yes' id='c00c8106'/>
    <pointer-type-def type-id='c00c8106' size-in-bits='64' id='7faf5844'/>
    <class-decl name='_CumemMemory' is-struct='yes' visibility='default' is-declaration-only='yes' id='b58e28bf'/>
    <class-decl name='_CumemStream' is-struct='yes' visibility='default' is-declaration-only='yes' id='7e7b2c40'/>
    <class-decl name='_GBytes' is-struct='yes' visibility='default' is-declaration-only='yes' id='4f4bc7dd'/>
    <function-decl name='cumem_memory_copy_ranges' mangled-name='cumem_memory_copy_ranges' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_copy_ranges'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='126f82e9'/>
      <parameter type-id='7faf5844'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_memory_copy_ranges_bytes' mangled-name='cumem_memory_copy_ranges_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_copy_ranges_bytes'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='126f82e9'/>
      <parameter type-id='071db145'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/memory/cumem-memory-set.c' language='LANG_C11'>
    <type-decl name='float' size-in-bits='32' id='a6c45d85'/>
    <type-decl name='short int' size-in-bits='16' id='95e97e60'/>
    <type-decl name='signed char' size-in-bits='8' id='28577a57'/>
    <typedef-decl name='gfloat' type-id='a6c45d85' id='75c8aa89'/>
    <typedef-decl name='gint16' type-id='95e97e60' id='ffe455fd'/>
    <typedef-decl name='gint32' type-id='95e97e5e' id='6bdeefd3'/>
    <typedef-decl name='gint8' type-id='28577a57' id='64434f1e'/>
    <typedef-decl name='guint16' type-id='f0981eed' id='bbbc076e'/>
    <typedef-decl name='guint8' type-id='002ac4a6' id='f2d9c5d7'/>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <type-decl name='unsigned short int' size-in-bits='16' id='f0981eed'/>
    <class-decl name='_CumemMemory' is-struct='yes' visibility='default' is-declaration-only='yes' id='b58e28c0'/>
    <class-decl name='_CumemStream' is-struct='yes' visibility='default' is-declaration-only='yes' id='7e7b2c41'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c2c'/>
    <class-decl name='_GBytes' is-struct='yes' visibility='default' is-declaration-only='yes' id='4f4bc7de'/>
    <function-decl name='cumem_memory_set' mangled-name='cumem_memory_set' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_set'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='071db145'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_memory_set_async' mangled-name='cumem_memory_set_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_set_async'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='071db145'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_memory_set_finish' mangled-name='cumem_memory_set_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_set_finish'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_memory_set_uint8' mangled-name='cumem_memory_set_uint8' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_set_uint8'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='f2d9c5d7'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_memory_set_int8' mangled-name='cumem_memory_set_int8' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_set_int8'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='64434f1e'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_memory_set_uint16' mangled-name='cumem_memory_set_uint16' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_set_uint16'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='bbbc076e'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_memory_set_int16' mangled-name='cumem_memory_set_int16' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_set_int16'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='ffe455fd'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_memory_set_uint32' mangled-name='cumem_memory_set_uint32' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_set_uint32'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='27c12ea0'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_memory_set_int32' mangled-name='cumem_memory_set_int32' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_set_int32'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='6bdeefd3'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_memory_set_uint64' mangled-name='cumem_memory_set_uint64' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_set_uint64'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='bbb9c8d7'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_memory_set_int64' mangled-name='cumem_memory_set_int64' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_set_int64'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='fbe68e48'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_memory_set_float' mangled-name='cumem_memory_set_float' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_set_float'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='75c8aa89'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_memory_set_double' mangled-name='cumem_memory_set_double' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_set_double'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='c9f9340c'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/memory/cumem-memory.c' language='LANG_C11'>
    <class-decl name='_CumemContext' is-struct='yes' visibility='default' is-declaration-only='yes' id='b35391ee'/>
    <class-decl name='_CumemMemory' is-struct='yes' visibility='default' is-declaration-only='yes' id='b58e28c1'/>
    <function-decl name='cumem_memory_get_type' mangled-name='cumem_memory_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_memory_get_storage' mangled-name='cumem_memory_get_storage' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_get_storage'>
      <parameter type-id='126f82e9'/>
      <return type-id='126f82e9'/>
    </function-decl>
    <function-decl name='cumem_memory_get_context' mangled-name='cumem_memory_get_context' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_get_context'>
      <parameter type-id='126f82e9'/>
      <return type-id='4ed1bf59'/>
    </function-decl>
    <function-decl name='cumem_memory_get_size' mangled-name='cumem_memory_get_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_get_size'>
      <parameter type-id='126f82e9'/>
      <return type-id='8e405c40'/>
    </function-decl>
    <function-decl name='cumem_memory_get_address' mangled-name='cumem_memory_get_address' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_get_address'>
      <parameter type-id='126f82e9'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
    <function-decl name='cumem_memory_get_device_address' mangled-name='cumem_memory_get_device_address' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_get_device_address'>
      <parameter type-id='126f82e9'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
    <function-decl name='cumem_memory_get_kind' mangled-name='cumem_memory_get_kind' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_get_kind'>
      <parameter type-id='126f82e9'/>
      <return type-id='3677f114'/>
    </function-decl>
    <function-decl name='cumem_memory_is_read_only' mangled-name='cumem_memory_is_read_only' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_is_read_only'>
      <parameter type-id='126f82e9'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_memory_is_closed' mangled-name='cumem_memory_is_closed' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_is_closed'>
      <parameter type-id='126f82e9'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_memory_is_exclusive' mangled-name='cumem_memory_is_exclusive' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_is_exclusive'>
      <parameter type-id='126f82e9'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_memory_view' mangled-name='cumem_memory_view' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_view'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='126f82e9'/>
    </function-decl>
    <function-decl name='cumem_memory_close' mangled-name='cumem_memory_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_close'>
      <parameter type-id='126f82e9'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/memory/cumem-pinned-memory.c' language='LANG_C11'>
    <typedef-decl name='CumemPinnedMemory' type-id='975f808e' id='37e4f41c'/>
    <pointer-type-def type-id='37e4f41c' size-in-bits='64' id='f8e046e3'/>
    <class-decl name='_CumemContext' is-struct='yes' visibility='default' is-declaration-only='yes' id='b35391ef'/>
    <class-decl name='_CumemPinnedMemory' is-struct='yes' visibility='default' is-declaration-only='yes' id='975f808e'/>
    <function-decl name='cumem_pinned_memory_get_type' mangled-name='cumem_pinned_memory_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_pinned_memory_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_pinned_memory_new' mangled-name='cumem_pinned_memory_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_pinned_memory_new'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='f8e046e3'/>
    </function-decl>
    <function-decl name='cumem_pinned_memory_new_full' mangled-name='cumem_pinned_memory_new_full' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_pinned_memory_new_full'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='4f6db5e5'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='f8e046e3'/>
    </function-decl>
    <function-decl name='cumem_pinned_memory_new_for_address' mangled-name='cumem_pinned_memory_new_for_address' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_pinned_memory_new_for_address'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='bbb9c8d7'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='693147b7'/>
      <parameter type-id='99f6c59d'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='f8e046e3'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/memory/cumem-registered-memory.c' language='LANG_C11'>
    <typedef-decl name='CumemRegisteredMemory' type-id='0ad18df8' id='96e942de'/>
    <pointer-type-def type-id='96e942de' size-in-bits='64' id='d528fb81'/>
    <class-decl name='_CumemContext' is-struct='yes' visibility='default' is-declaration-only='yes' id='b35391f0'/>
    <class-decl name='_GBytes' is-struct='yes' visibility='default' is-declaration-only='yes' id='4f4bc7df'/>
    <class-decl name='_CumemRegisteredMemory' is-struct='yes' visibility='default' is-declaration-only='yes' id='0ad18df8'/>
    <function-decl name='cumem_registered_memory_get_type' mangled-name='cumem_registered_memory_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_registered_memory_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_registered_memory_new' mangled-name='cumem_registered_memory_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_registered_memory_new'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='192c673e'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='693147b7'/>
      <parameter type-id='8520c980'/>
      <parameter type-id='192c673e'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='d528fb81'/>
    </function-decl>
    <function-decl name='cumem_registered_memory_new_for_bytes' mangled-name='cumem_registered_memory_new_for_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_registered_memory_new_for_bytes'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='071db145'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='d528fb81'/>
    </function-decl>
    <function-decl name='cumem_registered_memory_new_for_address' mangled-name='cumem_registered_memory_new_for_address' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_registered_memory_new_for_address'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='bbb9c8d7'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='693147b7'/>
      <parameter type-id='99f6c59d'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='d528fb81'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/tensor/cumem-array-copy.c' language='LANG_C11'>
    <typedef-decl name='CumemArray' type-id='4398a690' id='9c067572'/>
    <typedef-decl name='CumemTensor' type-id='31fb80f2' id='1d503118'/>
    <pointer-type-def type-id='9c067572' size-in-bits='64' id='5bebc637'/>
    <pointer-type-def type-id='1d503118' size-in-bits='64' id='1ec74407'/>
    <class-decl name='_CumemStream' is-struct='yes' visibility='default' is-declaration-only='yes' id='7e7b2c42'/>
    <class-decl name='_GBytes' is-struct='yes' visibility='default' is-declaration-only='yes' id='4f4bc7e0'/>
    <function-decl name='cumem_array_copy_from' mangled-name='cumem_array_copy_from' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_array_copy_from'>
      <parameter type-id='5bebc637'/>
      <parameter type-id='1ec74407'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_array_copy_to' mangled-name='cumem_array_copy_to' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_array_copy_to'>
      <parameter type-id='5bebc637'/>
      <parameter type-id='1ec74407'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_array_set' mangled-name='cumem_array_set' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_array_set'>
      <parameter type-id='5bebc637'/>
      <parameter type-id='071db145'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <class-decl name='_CumemArray' is-struct='yes' visibility='default' is-declaration-only='yes' id='4398a690'/>
    <class-decl name='_CumemTensor' is-struct='yes' visibility='default' is-declaration-only='yes' id='31fb80f2'/>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/tensor/cumem-array.c' language='LANG_C11'>
    <enum-decl name='CumemArrayFlags' naming-typedef-id='363c49ad' id='cee327a1'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='CUMEM_ARRAY_FLAGS_NONE' value='0'/>
      <enumerator name='CUMEM_ARRAY_FLAGS_LAYERED' value='1'/>
      <enumerator name='CUMEM_ARRAY_FLAGS_SURFACE' value='2'/>
    </enum-decl>
    <typedef-decl name='CumemArrayFlags' type-id='cee327a1' id='363c49ad'/>
    <class-decl name='_CumemContext' is-struct='yes' visibility='default' is-declaration-only='yes' id='b35391f1'/>
    <function-decl name='cumem_array_get_type' mangled-name='cumem_array_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_array_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_array_new' mangled-name='cumem_array_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_array_new'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='577ad1cf'/>
      <parameter type-id='f46be515'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='363c49ad'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='5bebc637'/>
    </function-decl>
    <function-decl name='cumem_array_get_context' mangled-name='cumem_array_get_context' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_array_get_context'>
      <parameter type-id='5bebc637'/>
      <return type-id='4ed1bf59'/>
    </function-decl>
    <function-decl name='cumem_array_get_dtype' mangled-name='cumem_array_get_dtype' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_array_get_dtype'>
      <parameter type-id='5bebc637'/>
      <return type-id='577ad1cf'/>
    </function-decl>
    <function-decl name='cumem_array_get_channels' mangled-name='cumem_array_get_channels' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_array_get_channels'>
      <parameter type-id='5bebc637'/>
      <return type-id='f46be515'/>
    </function-decl>
    <function-decl name='cumem_array_get_width' mangled-name='cumem_array_get_width' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_array_get_width'>
      <parameter type-id='5bebc637'/>
      <return type-id='8e405c40'/>
    </function-decl>
    <function-decl name='cumem_array_get_height' mangled-name='cumem_array_get_height' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_array_get_height'>
      <parameter type-id='5bebc637'/>
      <return type-id='8e405c40'/>
    </function-decl>
    <function-decl name='cumem_array_get_depth' mangled-name='cumem_array_get_depth' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_array_get_depth'>
      <parameter type-id='5bebc637'/>
      <return type-id='8e405c40'/>
    </function-decl>
    <function-decl name='cumem_array_get_flags' mangled-name='cumem_array_get_flags' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_array_get_flags'>
      <parameter type-id='5bebc637'/>
      <return type-id='363c49ad'/>
    </function-decl>
    <function-decl name='cumem_array_get_handle' mangled-name='cumem_array_get_handle' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_array_get_handle'>
      <parameter type-id='5bebc637'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
    <function-decl name='cumem_array_close' mangled-name='cumem_array_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_array_close'>
      <parameter type-id='5bebc637'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/tensor/cumem-tensor-bytes.c' language='LANG_C11'>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c2d'/>
    <class-decl name='_GBytes' is-struct='yes' visibility='default' is-declaration-only='yes' id='4f4bc7e1'/>
    <function-decl name='cumem_tensor_write_bytes' mangled-name='cumem_tensor_write_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_write_bytes'>
      <parameter type-id='1ec74407'/>
      <parameter type-id='071db145'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_tensor_write_bytes_async' mangled-name='cumem_tensor_write_bytes_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_write_bytes_async'>
      <parameter type-id='1ec74407'/>
      <parameter type-id='071db145'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_tensor_write_bytes_finish' mangled-name='cumem_tensor_write_bytes_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_write_bytes_finish'>
      <parameter type-id='1ec74407'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_tensor_read_bytes' mangled-name='cumem_tensor_read_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_read_bytes'>
      <parameter type-id='1ec74407'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='071db145'/>
    </function-decl>
    <function-decl name='cumem_tensor_read_bytes_async' mangled-name='cumem_tensor_read_bytes_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_read_bytes_async'>
      <parameter type-id='1ec74407'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_tensor_read_bytes_finish' mangled-name='cumem_tensor_read_bytes_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_read_bytes_finish'>
      <parameter type-id='1ec74407'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='071db145'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/tensor/cumem-tensor-copy.c' language='LANG_C11'>
    <class-decl name='_CumemStream' is-struct='yes' visibility='default' is-declaration-only='yes' id='7e7b2c43'/>
    <class-decl name='_GAsyncResult' is-struct='yes' visibility='default' is-declaration-only='yes' id='cb594c2e'/>
    <class-decl name='_GBytes' is-struct='yes' visibility='default' is-declaration-only='yes' id='4f4bc7e2'/>
    <function-decl name='cumem_tensor_copy_from' mangled-name='cumem_tensor_copy_from' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_copy_from'>
      <parameter type-id='1ec74407'/>
      <parameter type-id='1ec74407'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_tensor_copy_from_async' mangled-name='cumem_tensor_copy_from_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_copy_from_async'>
      <parameter type-id='1ec74407'/>
      <parameter type-id='1ec74407'/>
      <parameter type-id='1c91a096'/>
      <parameter type-id='22b387c5'/>
      <parameter type-id='192c673e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='cumem_tensor_copy_from_finish' mangled-name='cumem_tensor_copy_from_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_copy_from_finish'>
      <parameter type-id='1ec74407'/>
      <parameter type-id='7c08a9eb'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_tensor_set' mangled-name='cumem_tensor_set' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_set'>
      <parameter type-id='1ec74407'/>
      <parameter type-id='071db145'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='b439c6cb'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/tensor/cumem-tensor-view.c' language='LANG_C11'>
    <function-decl name='cumem_tensor_slice' mangled-name='cumem_tensor_slice' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_slice'>
      <parameter type-id='1ec74407'/>
      <parameter type-id='f46be515'/>
      <parameter type-id='fbe68e48'/>
      <parameter type-id='fbe68e48'/>
      <parameter type-id='fbe68e48'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1ec74407'/>
    </function-decl>
    <function-decl name='cumem_tensor_select' mangled-name='cumem_tensor_select' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_select'>
      <parameter type-id='1ec74407'/>
      <parameter type-id='f46be515'/>
      <parameter type-id='fbe68e48'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1ec74407'/>
    </function-decl>
    <function-decl name='cumem_tensor_transpose' mangled-name='cumem_tensor_transpose' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_transpose'>
      <parameter type-id='1ec74407'/>
      <parameter type-id='f46be515'/>
      <parameter type-id='f46be515'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1ec74407'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../cumem/objects/tensor/cumem-tensor.c' language='LANG_C11'>
    <qualified-type-def type-id='fbe68e48' const='yes' id='00425778'/>
    <pointer-type-def type-id='00425778' size-in-bits='64' id='ba6f7616'/>
    <pointer-type-def type-id='8e405c40' size-in-bits='64' id='61c923d7'/>
    <class-decl name='_CumemContext' is-struct='yes' visibility='default' is-declaration-only='yes' id='b35391f2'/>
    <class-decl name='_CumemMemory' is-struct='yes' visibility='default' is-declaration-only='yes' id='b58e28c2'/>
    <class-decl name='_CumemPool' is-struct='yes' visibility='default' is-declaration-only='yes' id='9aaf5b3c'/>
    <class-decl name='_CumemStream' is-struct='yes' visibility='default' is-declaration-only='yes' id='7e7b2c44'/>
    <function-decl name='cumem_tensor_get_type' mangled-name='cumem_tensor_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_tensor_new' mangled-name='cumem_tensor_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_new'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='577ad1cf'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1ec74407'/>
    </function-decl>
    <function-decl name='cumem_tensor_new_strided' mangled-name='cumem_tensor_new_strided' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_new_strided'>
      <parameter type-id='126f82e9'/>
      <parameter type-id='577ad1cf'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1ec74407'/>
    </function-decl>
    <function-decl name='cumem_tensor_new_empty' mangled-name='cumem_tensor_new_empty' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_new_empty'>
      <parameter type-id='1c1362fa'/>
      <parameter type-id='577ad1cf'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='726093fc'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1ec74407'/>
    </function-decl>
    <function-decl name='cumem_tensor_new_pitched' mangled-name='cumem_tensor_new_pitched' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_new_pitched'>
      <parameter type-id='4ed1bf59'/>
      <parameter type-id='577ad1cf'/>
      <parameter type-id='ba6f7616'/>
      <parameter type-id='8e405c40'/>
      <parameter type-id='222e3d4c'/>
      <return type-id='1ec74407'/>
    </function-decl>
    <function-decl name='cumem_tensor_get_memory' mangled-name='cumem_tensor_get_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_get_memory'>
      <parameter type-id='1ec74407'/>
      <return type-id='126f82e9'/>
    </function-decl>
    <function-decl name='cumem_tensor_get_dtype' mangled-name='cumem_tensor_get_dtype' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_get_dtype'>
      <parameter type-id='1ec74407'/>
      <return type-id='577ad1cf'/>
    </function-decl>
    <function-decl name='cumem_tensor_get_rank' mangled-name='cumem_tensor_get_rank' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_get_rank'>
      <parameter type-id='1ec74407'/>
      <return type-id='f46be515'/>
    </function-decl>
    <function-decl name='cumem_tensor_get_shape' mangled-name='cumem_tensor_get_shape' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_get_shape'>
      <parameter type-id='1ec74407'/>
      <parameter type-id='61c923d7'/>
      <return type-id='ba6f7616'/>
    </function-decl>
    <function-decl name='cumem_tensor_get_strides' mangled-name='cumem_tensor_get_strides' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_get_strides'>
      <parameter type-id='1ec74407'/>
      <parameter type-id='61c923d7'/>
      <return type-id='ba6f7616'/>
    </function-decl>
    <function-decl name='cumem_tensor_get_offset' mangled-name='cumem_tensor_get_offset' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_get_offset'>
      <parameter type-id='1ec74407'/>
      <return type-id='8e405c40'/>
    </function-decl>
    <function-decl name='cumem_tensor_get_address' mangled-name='cumem_tensor_get_address' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_get_address'>
      <parameter type-id='1ec74407'/>
      <return type-id='bbb9c8d7'/>
    </function-decl>
    <function-decl name='cumem_tensor_get_n_elements' mangled-name='cumem_tensor_get_n_elements' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_get_n_elements'>
      <parameter type-id='1ec74407'/>
      <return type-id='8e405c40'/>
    </function-decl>
    <function-decl name='cumem_tensor_is_contiguous' mangled-name='cumem_tensor_is_contiguous' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_is_contiguous'>
      <parameter type-id='1ec74407'/>
      <return type-id='b439c6cb'/>
    </function-decl>
    <function-decl name='cumem_tensor_close' mangled-name='cumem_tensor_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_tensor_close'>
      <parameter type-id='1ec74407'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='cumem/cumem-enum-types.c' language='LANG_C11'>
    <typedef-decl name='GType' type-id='8e405c40' id='1d1f8f59'/>
    <typedef-decl name='gsize' type-id='f0981eec' id='8e405c40'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eec'/>
    <function-decl name='cumem_array_flags_get_type' mangled-name='cumem_array_flags_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_array_flags_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_dlpack_flags_get_type' mangled-name='cumem_dlpack_flags_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_dlpack_flags_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_dtype_get_type' mangled-name='cumem_dtype_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_dtype_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_memory_kind_get_type' mangled-name='cumem_memory_kind_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_memory_kind_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_access_get_type' mangled-name='cumem_access_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_access_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_alloc_flags_get_type' mangled-name='cumem_alloc_flags_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_alloc_flags_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_export_scope_get_type' mangled-name='cumem_export_scope_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_export_scope_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_device_features_get_type' mangled-name='cumem_device_features_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_device_features_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_error_get_type' mangled-name='cumem_error_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_error_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_location_get_type' mangled-name='cumem_location_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_location_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
    <function-decl name='cumem_advice_get_type' mangled-name='cumem_advice_get_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cumem_advice_get_type'>
      <return type-id='1d1f8f59'/>
    </function-decl>
  </abi-instr>
</abi-corpus>
