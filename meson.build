project('tensortutor', 'c', version: '0.4.0', meson_version: '>= 0.61',
        default_options: ['c_std=gnu11', 'buildtype=release', 'warning_level=2'])

cc = meson.get_compiler('c')
root = include_directories('.')
add_project_arguments(
  '-D_GNU_SOURCE', '-DTT_VERSION="@0@"'.format(meson.project_version()),
  '-fno-math-errno', '-fno-trapping-math', '-ffp-contract=off', '-fwrapv', '-fno-strict-aliasing',
  '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Werror=implicit-function-declaration',
  '-Wno-missing-field-initializers', '-Wno-unused-parameter',
  language: 'c')

libraries = [
  cc.find_library('m'),
  cc.find_library('dl'),
  dependency('openmp'),
  dependency('libcjson'),
  dependency('libutf8proc'),
  dependency('gmp'),
  dependency('ncursesw'),
  dependency('md4c'),
  dependency('sqlite3'),
  dependency('libseccomp'),
  # These two are opened at first use.
  dependency('libarchive').partial_dependency(compile_args: true, includes: true),
  dependency('openblas').partial_dependency(compile_args: true, includes: true),
]

sources = []
kernel_sources = [] # Loops over many elements.
embedded = {} # Files inside the program; see runtime/embed.h.
foreach folder : ['runtime', 'interp', 'engine', 'bindings', 'grader', 'tui', 'cli', 'lessons', 'po']
  subdir(folder)
endforeach

foreach name, file : embedded
  sources += custom_target(output: name + '.o', input: [files('runtime/embed.S'), file],
    command: [cc.cmd_array()[-1], '-c', '-DNAME=' + name, '-DPATH="@INPUT1@"', '-o', '@OUTPUT@', '@INPUT0@'])
endforeach

optimises = get_option('optimization') != '0'
# Outside the kernels, loops are short and structs small: vectors and `rep stos` there only stall the processor.
scalar = not optimises ? [] : cc.get_supported_arguments(
  '-fno-tree-slp-vectorize', '-fvect-cost-model=very-cheap', '-mstringop-strategy=libcall')
# Within them, a short copy or fill must stay in whole vectors, or what it holds cannot stay in registers.
whole_vectors = not optimises ? [] : cc.get_supported_arguments(
  '-fno-tree-loop-distribute-patterns', '-mmove-max=512', '-mstore-max=512', '-mstringop-strategy=libcall')
kernels = static_library('kernels', kernel_sources, include_directories: root, dependencies: libraries,
                         pic: false, c_args: ['-fPIE', whole_vectors])
# Sharing code between the dispatch loop's instructions would put the work of a few into all.
unshared = not optimises ? [] : cc.get_supported_arguments(
  '-fno-gcse', '-fno-crossjumping', '-fno-tree-pre', '-fno-code-hoisting', '-fno-tree-tail-merge',
  '--param=max-goto-duplication-insns=32')
dispatch = static_library('dispatch', 'interp/vm/dispatch.c', include_directories: root, pic: false,
                          c_args: ['-fPIE', scalar, unshared])
core = static_library('tensortutor', sources, include_directories: root, dependencies: libraries,
                      pic: false, c_args: ['-fPIE', scalar], link_whole: [kernels, dispatch])
product = declare_dependency(link_with: core, include_directories: root, dependencies: libraries)

tensortutor = executable('tensortutor', 'cli/main.c', dependencies: product, install: true)
program = [tensortutor]
subdir('engine/cuda')
subdir('packaging')
subdir('tests')

# Nothing below is built until `meson test` needs it.
if check.found()
  unit = executable('unit-tests', test_sources, dependencies: [product, check], build_by_default: false)
  test('unit', unit, workdir: meson.project_source_root(), timeout: 900, priority: 1,
       env: {'ASAN_OPTIONS': 'allocator_may_return_null=1'}) # Some tests ask for too much on purpose.
  foreach folder : test_folders
    test(folder, python, args: ['-m', 'pytest', '-q', 'tests' / folder], workdir: meson.project_source_root(),
         env: {'TENSORTUTOR': tensortutor.full_path()}, depends: [program, unit, gpu_stand_ins], timeout: 900)
  endforeach
endif
