sources += files(
  'arena.c', 'budget.c', 'error.c', 'file.c', 'language.c', 'memory.c', 'pool.c', 'text.c',
)

kernel_sources += files(
  'chance.c',
)
