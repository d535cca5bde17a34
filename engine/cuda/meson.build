# The CUDA module. Meson's own CUDA rule misses changes to headers, so nvcc is called directly.
fs = import('fs')
cuda_units = {}
foreach name : ['call', 'index', 'map', 'map_float32', 'map_float64', 'map_int32', 'map_int64', 'memory',
                'module', 'product', 'range', 'reduce', 'scan', 'select', 'softmax',
                'solve', 'sort']
  cuda_units += {name: files(name + '.cu')}
endforeach
cuda_flags = ['-std=c++17', '-I' + meson.project_source_root()]
cuda_host_flags = ['-fPIC', '-fvisibility=hidden', '-fwrapv', '-fno-strict-aliasing', '-ffp-contract=off',
                   '-Wall', '-Wextra', '-Wno-unused-parameter', '-Wno-unknown-pragmas']
if get_option('werror')
  cuda_host_flags += '-Werror'
endif

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
if not nvcc.found()
  subdir_done()
endif

# A toolkit that is too old, or does not suit the C compiler, should not cost a learner the whole build.
probe = run_command(nvcc, '-std=c++17', '-arch=sm_90', '-x', 'cu', '-E', 'probe.cuh', check: false)
if probe.returncode() != 0
  assert(not get_option('cuda').enabled(), 'nvcc cannot build the CUDA module: ' + probe.stderr())
  warning('Building without the CUDA module, because nvcc cannot build it: ' + probe.stderr())
  subdir_done()
endif

# Code for sm_N0 serves every later N.x. The oldest architecture's PTX is the source of them all, and is kept
# for cards that are newer than any. A debug build has only the oldest.
known = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
architectures = []
foreach number : get_option('buildtype') == 'debug' ? ['75'] : ['75', '80', '90', '100', '120']
  if 'sm_' + number in known
    architectures += number
  endif
endforeach
oldest = architectures[0]
targets = ['-arch=compute_' + oldest, '-code=compute_@0@,sm_@1@'.format(oldest, ',sm_'.join(architectures))]

cuda_objects = []
foreach name, source : cuda_units
  cuda_objects += custom_target(input: source, output: name + '.o', depfile: name + '.d',
    command: [nvcc, cuda_flags, targets, '-O2', '--fmad=false', '-DNVTX_DISABLE',
              get_option('werror') ? ['-Werror=all-warnings'] : [],
              '-DTT_OLDEST_ARCHITECTURE=' + oldest, '-Xcompiler=' + ','.join(cuda_host_flags),
              '-MD', '-MF', '@DEPFILE@', '-c', '-o', '@OUTPUT@', '@INPUT@'])
endforeach

# cuBLAS is opened by name, and is looked for in the toolkit if the system's search path lacks it.
toolkit = fs.parent(fs.parent(nvcc.full_path()))
program += custom_target(input: cuda_objects, output: 'tensortutor-cuda.so',
  command: [nvcc, targets, '-shared', '--cudart=static', '--no-device-link',
            '-Xcompiler=-static-libstdc++,-static-libgcc',
            '-Xlinker=--no-undefined,--exclude-libs=ALL,--enable-new-dtags,-rpath=@0@/lib64:@0@/lib'.format(toolkit),
            '-o', '@OUTPUT@', '@INPUT@', '-ldl'],
  build_by_default: true, install: true, install_dir: get_option('bindir') / '../lib/tensortutor')
