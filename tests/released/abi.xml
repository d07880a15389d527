<abi-corpus version='2.1'>
  <elf-function-symbols>
    <elf-symbol name='gr_add_input' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_add_output' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_bind_input' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_bind_output' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_branch' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_call_extent' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_call_fail' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_call_float' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_call_floats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_call_index' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_call_input' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_call_int' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_call_ints' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_call_next_phase' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_call_output' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_call_phase' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_call_range' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_call_reserve' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_call_scratch' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_call_set_pointer' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_call_set_shape' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_call_shared' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_call_state' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_call_stopped' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_call_string' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_call_strings' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_call_tensor' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_call_user' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_compile' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_compile_and_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_configurations_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_configurations_entry' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_configurations_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_configurations_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_costs_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_costs_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_costs_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_costs_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_costs_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_create_constant_node' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_create_delay' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_create_edge' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_create_function_node' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_create_if_node' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_create_internal_node' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_create_model_node' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_create_node' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_graph_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_graph_create_with' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_graph_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_graph_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_graph_load_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_launch' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_mailbox_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_mailbox_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_make_map' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_name_extent' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_name_output' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_node_extent_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_node_find_input' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_node_find_output' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_node_input' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_node_input_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_node_output' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_node_output_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_now' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_plan_cache_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_plan_cache_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_plan_cache_get' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_plan_configuration' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_plan_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_plan_find_input' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_plan_find_output' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_plan_input' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_plan_input_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_plan_output' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_plan_output_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_plan_variant' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_plan_warning' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_plugin_main' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_pop' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_push' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_registry_add_function' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_registry_add_plugin' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_registry_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_registry_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_registry_find_policy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_release_result' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_request_tensor' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_root' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_run_cancel' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_run_counters' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_run_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_run_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_run_variant' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_runtime_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_runtime_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_runtime_device' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_runtime_instruction_set' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_runtime_threads' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_runtime_withdraw' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_set_default' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_set_extent_from' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_set_float' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_set_floats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_set_hint' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_set_instances' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_set_int' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_set_ints' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_set_string' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_set_strings' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_set_tensor' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_set_whole' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_status_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_stream_cancel' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_stream_close' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_stream_counters' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_stream_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_stream_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_tensor_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_tensor_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_tensor_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_tensor_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_tensor_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_tensor_load_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_tensor_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_tensor_wrap' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_trace_clear' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_trace_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_trace_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_trace_event' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_trace_lost' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_trace_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_type_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_type_size' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_version' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_wait' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gr_wait_for' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='abi.c' language='LANG_C11'>
    <type-decl name='bool' size-in-bits='8' id='c894953d'/>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='8160' id='b54257c4'>
      <subrange length='1020' type-id='f0981eeb' id='c5fb4c9c'/>
    </array-type-def>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <enum-decl name='gr_attribute_kind' id='660ca7a5'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GR_INT_ATTRIBUTE' value='0'/>
      <enumerator name='GR_INTS_ATTRIBUTE' value='1'/>
      <enumerator name='GR_FLOAT_ATTRIBUTE' value='2'/>
      <enumerator name='GR_FLOATS_ATTRIBUTE' value='3'/>
      <enumerator name='GR_STRING_ATTRIBUTE' value='4'/>
      <enumerator name='GR_STRINGS_ATTRIBUTE' value='5'/>
      <enumerator name='GR_TENSOR_ATTRIBUTE' value='6'/>
    </enum-decl>
    <enum-decl name='gr_device_kind' id='2aabb9db'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GR_CPU' value='0'/>
      <enumerator name='GR_GPU' value='1'/>
      <enumerator name='GR_ACCELERATOR' value='2'/>
    </enum-decl>
    <enum-decl name='gr_memory' id='552dee59'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GR_HOST' value='0'/>
      <enumerator name='GR_DEVICE' value='1'/>
    </enum-decl>
    <enum-decl name='gr_rounding' id='ae2fc62a'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GR_ROUND_ONNX' value='0'/>
      <enumerator name='GR_ROUND_FIXED' value='1'/>
    </enum-decl>
    <enum-decl name='gr_status' id='7c011fa0'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GR_OK' value='0'/>
      <enumerator name='GR_INVALID' value='1'/>
      <enumerator name='GR_UNSUPPORTED' value='2'/>
      <enumerator name='GR_OVER_LIMIT' value='3'/>
      <enumerator name='GR_NO_MEMORY' value='4'/>
      <enumerator name='GR_SYSTEM' value='5'/>
      <enumerator name='GR_BUSY' value='6'/>
      <enumerator name='GR_FAILED' value='7'/>
      <enumerator name='GR_CANCELLED' value='8'/>
      <enumerator name='GR_EXPIRED' value='9'/>
      <enumerator name='GR_DROPPED' value='10'/>
      <enumerator name='GR_TIMED_OUT' value='11'/>
      <enumerator name='GR_CLOSED' value='12'/>
      <enumerator name='GR_NO_DEVICE' value='13'/>
    </enum-decl>
    <enum-decl name='gr_type' id='1b02fcfe'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='GR_NO_TYPE' value='0'/>
      <enumerator name='GR_FLOAT32' value='1'/>
      <enumerator name='GR_UINT8' value='2'/>
      <enumerator name='GR_INT8' value='3'/>
      <enumerator name='GR_UINT16' value='4'/>
      <enumerator name='GR_INT16' value='5'/>
      <enumerator name='GR_INT32' value='6'/>
      <enumerator name='GR_INT64' value='7'/>
      <enumerator name='GR_BOOL' value='9'/>
      <enumerator name='GR_FLOAT16' value='10'/>
      <enumerator name='GR_FLOAT64' value='11'/>
      <enumerator name='GR_UINT32' value='12'/>
      <enumerator name='GR_UINT64' value='13'/>
      <enumerator name='GR_POINTER' value='256'/>
    </enum-decl>
    <type-decl name='float' size-in-bits='32' id='a6c45d85'/>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <array-type-def dimensions='1' type-id='9da381c4' size-in-bits='512' id='e9d3a943'>
      <subrange length='8' type-id='f0981eeb' id='56e0c0b1'/>
    </array-type-def>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <class-decl name='gr_allocator' size-in-bits='192' is-struct='yes' visibility='default' id='f338c66e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='allocate' type-id='71b26e6e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='release' type-id='debb4ee8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gr_compile_options' size-in-bits='960' is-struct='yes' visibility='default' id='8c966bc3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='inputs' type-id='7c440f83' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='input_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='constants' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='constant_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='keep' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='keep_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='hint' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='strict' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='rounding' type-id='1be62bae' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='no_winograd' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='policy' type-id='c137668a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='outputs_in' type-id='f17b219d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='costs' type-id='6c0539d5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='configurations' type-id='5fe8fbf9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='only_configuration' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gr_configuration' size-in-bits='384' is-struct='yes' visibility='default' id='c109b31d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='speedup' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='energy_gain' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='accuracy' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='loss' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gr_counters' size-in-bits='576' is-struct='yes' visibility='default' id='d49a19f4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='done' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='failed' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='cancelled' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='expired' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='dropped' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='missed_deadlines' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='total_latency' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='worst_latency' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gr_device' size-in-bits='320' is-struct='yes' visibility='default' id='b3f86ccf'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='obstacle' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='description' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='kind' type-id='1fc15a8f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='has_own_memory' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='296'>
        <var-decl name='is_withdrawn' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gr_error' size-in-bits='8192' is-struct='yes' visibility='default' id='35f544a5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='status' type-id='bac9b29c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='message' type-id='b54257c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gr_event' size-in-bits='768' is-struct='yes' visibility='default' id='4594149b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='node' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='op' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='backend' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='kernel' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='flops' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='step' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='launch' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='priority' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='tile' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='slot' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='608'>
        <var-decl name='is_on_device' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='start' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='end' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gr_extent' size-in-bits='192' is-struct='yes' visibility='default' id='dcc73d6d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='count' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='input' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='input_axis' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gr_frame' size-in-bits='384' is-struct='yes' visibility='default' id='6e4ad5d2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='inputs' type-id='7c440f83' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='input_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='tag' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='deadline' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='variant' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gr_function' size-in-bits='1152' is-struct='yes' visibility='default' id='9d764745'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='run' type-id='3d1ad6a3' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='ports' type-id='cf58229a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='port_count' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='attributes' type-id='090ae5e1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='attribute_count' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='shape_rule' type-id='3d1ad6a3' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='create_state' type-id='0c49a4d1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='destroy_state' type-id='debb4ee8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='scratch_bytes' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='shared_bytes' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='has_phases' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='instances' type-id='0d543efc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='instance_rank' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='grain' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='opencl_source' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gr_function_attribute' size-in-bits='128' is-struct='yes' visibility='default' id='6bb3e39a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='kind' type-id='051c2399' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='required' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gr_function_port' size-in-bits='704' is-struct='yes' visibility='default' id='911ba109'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='flags' type-id='f0981eec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='type' type-id='6b179b02' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='rank' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='shape' type-id='e9d3a943' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gr_graph_options' size-in-bits='448' is-struct='yes' visibility='default' id='3217b8aa'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='allocator' type-id='34a87c23' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='registry' type-id='389c0689' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='max_file_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='max_memory_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='max_nodes' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='max_nesting' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='max_rank' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gr_launch_options' size-in-bits='576' is-struct='yes' visibility='default' id='96257f2b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='priority' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='deadline' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='expiry' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='on_done' type-id='362a3e87' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='mailbox' type-id='1a14233f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='trace' type-id='730a46b0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='variant' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gr_port' size-in-bits='832' is-struct='yes' visibility='default' id='5787d1e2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='tensor' type-id='588558ab' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='scale' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='800'>
        <var-decl name='zero_point' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gr_range' size-in-bits='256' is-struct='yes' visibility='default' id='167ee04e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='first' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='end' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='y' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='z' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gr_result' size-in-bits='448' is-struct='yes' visibility='default' id='f6a030b0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='tag' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='status' type-id='bac9b29c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='message' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='run' type-id='f7910024' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='latency' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='missed_deadline' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gr_runtime_options' size-in-bits='512' is-struct='yes' visibility='default' id='55654336'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='allocator' type-id='34a87c23' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='instruction_set' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='on_worker_start' type-id='1ed1e4cd' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='registry' type-id='389c068a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='opencl_device' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='no_binding' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gr_stream_options' size-in-bits='768' is-struct='yes' visibility='default' id='79d25cfc'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='in_flight' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='depth' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='drop_oldest' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='136'>
        <var-decl name='drop_late' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='144'>
        <var-decl name='dropped_first' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='priority' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='deadline_lag' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='expiry_lag' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='inputs' type-id='7c440f83' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='input_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='on_result' type-id='e42bb966' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='mailbox' type-id='1a14233f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='trace' type-id='730a46b0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='max_loss' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gr_tensor' size-in-bits='640' is-struct='yes' visibility='default' id='921a9170'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='type' type-id='6b179b02' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='rank' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='shape' type-id='e9d3a943' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int32_t' type-id='95e97e5e' id='33f57a65'/>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='__uint32_t' type-id='f0981eec' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='gr_allocator' type-id='f338c66e' id='73ea79cb'/>
    <typedef-decl name='gr_attribute_kind' type-id='660ca7a5' id='051c2399'/>
    <typedef-decl name='gr_call' type-id='3b4480c5' id='38080016'/>
    <typedef-decl name='gr_compile_options' type-id='8c966bc3' id='e2f6aa52'/>
    <typedef-decl name='gr_configuration' type-id='c109b31d' id='59ae8fb0'/>
    <typedef-decl name='gr_configurations' type-id='5045762a' id='f0cc4ff9'/>
    <typedef-decl name='gr_costs' type-id='f750c225' id='aae031a0'/>
    <typedef-decl name='gr_counters' type-id='d49a19f4' id='4ccdfb93'/>
    <typedef-decl name='gr_device' type-id='b3f86ccf' id='5830d334'/>
    <typedef-decl name='gr_device_kind' type-id='2aabb9db' id='1fc15a8f'/>
    <typedef-decl name='gr_error' type-id='35f544a5' id='02384094'/>
    <typedef-decl name='gr_event' type-id='4594149b' id='7c58676e'/>
    <typedef-decl name='gr_extent' type-id='dcc73d6d' id='96c2d3ee'/>
    <typedef-decl name='gr_frame' type-id='6e4ad5d2' id='cb24b143'/>
    <typedef-decl name='gr_function' type-id='9d764745' id='e1939d86'/>
    <typedef-decl name='gr_function_attribute' type-id='6bb3e39a' id='1c706561'/>
    <typedef-decl name='gr_function_port' type-id='911ba109' id='a3f16bc4'/>
    <typedef-decl name='gr_graph' type-id='15346e63' id='4a7b1c0a'/>
    <typedef-decl name='gr_graph_options' type-id='3217b8aa' id='f1eab9ab'/>
    <typedef-decl name='gr_launch_options' type-id='96257f2b' id='6a6a7960'/>
    <typedef-decl name='gr_mailbox' type-id='a31c5737' id='6660204e'/>
    <typedef-decl name='gr_memory' type-id='552dee59' id='f17b219d'/>
    <typedef-decl name='gr_node' type-id='e7275369' id='36a5baee'/>
    <typedef-decl name='gr_plan' type-id='b5e88eae' id='8a35cf79'/>
    <typedef-decl name='gr_plan_cache' type-id='057dc557' id='b7d10850'/>
    <typedef-decl name='gr_policy' type-id='4b76a87b' id='7471c534'/>
    <typedef-decl name='gr_port' type-id='5787d1e2' id='376f505d'/>
    <typedef-decl name='gr_range' type-id='167ee04e' id='ac913adf'/>
    <typedef-decl name='gr_registry' type-id='54d52032' id='7de2c989'/>
    <typedef-decl name='gr_result' type-id='f6a030b0' id='386e5c0b'/>
    <typedef-decl name='gr_rounding' type-id='ae2fc62a' id='1be62bae'/>
    <typedef-decl name='gr_run' type-id='b276cfae' id='6bee5fb3'/>
    <typedef-decl name='gr_runtime' type-id='6bc188a7' id='b6d085aa'/>
    <typedef-decl name='gr_runtime_options' type-id='55654336' id='ee836a0b'/>
    <typedef-decl name='gr_status' type-id='7c011fa0' id='bac9b29c'/>
    <typedef-decl name='gr_stream' type-id='6a8203d9' id='8177be8a'/>
    <typedef-decl name='gr_stream_options' type-id='79d25cfc' id='db492c2b'/>
    <typedef-decl name='gr_tensor' type-id='921a9170' id='588558ab'/>
    <typedef-decl name='gr_trace' type-id='86d88e52' id='e268bc6f'/>
    <typedef-decl name='gr_type' type-id='1b02fcfe' id='6b179b02'/>
    <typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eec'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <qualified-type-def type-id='80f4b756' const='yes' id='b99c00c9'/>
    <pointer-type-def type-id='b99c00c9' size-in-bits='64' id='13956559'/>
    <qualified-type-def type-id='a6c45d85' const='yes' id='73f3791e'/>
    <pointer-type-def type-id='73f3791e' size-in-bits='64' id='bc47ccdc'/>
    <qualified-type-def type-id='73ea79cb' const='yes' id='8750751b'/>
    <pointer-type-def type-id='8750751b' size-in-bits='64' id='34a87c23'/>
    <qualified-type-def type-id='38080016' const='yes' id='760c6886'/>
    <pointer-type-def type-id='760c6886' size-in-bits='64' id='8188c6c4'/>
    <qualified-type-def type-id='e2f6aa52' const='yes' id='bb226342'/>
    <pointer-type-def type-id='bb226342' size-in-bits='64' id='ff227cb8'/>
    <qualified-type-def type-id='f0cc4ff9' const='yes' id='0dbab3e9'/>
    <pointer-type-def type-id='0dbab3e9' size-in-bits='64' id='5fe8fbf9'/>
    <qualified-type-def type-id='aae031a0' const='yes' id='41257ed0'/>
    <pointer-type-def type-id='41257ed0' size-in-bits='64' id='8806e38e'/>
    <qualified-type-def type-id='96c2d3ee' const='yes' id='004d12be'/>
    <pointer-type-def type-id='004d12be' size-in-bits='64' id='0d543efc'/>
    <qualified-type-def type-id='cb24b143' const='yes' id='8afc72b3'/>
    <pointer-type-def type-id='8afc72b3' size-in-bits='64' id='646866db'/>
    <qualified-type-def type-id='e1939d86' const='yes' id='c3385f36'/>
    <pointer-type-def type-id='c3385f36' size-in-bits='64' id='6dbdb914'/>
    <qualified-type-def type-id='1c706561' const='yes' id='08c4f311'/>
    <pointer-type-def type-id='08c4f311' size-in-bits='64' id='090ae5e1'/>
    <qualified-type-def type-id='a3f16bc4' const='yes' id='eb65db14'/>
    <pointer-type-def type-id='eb65db14' size-in-bits='64' id='cf58229a'/>
    <qualified-type-def type-id='4a7b1c0a' const='yes' id='4826f81a'/>
    <pointer-type-def type-id='4826f81a' size-in-bits='64' id='c558b390'/>
    <qualified-type-def type-id='f1eab9ab' const='yes' id='942a79bb'/>
    <pointer-type-def type-id='942a79bb' size-in-bits='64' id='cfdd5f43'/>
    <qualified-type-def type-id='6a6a7960' const='yes' id='60ea2230'/>
    <pointer-type-def type-id='60ea2230' size-in-bits='64' id='aa93aeee'/>
    <qualified-type-def type-id='36a5baee' const='yes' id='2074309e'/>
    <pointer-type-def type-id='2074309e' size-in-bits='64' id='cae8ab5c'/>
    <qualified-type-def type-id='8a35cf79' const='yes' id='876eecc9'/>
    <pointer-type-def type-id='876eecc9' size-in-bits='64' id='169ee959'/>
    <qualified-type-def type-id='4b76a87b' const='yes' id='c1dfbda4'/>
    <qualified-type-def type-id='7471c534' const='yes' id='c1dfbda5'/>
    <pointer-type-def type-id='c1dfbda4' size-in-bits='64' id='c137668a'/>
    <pointer-type-def type-id='c1dfbda5' size-in-bits='64' id='c137668b'/>
    <pointer-type-def type-id='c137668b' size-in-bits='64' id='ca368de0'/>
    <qualified-type-def type-id='54d52032' const='yes' id='10b058d9'/>
    <qualified-type-def type-id='7de2c989' const='yes' id='10b058da'/>
    <pointer-type-def type-id='10b058d9' size-in-bits='64' id='389c068a'/>
    <pointer-type-def type-id='10b058da' size-in-bits='64' id='389c0689'/>
    <qualified-type-def type-id='6bee5fb3' const='yes' id='9835e843'/>
    <pointer-type-def type-id='9835e843' size-in-bits='64' id='05dcdd4b'/>
    <qualified-type-def type-id='b6d085aa' const='yes' id='a95c64da'/>
    <pointer-type-def type-id='a95c64da' size-in-bits='64' id='8c72e5d0'/>
    <qualified-type-def type-id='ee836a0b' const='yes' id='a8f4067b'/>
    <pointer-type-def type-id='a8f4067b' size-in-bits='64' id='4925f183'/>
    <qualified-type-def type-id='8177be8a' const='yes' id='3d7cfe9a'/>
    <pointer-type-def type-id='3d7cfe9a' size-in-bits='64' id='7bc4ef10'/>
    <qualified-type-def type-id='db492c2b' const='yes' id='172ad03b'/>
    <pointer-type-def type-id='172ad03b' size-in-bits='64' id='89658ac3'/>
    <qualified-type-def type-id='588558ab' const='yes' id='e428307b'/>
    <pointer-type-def type-id='e428307b' size-in-bits='64' id='7c440f83'/>
    <qualified-type-def type-id='e268bc6f' const='yes' id='fa09103f'/>
    <pointer-type-def type-id='fa09103f' size-in-bits='64' id='b144510f'/>
    <qualified-type-def type-id='9da381c4' const='yes' id='f07b7694'/>
    <pointer-type-def type-id='f07b7694' size-in-bits='64' id='505bed1a'/>
    <pointer-type-def type-id='38080016' size-in-bits='64' id='11bbf515'/>
    <pointer-type-def type-id='59ae8fb0' size-in-bits='64' id='c0eb8c9d'/>
    <pointer-type-def type-id='f0cc4ff9' size-in-bits='64' id='c07e2558'/>
    <pointer-type-def type-id='c07e2558' size-in-bits='64' id='7894f276'/>
    <pointer-type-def type-id='aae031a0' size-in-bits='64' id='6c0539d5'/>
    <pointer-type-def type-id='6c0539d5' size-in-bits='64' id='0b3a4c6d'/>
    <pointer-type-def type-id='4ccdfb93' size-in-bits='64' id='3d7a8652'/>
    <pointer-type-def type-id='5830d334' size-in-bits='64' id='d30a2f67'/>
    <pointer-type-def type-id='02384094' size-in-bits='64' id='4a88f975'/>
    <pointer-type-def type-id='7c58676e' size-in-bits='64' id='80b0231b'/>
    <pointer-type-def type-id='4a7b1c0a' size-in-bits='64' id='ff72fc83'/>
    <pointer-type-def type-id='ff72fc83' size-in-bits='64' id='cb03be0b'/>
    <pointer-type-def type-id='6660204e' size-in-bits='64' id='1a14233f'/>
    <pointer-type-def type-id='1a14233f' size-in-bits='64' id='22b33a0f'/>
    <pointer-type-def type-id='36a5baee' size-in-bits='64' id='a7fa5731'/>
    <pointer-type-def type-id='8a35cf79' size-in-bits='64' id='af78eaa4'/>
    <pointer-type-def type-id='af78eaa4' size-in-bits='64' id='c9593d8a'/>
    <pointer-type-def type-id='b7d10850' size-in-bits='64' id='38d434ff'/>
    <pointer-type-def type-id='38d434ff' size-in-bits='64' id='4b0f2b4f'/>
    <pointer-type-def type-id='376f505d' size-in-bits='64' id='00c97940'/>
    <pointer-type-def type-id='7de2c989' size-in-bits='64' id='c4acd0c0'/>
    <pointer-type-def type-id='c4acd0c0' size-in-bits='64' id='860ce05e'/>
    <pointer-type-def type-id='386e5c0b' size-in-bits='64' id='486e0d56'/>
    <pointer-type-def type-id='6bee5fb3' size-in-bits='64' id='f7910024'/>
    <pointer-type-def type-id='f7910024' size-in-bits='64' id='c743160a'/>
    <pointer-type-def type-id='b6d085aa' size-in-bits='64' id='aed6150f'/>
    <pointer-type-def type-id='aed6150f' size-in-bits='64' id='6003493f'/>
    <pointer-type-def type-id='8177be8a' size-in-bits='64' id='56fa3c31'/>
    <pointer-type-def type-id='56fa3c31' size-in-bits='64' id='06ec9e81'/>
    <pointer-type-def type-id='588558ab' size-in-bits='64' id='fe32bb46'/>
    <pointer-type-def type-id='fe32bb46' size-in-bits='64' id='95dd0b04'/>
    <pointer-type-def type-id='e268bc6f' size-in-bits='64' id='730a46b0'/>
    <pointer-type-def type-id='730a46b0' size-in-bits='64' id='b32d246e'/>
    <pointer-type-def type-id='95e97e5e' size-in-bits='64' id='7292109c'/>
    <pointer-type-def type-id='59608f7f' size-in-bits='64' id='3d1ad6a3'/>
    <pointer-type-def type-id='1eb3c165' size-in-bits='64' id='0c49a4d1'/>
    <pointer-type-def type-id='e3189017' size-in-bits='64' id='5f705fdf'/>
    <pointer-type-def type-id='7b72666b' size-in-bits='64' id='362a3e87'/>
    <pointer-type-def type-id='54d11c5c' size-in-bits='64' id='e42bb966'/>
    <pointer-type-def type-id='2922fb19' size-in-bits='64' id='1ed1e4cd'/>
    <pointer-type-def type-id='c039af2e' size-in-bits='64' id='debb4ee8'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <pointer-type-def type-id='372c10fc' size-in-bits='64' id='71b26e6e'/>
    <pointer-type-def type-id='eaa32e2f' size-in-bits='64' id='63e171df'/>
    <class-decl name='gr_call' is-struct='yes' visibility='default' is-declaration-only='yes' id='3b4480c5'/>
    <class-decl name='gr_configurations' is-struct='yes' visibility='default' is-declaration-only='yes' id='5045762a'/>
    <class-decl name='gr_costs' is-struct='yes' visibility='default' is-declaration-only='yes' id='f750c225'/>
    <class-decl name='gr_graph' is-struct='yes' visibility='default' is-declaration-only='yes' id='15346e63'/>
    <class-decl name='gr_mailbox' is-struct='yes' visibility='default' is-declaration-only='yes' id='a31c5737'/>
    <class-decl name='gr_node' is-struct='yes' visibility='default' is-declaration-only='yes' id='e7275369'/>
    <class-decl name='gr_plan' is-struct='yes' visibility='default' is-declaration-only='yes' id='b5e88eae'/>
    <class-decl name='gr_plan_cache' is-struct='yes' visibility='default' is-declaration-only='yes' id='057dc557'/>
    <class-decl name='gr_policy' is-struct='yes' visibility='default' is-declaration-only='yes' id='4b76a87b'/>
    <class-decl name='gr_registry' is-struct='yes' visibility='default' is-declaration-only='yes' id='54d52032'/>
    <class-decl name='gr_run' is-struct='yes' visibility='default' is-declaration-only='yes' id='b276cfae'/>
    <class-decl name='gr_runtime' is-struct='yes' visibility='default' is-declaration-only='yes' id='6bc188a7'/>
    <class-decl name='gr_stream' is-struct='yes' visibility='default' is-declaration-only='yes' id='6a8203d9'/>
    <class-decl name='gr_trace' is-struct='yes' visibility='default' is-declaration-only='yes' id='86d88e52'/>
    <class-decl name='uv_loop_s' is-struct='yes' visibility='default' is-declaration-only='yes' id='e3189017'/>
    <type-decl name='variadic parameter type' id='2c1145c5'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='gr_plan_cache_create' mangled-name='gr_plan_cache_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_plan_cache_create'>
      <parameter type-id='aed6150f'/>
      <parameter type-id='ff72fc83'/>
      <parameter type-id='ff227cb8'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='4b0f2b4f'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_plan_cache_destroy' mangled-name='gr_plan_cache_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_plan_cache_destroy'>
      <parameter type-id='38d434ff'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_plan_cache_get' mangled-name='gr_plan_cache_get' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_plan_cache_get'>
      <parameter type-id='38d434ff'/>
      <parameter type-id='7c440f83'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='c9593d8a'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_status_name' mangled-name='gr_status_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_status_name'>
      <parameter type-id='bac9b29c'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gr_now' mangled-name='gr_now' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_now'>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gr_version' mangled-name='gr_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_version'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gr_configurations_load' mangled-name='gr_configurations_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_configurations_load'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='7894f276'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_configurations_save' mangled-name='gr_configurations_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_configurations_save'>
      <parameter type-id='5fe8fbf9'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_configurations_entry' mangled-name='gr_configurations_entry' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_configurations_entry'>
      <parameter type-id='5fe8fbf9'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='c0eb8c9d'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='gr_configurations_destroy' mangled-name='gr_configurations_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_configurations_destroy'>
      <parameter type-id='c07e2558'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_costs_create' mangled-name='gr_costs_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_costs_create'>
      <parameter type-id='0b3a4c6d'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_costs_load' mangled-name='gr_costs_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_costs_load'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='0b3a4c6d'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_costs_save' mangled-name='gr_costs_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_costs_save'>
      <parameter type-id='8806e38e'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_costs_count' mangled-name='gr_costs_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_costs_count'>
      <parameter type-id='8806e38e'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='gr_costs_destroy' mangled-name='gr_costs_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_costs_destroy'>
      <parameter type-id='6c0539d5'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_runtime_device' mangled-name='gr_runtime_device' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_runtime_device'>
      <parameter type-id='aed6150f'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='d30a2f67'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='gr_runtime_withdraw' mangled-name='gr_runtime_withdraw' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_runtime_withdraw'>
      <parameter type-id='aed6150f'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='c894953d'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_graph_load' mangled-name='gr_graph_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_graph_load'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='cfdd5f43'/>
      <parameter type-id='cb03be0b'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_graph_load_bytes' mangled-name='gr_graph_load_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_graph_load_bytes'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='cfdd5f43'/>
      <parameter type-id='cb03be0b'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_create_model_node' mangled-name='gr_create_model_node' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_create_model_node'>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='a7fa5731'/>
    </function-decl>
    <function-decl name='gr_tensor_load' mangled-name='gr_tensor_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_tensor_load'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='95dd0b04'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_tensor_load_bytes' mangled-name='gr_tensor_load_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_tensor_load_bytes'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='95dd0b04'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_tensor_save' mangled-name='gr_tensor_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_tensor_save'>
      <parameter type-id='7c440f83'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_create_function_node' mangled-name='gr_create_function_node' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_create_function_node'>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='6dbdb914'/>
      <return type-id='a7fa5731'/>
    </function-decl>
    <function-decl name='gr_call_user' mangled-name='gr_call_user' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_call_user'>
      <parameter type-id='8188c6c4'/>
      <return type-id='eaa32e2f'/>
    </function-decl>
    <function-decl name='gr_call_state' mangled-name='gr_call_state' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_call_state'>
      <parameter type-id='8188c6c4'/>
      <return type-id='eaa32e2f'/>
    </function-decl>
    <function-decl name='gr_call_input' mangled-name='gr_call_input' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_call_input'>
      <parameter type-id='8188c6c4'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='7c440f83'/>
    </function-decl>
    <function-decl name='gr_call_output' mangled-name='gr_call_output' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_call_output'>
      <parameter type-id='8188c6c4'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='7c440f83'/>
    </function-decl>
    <function-decl name='gr_call_set_shape' mangled-name='gr_call_set_shape' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_call_set_shape'>
      <parameter type-id='11bbf515'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='6b179b02'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_call_set_pointer' mangled-name='gr_call_set_pointer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_call_set_pointer'>
      <parameter type-id='11bbf515'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_call_reserve' mangled-name='gr_call_reserve' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_call_reserve'>
      <parameter type-id='11bbf515'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_call_range' mangled-name='gr_call_range' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_call_range'>
      <parameter type-id='8188c6c4'/>
      <return type-id='ac913adf'/>
    </function-decl>
    <function-decl name='gr_call_index' mangled-name='gr_call_index' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_call_index'>
      <parameter type-id='8188c6c4'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='9da381c4'/>
    </function-decl>
    <function-decl name='gr_call_extent' mangled-name='gr_call_extent' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_call_extent'>
      <parameter type-id='8188c6c4'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='9da381c4'/>
    </function-decl>
    <function-decl name='gr_call_shared' mangled-name='gr_call_shared' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_call_shared'>
      <parameter type-id='8188c6c4'/>
      <return type-id='eaa32e2f'/>
    </function-decl>
    <function-decl name='gr_call_scratch' mangled-name='gr_call_scratch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_call_scratch'>
      <parameter type-id='8188c6c4'/>
      <return type-id='eaa32e2f'/>
    </function-decl>
    <function-decl name='gr_call_phase' mangled-name='gr_call_phase' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_call_phase'>
      <parameter type-id='8188c6c4'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='gr_call_next_phase' mangled-name='gr_call_next_phase' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_call_next_phase'>
      <parameter type-id='11bbf515'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_call_int' mangled-name='gr_call_int' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_call_int'>
      <parameter type-id='8188c6c4'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='9da381c4'/>
      <return type-id='9da381c4'/>
    </function-decl>
    <function-decl name='gr_call_float' mangled-name='gr_call_float' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_call_float'>
      <parameter type-id='8188c6c4'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='a6c45d85'/>
      <return type-id='a6c45d85'/>
    </function-decl>
    <function-decl name='gr_call_string' mangled-name='gr_call_string' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_call_string'>
      <parameter type-id='8188c6c4'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gr_call_ints' mangled-name='gr_call_ints' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_call_ints'>
      <parameter type-id='8188c6c4'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='7292109c'/>
      <return type-id='505bed1a'/>
    </function-decl>
    <function-decl name='gr_call_floats' mangled-name='gr_call_floats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_call_floats'>
      <parameter type-id='8188c6c4'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='7292109c'/>
      <return type-id='bc47ccdc'/>
    </function-decl>
    <function-decl name='gr_call_strings' mangled-name='gr_call_strings' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_call_strings'>
      <parameter type-id='8188c6c4'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='7292109c'/>
      <return type-id='13956559'/>
    </function-decl>
    <function-decl name='gr_call_tensor' mangled-name='gr_call_tensor' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_call_tensor'>
      <parameter type-id='8188c6c4'/>
      <parameter type-id='80f4b756'/>
      <return type-id='7c440f83'/>
    </function-decl>
    <function-decl name='gr_call_fail' mangled-name='gr_call_fail' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_call_fail'>
      <parameter type-id='11bbf515'/>
      <parameter type-id='80f4b756'/>
      <parameter is-variadic='yes'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_call_stopped' mangled-name='gr_call_stopped' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_call_stopped'>
      <parameter type-id='8188c6c4'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='gr_graph_create' mangled-name='gr_graph_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_graph_create'>
      <return type-id='ff72fc83'/>
    </function-decl>
    <function-decl name='gr_graph_create_with' mangled-name='gr_graph_create_with' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_graph_create_with'>
      <parameter type-id='cfdd5f43'/>
      <return type-id='ff72fc83'/>
    </function-decl>
    <function-decl name='gr_graph_destroy' mangled-name='gr_graph_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_graph_destroy'>
      <parameter type-id='ff72fc83'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_root' mangled-name='gr_root' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_root'>
      <parameter type-id='ff72fc83'/>
      <return type-id='a7fa5731'/>
    </function-decl>
    <function-decl name='gr_create_node' mangled-name='gr_create_node' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_create_node'>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='a7fa5731'/>
    </function-decl>
    <function-decl name='gr_create_constant_node' mangled-name='gr_create_constant_node' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_create_constant_node'>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='7c440f83'/>
      <return type-id='a7fa5731'/>
    </function-decl>
    <function-decl name='gr_create_internal_node' mangled-name='gr_create_internal_node' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_create_internal_node'>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='80f4b756'/>
      <return type-id='a7fa5731'/>
    </function-decl>
    <function-decl name='gr_make_map' mangled-name='gr_make_map' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_make_map'>
      <parameter type-id='a7fa5731'/>
      <return type-id='a7fa5731'/>
    </function-decl>
    <function-decl name='gr_set_whole' mangled-name='gr_set_whole' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_set_whole'>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_create_if_node' mangled-name='gr_create_if_node' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_create_if_node'>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='80f4b756'/>
      <return type-id='a7fa5731'/>
    </function-decl>
    <function-decl name='gr_branch' mangled-name='gr_branch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_branch'>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='c894953d'/>
      <return type-id='a7fa5731'/>
    </function-decl>
    <function-decl name='gr_name_output' mangled-name='gr_name_output' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_name_output'>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_set_hint' mangled-name='gr_set_hint' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_set_hint'>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_set_instances' mangled-name='gr_set_instances' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_set_instances'>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_set_extent_from' mangled-name='gr_set_extent_from' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_set_extent_from'>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_set_int' mangled-name='gr_set_int' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_set_int'>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='9da381c4'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_set_ints' mangled-name='gr_set_ints' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_set_ints'>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_set_float' mangled-name='gr_set_float' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_set_float'>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='a6c45d85'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_set_floats' mangled-name='gr_set_floats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_set_floats'>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='bc47ccdc'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_set_string' mangled-name='gr_set_string' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_set_string'>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_set_strings' mangled-name='gr_set_strings' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_set_strings'>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='13956559'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_set_tensor' mangled-name='gr_set_tensor' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_set_tensor'>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='7c440f83'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_add_input' mangled-name='gr_add_input' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_add_input'>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='6b179b02'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='gr_name_extent' mangled-name='gr_name_extent' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_name_extent'>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_set_default' mangled-name='gr_set_default' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_set_default'>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='7c440f83'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_add_output' mangled-name='gr_add_output' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_add_output'>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='80f4b756'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='gr_create_edge' mangled-name='gr_create_edge' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_create_edge'>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='f0981eec'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_create_delay' mangled-name='gr_create_delay' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_create_delay'>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='7c440f83'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_bind_input' mangled-name='gr_bind_input' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_bind_input'>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_bind_output' mangled-name='gr_bind_output' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_bind_output'>
      <parameter type-id='a7fa5731'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_node_extent_name' mangled-name='gr_node_extent_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_node_extent_name'>
      <parameter type-id='cae8ab5c'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gr_node_input_count' mangled-name='gr_node_input_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_node_input_count'>
      <parameter type-id='cae8ab5c'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='gr_node_output_count' mangled-name='gr_node_output_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_node_output_count'>
      <parameter type-id='cae8ab5c'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='gr_node_input' mangled-name='gr_node_input' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_node_input'>
      <parameter type-id='cae8ab5c'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='00c97940'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='gr_node_output' mangled-name='gr_node_output' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_node_output'>
      <parameter type-id='cae8ab5c'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='00c97940'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='gr_node_find_input' mangled-name='gr_node_find_input' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_node_find_input'>
      <parameter type-id='cae8ab5c'/>
      <parameter type-id='80f4b756'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='gr_node_find_output' mangled-name='gr_node_find_output' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_node_find_output'>
      <parameter type-id='cae8ab5c'/>
      <parameter type-id='80f4b756'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='gr_mailbox_create' mangled-name='gr_mailbox_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_mailbox_create'>
      <parameter type-id='5f705fdf'/>
      <parameter type-id='22b33a0f'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_mailbox_destroy' mangled-name='gr_mailbox_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_mailbox_destroy'>
      <parameter type-id='1a14233f'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_compile' mangled-name='gr_compile' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_compile'>
      <parameter type-id='aed6150f'/>
      <parameter type-id='c558b390'/>
      <parameter type-id='ff227cb8'/>
      <parameter type-id='c9593d8a'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_compile_and_destroy' mangled-name='gr_compile_and_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_compile_and_destroy'>
      <parameter type-id='aed6150f'/>
      <parameter type-id='ff72fc83'/>
      <parameter type-id='ff227cb8'/>
      <parameter type-id='c9593d8a'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_plan_destroy' mangled-name='gr_plan_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_plan_destroy'>
      <parameter type-id='af78eaa4'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_plan_input_count' mangled-name='gr_plan_input_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_plan_input_count'>
      <parameter type-id='169ee959'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='gr_plan_output_count' mangled-name='gr_plan_output_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_plan_output_count'>
      <parameter type-id='169ee959'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='gr_plan_input' mangled-name='gr_plan_input' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_plan_input'>
      <parameter type-id='169ee959'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='00c97940'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='gr_plan_output' mangled-name='gr_plan_output' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_plan_output'>
      <parameter type-id='169ee959'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='00c97940'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='gr_plan_find_input' mangled-name='gr_plan_find_input' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_plan_find_input'>
      <parameter type-id='169ee959'/>
      <parameter type-id='80f4b756'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='gr_plan_find_output' mangled-name='gr_plan_find_output' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_plan_find_output'>
      <parameter type-id='169ee959'/>
      <parameter type-id='80f4b756'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='gr_plan_variant' mangled-name='gr_plan_variant' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_plan_variant'>
      <parameter type-id='169ee959'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gr_plan_configuration' mangled-name='gr_plan_configuration' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_plan_configuration'>
      <parameter type-id='169ee959'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='c0eb8c9d'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='gr_plan_warning' mangled-name='gr_plan_warning' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_plan_warning'>
      <parameter type-id='169ee959'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gr_registry_create' mangled-name='gr_registry_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_registry_create'>
      <parameter type-id='860ce05e'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_registry_destroy' mangled-name='gr_registry_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_registry_destroy'>
      <parameter type-id='c4acd0c0'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_registry_add_function' mangled-name='gr_registry_add_function' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_registry_add_function'>
      <parameter type-id='c4acd0c0'/>
      <parameter type-id='6dbdb914'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_registry_add_plugin' mangled-name='gr_registry_add_plugin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_registry_add_plugin'>
      <parameter type-id='c4acd0c0'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_registry_find_policy' mangled-name='gr_registry_find_policy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_registry_find_policy'>
      <parameter type-id='389c0689'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='ca368de0'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_plugin_main' mangled-name='gr_plugin_main' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_plugin_main'>
      <parameter type-id='c4acd0c0'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_run_create' mangled-name='gr_run_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_run_create'>
      <parameter type-id='af78eaa4'/>
      <parameter type-id='c743160a'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_run_destroy' mangled-name='gr_run_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_run_destroy'>
      <parameter type-id='f7910024'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_launch' mangled-name='gr_launch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_launch'>
      <parameter type-id='f7910024'/>
      <parameter type-id='7c440f83'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='aa93aeee'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_wait' mangled-name='gr_wait' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_wait'>
      <parameter type-id='f7910024'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_wait_for' mangled-name='gr_wait_for' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_wait_for'>
      <parameter type-id='f7910024'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_run_cancel' mangled-name='gr_run_cancel' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_run_cancel'>
      <parameter type-id='f7910024'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_request_tensor' mangled-name='gr_request_tensor' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_request_tensor'>
      <parameter type-id='f7910024'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='f17b219d'/>
      <parameter type-id='fe32bb46'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_run_variant' mangled-name='gr_run_variant' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_run_variant'>
      <parameter type-id='05dcdd4b'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gr_run_counters' mangled-name='gr_run_counters' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_run_counters'>
      <parameter type-id='05dcdd4b'/>
      <parameter type-id='3d7a8652'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='gr_runtime_create' mangled-name='gr_runtime_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_runtime_create'>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='4925f183'/>
      <parameter type-id='6003493f'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_runtime_destroy' mangled-name='gr_runtime_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_runtime_destroy'>
      <parameter type-id='aed6150f'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_runtime_threads' mangled-name='gr_runtime_threads' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_runtime_threads'>
      <parameter type-id='8c72e5d0'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='gr_runtime_instruction_set' mangled-name='gr_runtime_instruction_set' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_runtime_instruction_set'>
      <parameter type-id='8c72e5d0'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gr_stream_create' mangled-name='gr_stream_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_stream_create'>
      <parameter type-id='af78eaa4'/>
      <parameter type-id='89658ac3'/>
      <parameter type-id='06ec9e81'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_stream_destroy' mangled-name='gr_stream_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_stream_destroy'>
      <parameter type-id='56fa3c31'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_push' mangled-name='gr_push' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_push'>
      <parameter type-id='56fa3c31'/>
      <parameter type-id='646866db'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_pop' mangled-name='gr_pop' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_pop'>
      <parameter type-id='56fa3c31'/>
      <parameter type-id='486e0d56'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_release_result' mangled-name='gr_release_result' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_release_result'>
      <parameter type-id='56fa3c31'/>
      <parameter type-id='486e0d56'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_stream_close' mangled-name='gr_stream_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_stream_close'>
      <parameter type-id='56fa3c31'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_stream_cancel' mangled-name='gr_stream_cancel' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_stream_cancel'>
      <parameter type-id='56fa3c31'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_stream_counters' mangled-name='gr_stream_counters' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_stream_counters'>
      <parameter type-id='7bc4ef10'/>
      <parameter type-id='3d7a8652'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='gr_tensor_wrap' mangled-name='gr_tensor_wrap' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_tensor_wrap'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='6b179b02'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='588558ab'/>
    </function-decl>
    <function-decl name='gr_tensor_create' mangled-name='gr_tensor_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_tensor_create'>
      <parameter type-id='6b179b02'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='95dd0b04'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_tensor_destroy' mangled-name='gr_tensor_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_tensor_destroy'>
      <parameter type-id='fe32bb46'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_tensor_count' mangled-name='gr_tensor_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_tensor_count'>
      <parameter type-id='7c440f83'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='gr_tensor_bytes' mangled-name='gr_tensor_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_tensor_bytes'>
      <parameter type-id='7c440f83'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='gr_type_name' mangled-name='gr_type_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_type_name'>
      <parameter type-id='6b179b02'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gr_type_size' mangled-name='gr_type_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_type_size'>
      <parameter type-id='6b179b02'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='gr_trace_create' mangled-name='gr_trace_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_trace_create'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b32d246e'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-decl name='gr_trace_destroy' mangled-name='gr_trace_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_trace_destroy'>
      <parameter type-id='730a46b0'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_trace_clear' mangled-name='gr_trace_clear' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_trace_clear'>
      <parameter type-id='730a46b0'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gr_trace_event' mangled-name='gr_trace_event' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_trace_event'>
      <parameter type-id='b144510f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='80b0231b'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='gr_trace_lost' mangled-name='gr_trace_lost' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_trace_lost'>
      <parameter type-id='b144510f'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gr_trace_save' mangled-name='gr_trace_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gr_trace_save'>
      <parameter type-id='b144510f'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='4a88f975'/>
      <return type-id='bac9b29c'/>
    </function-decl>
    <function-type size-in-bits='64' id='59608f7f'>
      <parameter type-id='11bbf515'/>
      <return type-id='bac9b29c'/>
    </function-type>
    <function-type size-in-bits='64' id='1eb3c165'>
      <parameter type-id='11bbf515'/>
      <parameter type-id='63e171df'/>
      <return type-id='bac9b29c'/>
    </function-type>
    <function-type size-in-bits='64' id='7b72666b'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f7910024'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='54d11c5c'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='56fa3c31'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='2922fb19'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='c039af2e'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='372c10fc'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='eaa32e2f'/>
    </function-type>
  </abi-instr>
</abi-corpus>
