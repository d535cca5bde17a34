subdir('fuzz')

check = dependency('check', required: get_option('tests'))
if not check.found()
  subdir_done()
endif

test_sources = files(run_command(list, '.', '-name', '*.c', '!', '-path', './fuzz/entry.c', '!', '-path', './fuzz/mutator.c', check: true).stdout().split())

# The folders that have pytest files. Debian's own Python has the packages that scripts/setup installs.
test_folders = ['backend', 'batch', 'cli', 'differential', 'fuzz', 'grader', 'project', 'tui']
python = find_program('/usr/bin/python3', 'python3')

gpu_stand_ins = []
subdir('backend')
