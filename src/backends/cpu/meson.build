sources += files(
  'attention.c',
  'backend.c',
  'chain.c',
  'channel_norm.c',
  'concat.c',
  'convolution.c',
  'einsum.c',
  'elementwise.c',
  'gemm.c',
  'instruction_sets.c',
  'int8/binary.c',
  'int8/dynamic.c',
  'int8/convolution.c',
  'int8/depthwise.c',
  'int8/gemm.c',
  'int8/panels.c',
  'int8/product.c',
  'int8/terms.c',
  'int8/pool.c',
  'int8/sliding.c',
  'int8/unary.c',
  'int8/winograd.c',
  'kernels/portable.c',
  'layout.c',
  'mixing.c',
  'pad.c',
  'panels.c',
  'perforation.c',
  'pieces.c',
  'product.c',
  'product_tiles.c',
  'recurrence.c',
  'reduction.c',
  'resize.c',
  'row_norm.c',
  'sampled_filter.c',
  'sampled_window.c',
  'scale_and_shift.c',
  'slice.c',
  'softmax.c',
  'sweep.c',
  'tiling.c',
  'transposed_convolution.c',
  'unary.c',
  'window.c',
  'winograd.c',
)

# Only these files may use more than the baseline; instruction_sets.c asks the processor first.
if host_machine.cpu_family() == 'x86_64'
  x86_flags = {
    'avx2': ['-mavx2', '-mfma'],
    'avx512': ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl'],
  }
  x86_options = {'kernels': [], 'int8/kernels': is_optimising_fully ? ['optimization=2'] : []}
  foreach name, flags : x86_flags
    foreach folder, options : x86_options
      kernel_libraries += static_library(
        folder.underscorify() + '_' + name,
        folder / name + '.c',
        c_args: flags,
        override_options: options,
        include_directories: internal_includes,
        gnu_symbol_visibility: 'hidden',
        pic: true,
      )
    endforeach
  endforeach
endif

# With no vector registers, gcc's higher levels are very slow to compile these unrolled kernels.
portable_options = is_optimising_fully ? ['optimization=s'] : []
kernel_libraries += static_library(
  'int8_kernels_portable',
  'int8/kernels/portable.c',
  override_options: host_machine.cpu_family() == 'arm' ? ['optimization=1'] : portable_options,
  include_directories: internal_includes,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
