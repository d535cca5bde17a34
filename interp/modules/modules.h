/* The standard modules, and the parts of the builtins module. */
#pragma once

#include "interp/types/common.h"

#define PY_MODULE(module_name, definer)                                        \
    {                                                                          \
        .header = PY_STATIC_MODULE, .name = (module_name), .define = (definer) \
    }

extern Module py_collections_module, py_copy_module, py_functools_module, py_future_module,
    py_itertools_module, py_math_module, py_operator_module, py_random_module, py_time_module,
    py_typing_module, py_warnings_module, py_pprint_module, py_string_module, py_sys_module, py_timeit_module,
    py_dataclasses_module, py_os_module, py_heapq_module, py_bisect_module, py_statistics_module,
    py_pathlib_module;

/* The files and folders that the running program has made, in memory only. A folder's value is None. */
Dict *py_own_files(void);
Value py_file_key(const char *path);
const char *py_path_text(Value value); /* Of a str or a pathlib.Path; NULL for anything else. */
void py_append_path_part(Text *path, const char *part);
const char *py_base_name(const char *path);

/* Gives `input` a line, without its newline; false at the end. While it is NULL, `input` is unsupported. */
extern bool (*py_read_input)(Text *line);
/* Shows output that waits in a buffer. NULL where none does. */
extern void (*py_flush_output)(void);

void py_define_iteration_builtins(Members *members);
void py_define_reducing_builtins(Members *members);
void py_define_integer_math(Members *members);
void py_define_combinatorics(Members *members);
void py_define_filters(Members *members);
void py_define_counter(Members *members);
void py_define_named_tuple(Members *members);
extern Type py_deque_type, py_typed_tuple_type; /* collections.deque and typing.NamedTuple */

/* The sequences for which py_sequence has no array of items. */
static inline bool py_is_range_or_deque(Value value)
{
    return py_is_exactly(value, &py_range_type) || py_is_exactly(value, &py_deque_type);
}

/* fields.c */

/* A value for each field, pooled. `function` is a method's name, for errors; the call lacks its self. */
Value *py_match_fields(const char *function, const Sequence *fields, Value defaults, const Call *call);
Dict *py_annotated_fields(const Type *class); /* A copy of its own `__annotations__`. */
void py_append_fields(Text *out, const char *class_name, Value values_by_name); /* Point(x=1, y=2) */

/* A tuple of an iterator for each iterable. */
Value py_iterate_each(const Value *iterables, size_t count);
/* operator.itemgetter(key) */
Value py_item_getter(Value key);
