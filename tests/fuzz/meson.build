# Built by scripts/fuzz alone: it needs clang.
executable('fuzzer', 'entry.c', 'mutator.c', 'targets.c', dependencies: product,
           link_args: '-fsanitize=fuzzer', build_by_default: false)
