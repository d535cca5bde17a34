# Two stand-ins for the CUDA module, which load as it does: its own sources on an emulation of CUDA, and the
# simulated GPU with guarded memory. They need no toolkit. Sanitizers cannot follow the emulation's fibres.
if get_option('cuda').disabled() or get_option('b_sanitize') != 'none'
  subdir_done()
endif
if not add_languages('cpp', native: false, required: false)
  subdir_done()
endif

cpp = meson.get_compiler('cpp')
emulated_flags = cuda_flags + ['-I' + meson.current_source_dir() / 'emulation']
driver = shared_library('cuda', 'guarded_memory.cpp', 'emulation/runtime.cpp', 'emulation/threads.cpp',
                        soversion: '1', build_by_default: false, cpp_args: emulated_flags + ['-O2'])
cublas = shared_library('cublas', 'emulation/cublas.cpp', soversion: '0', cpp_args: emulated_flags + ['-O2'],
                        link_with: driver, build_by_default: false)

# A GPU faults on a misaligned access, so the emulation does too.
emulated_objects = []
foreach name, source : cuda_units
  emulated_objects += custom_target(input: source, output: name + '.o', depfile: name + '.d',
    command: [cpp.cmd_array(), emulated_flags, cuda_host_flags, '-O1', '-g1', '-DTT_OLDEST_ARCHITECTURE=75',
              '-fsanitize=alignment,bounds,shift-exponent,integer-divide-by-zero',
              '-fsanitize-undefined-trap-on-error', '-MD', '-MF', '@DEPFILE@',
              '-x', 'c++', '-c', '-o', '@OUTPUT@', '@INPUT@'])
endforeach
gpu_stand_ins = [
  cublas,
  shared_library('emulated', emulated_objects, name_prefix: '', link_with: driver, link_language: 'cpp',
                 dependencies: cc.find_library('dl'), build_by_default: false),
  shared_library('guarded', 'guarded_device.cpp', name_prefix: '', link_with: driver,
                 cpp_args: cuda_flags + ['-Wno-unused-parameter'], build_by_default: false),
]
