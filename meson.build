project('tensortutor', 'c', version: '0.1.0', meson_version: '>= 0.61',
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
  dependency('libtommath'),
  dependency('ncursesw'),
  dependency('md4c'),
  dependency('sqlite3'),
  dependency('libseccomp'),
  # These two are opened at first use.
  dependency('libarchive').partial_dependency(compile_args: true, includes: true),
  dependency('openblas').partial_dependency(compile_args: true, includes: true),
]

list = ['sh', '-c', 'find "$@" 2>/dev/null | LC_ALL=C sort', 'list']
bulk = ['-path', 'engine/cpu/*', '-o', '-path', 'engine/create/draws.c', '-o', '-path', 'runtime/chance.c']
kernel_sources = files(run_command(list, 'runtime', 'engine', '-name', '*.c', '(', bulk, ')', check: true).stdout().split())
sources = files(run_command(list, 'runtime', 'interp', 'engine', 'bindings', 'grader', 'tui', 'cli',
  '-name', '*.c', '!', '-path', 'cli/main.c', '!', '-path', 'engine/cuda/*', '!', '(', bulk, ')', check: true).stdout().split())
lessons = files(run_command(list, 'lessons', '-name', '*.json', check: true).stdout().split())
translations = files(run_command(list, 'po/ko', '-name', '*.po', check: true).stdout().split())

# Files inside the program; see runtime/embed.h.
korean = custom_target(output: 'ko.po', input: translations,
                       command: ['msgcat', '--use-first', '-o', '@OUTPUT@', '@INPUT@'])
embedded = {
  'korean_catalogue': custom_target(output: 'ko.mo', input: korean,
                                    command: ['msgfmt', '--check-format', '-o', '@OUTPUT@', '@INPUT@']),
  'course': custom_target(output: 'course.bundle', input: lessons,
                          command: [files('scripts/bundle-files'), '@OUTPUT@', lessons]),
}
foreach path : run_command(list, 'interp', 'bindings', 'grader', 'tui', 'cli', '-name', '*.txt', '-o',
                           '-name', '*.json', '-o', '-name', '*.html', '-o', '-name', '*.css', '-o',
                           '-name', '*.sh', check: true).stdout().split()
  embedded += {path.split('/')[-1].underscorify(): files(path)}
endforeach
foreach name, file : embedded
  sources += custom_target(output: name + '.o', input: [files('runtime/embed.S'), file],
    command: [cc.cmd_array()[-1], '-c', '-DNAME=' + name, '-DPATH="@INPUT1@"', '-o', '@OUTPUT@', '@INPUT0@'])
endforeach

# Outside the kernels, loops are short and structs small: vectors and `rep stos` there only stall the processor.
scalar = get_option('optimization') == '0' ? [] : cc.get_supported_arguments(
  '-fno-tree-slp-vectorize', '-fvect-cost-model=very-cheap', '-mstringop-strategy=libcall')
kernels = static_library('kernels', kernel_sources, include_directories: root, dependencies: libraries,
                         pic: false, c_args: '-fPIE')
core = static_library('tensortutor', sources, include_directories: root, dependencies: libraries,
                      pic: false, c_args: ['-fPIE', scalar], link_whole: kernels)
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
