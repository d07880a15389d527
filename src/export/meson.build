# The exporter is no part of the installed library.
export_sources = files(
  'affine.c',
  'backend.c',
  'binary.c',
  'bundle.c',
  'c_text.c',
  'convolution.c',
  'convolution_layer.c',
  'costs.c',
  'embedding.c',
  'header.c',
  'helium.c',
  'layer.c',
  'layouts.c',
  'lines.c',
  'movement.c',
  'naming.c',
  'pooling.c',
  'self_test.c',
  'source.c',
  'user_calls.c',
  'remapping.c',
  'source.c',
  'unary.c',
)

# The files that bundles embed, by their paths under src/.
bundle_kernels = [
  'backends/arm/helium/average_pool_s8.h',
  'backends/arm/helium/binary_f32.h',
  'backends/arm/helium/binary_s8.h',
  'backends/arm/helium/conv_f32.h',
  'backends/arm/helium/conv_s8.h',
  'backends/arm/helium/conv_s8_shape.h',
  'backends/arm/helium/depthwise_s8.h',
  'backends/arm/helium/filters_s8.h',
  'backends/arm/helium/floats.h',
  'backends/arm/helium/max_pool_s8.h',
  'backends/arm/helium/pool_f32.h',
  'backends/arm/helium/rescale.h',
  'backends/arm/helium/runs.h',
  'backends/arm/helium/vectors.h',
  'export/kernels/activate_f32.h',
  'export/kernels/activation.h',
  'export/kernels/affine.h',
  'export/kernels/average_pool_s8.h',
  'export/kernels/average_s8_shape.h',
  'export/kernels/axis.h',
  'export/kernels/binary_f32.h',
  'export/kernels/binary_s8.h',
  'export/kernels/binary_s8_shape.h',
  'export/kernels/binary_shape.h',
  'export/kernels/broadcast.h',
  'export/kernels/conv_f32.h',
  'export/kernels/conv_f32_shape.h',
  'export/kernels/conv_s8.h',
  'export/kernels/conv_s8_shape.h',
  'export/kernels/elementary.h',
  'export/kernels/extreme_s8.h',
  'export/kernels/float_bits.h',
  'export/kernels/gather_f32.h',
  'export/kernels/gather_s8.h',
  'export/kernels/gather_shape.h',
  'export/kernels/kernel.h',
  'export/kernels/lines.h',
  'export/kernels/lookup_s8.h',
  'export/kernels/max_pool_s8.h',
  'export/kernels/multiply_s8.h',
  'export/kernels/pool_f32.h',
  'export/kernels/pool_shape.h',
  'export/kernels/reduce_f32.h',
  'export/kernels/remap.h',
  'export/kernels/rescale.h',
  'export/kernels/scatter.h',
  'export/kernels/softmax_f32.h',
  'export/kernels/softmax_s8.h',
  'export/kernels/standardize_f32.h',
  'export/kernels/unary_f32.h',
]

kernel_texts = ''
foreach path : bundle_kernels
  text = import('fs').read('..' / path)
  # Two question marks could start a trigraph.
  foreach escape : [['\\', '\\\\'], ['"', '\\"'], ['?', '\\?'], ['\n', '\\n']]
    text = text.replace(escape[0], escape[1])
  endforeach
  kernel_texts += '{"' + path + '", "' + text + '"},'
endforeach

export_library = static_library(
  'export',
  export_sources,
  configure_file(output: 'kernel_texts.h', configuration: {'KERNEL_TEXTS': kernel_texts}),
  dependencies: internal_dep,
  gnu_symbol_visibility: 'hidden',
)
export_dep = declare_dependency(link_with: export_library, dependencies: internal_dep)
