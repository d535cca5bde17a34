/* What the built-in types and the standard modules share: walking, iterator state, indices and reprs. */
#pragma once

#include "interp/types.h"
#include "runtime/budget.h"
#include "runtime/memory.h"

/* Work, in the budget's units, of handling one item through the object protocol. */
enum { PY_ITEM_WORK = 8 };

/* Charges for copying or scanning bytes that exist, or that were just allocated. */
static inline void py_charge_bytes(size_t size)
{
    tt_charge((int64_t)(size / 16));
}

/* Fills a block with copies of its first `filled` bytes. */
static inline void py_repeat_bytes(char *bytes, size_t filled, size_t size)
{
    for (; filled < size; filled *= 2)
        __builtin_memcpy(bytes + filled, bytes, filled < size - filled ? filled : size - filled);
}

static inline const Type *py_face(const void *object)
{
    return ((const Counted *)object)->face;
}

static inline bool py_is_str(Value value)
{
    return py_is_exactly(value, &py_str_type);
}

/* One positional argument and no other. In one expression the compiler would read both counts at once, which
 * stalls the processor, since they have just been written apart. */
static inline bool py_has_one_argument(const Call *call)
{
    if (call->keyword_count)
        return false;
    return call->count == 1;
}

static inline bool py_is_comparison(BinaryOp op)
{
    return op >= PY_EQUAL;
}

/* Answers a comparison, given a number that is negative, zero or positive as left is to right. */
Value py_compared(BinaryOp op, int order);

static inline bool py_less(Value a, Value b)
{
    if (a.tag == PY_INT && b.tag == PY_INT)
        return a.integer < b.integer;
    if (a.tag == PY_FLOAT && b.tag == PY_FLOAT)
        return a.real < b.real;
    const Value less = py_binary(PY_LESS, a, b);
    return less.tag == PY_BOOL ? less.integer : py_truth(less);
}

bool py_is_subscriptable(Value value);

/* Gives back its argument: an iterator's `iterate` slot. */
Value py_itself(Value self);
/* The same as the `call` of a Binding. */
Value py_first_argument(const Arg *arg);

/* A pooled place for a value that must outlive the steps of a loop. Change it with py_store. */
Value *py_hold(Value value);

/*     for (Walk walk = py_walk(iterable); py_step(&walk);) use(walk.item);
 * Each step charges the budget, and releases what was pooled since py_walk. */
typedef struct {
    Value item;
    Value iterator;
    Value (*next)(Value iterator);
    const Sequence *sequence; /* Read directly, in place of an iterator. */
    size_t position;
    PoolMark mark;
} Walk;

Walk py_walk(Value iterable);

static inline __attribute__((always_inline)) bool py_step(Walk *walk)
{
    while (tt_pool_top > walk->mark)
        tt_drop(tt_pool[--tt_pool_top]);
    tt_charge(PY_ITEM_WORK);
    if (!walk->sequence) {
        tt_enter("");
        walk->item = walk->next(walk->iterator);
        tt_leave();
        return !py_is_nothing(walk->item);
    }
    if (walk->position >= walk->sequence->count)
        return false;
    walk->item = py_pooled(walk->sequence->items[walk->position++]);
    return true;
}

/* What a loop does with most items. `take` never raises and runs no Python code; it returns false, having
 * done nothing, for an item that needs more. So a generator can hand it items without stopping. */
typedef struct {
    bool (*take)(void *context, Value item);
    void *context;
} Taker;

extern Type py_python_generator_type;
Value py_next_untaken(Value generator, const Taker *taker);

/* py_step, on to the first item that the taker refuses. */
static inline __attribute__((always_inline)) bool py_step_past(Walk *walk, Taker taker)
{
    if (py_is_exactly(walk->iterator, &py_python_generator_type)) {
        tt_pool_release(walk->mark);
        walk->item = py_next_untaken(walk->iterator, &(Taker){taker.take, taker.context});
        return !py_is_nothing(walk->item);
    }
    while (py_step(walk))
        if (!taker.take(taker.context, walk->item))
            return true;
    return false;
}

/* The state of an iterator or a view. It owns the three values; each type says what the fields mean. */
typedef struct {
    Container header;
    Value source, helper, latest;
    int64_t position, limit, step;
} Cursor;

Cursor *py_cursor(const Type *type, Value source, Value helper);
/* The `clear` slot of an iterator, whose `helper` and `latest` may come to hold the iterator itself. */
void py_clear_cursor(void *object);

#define PY_ITERATOR_TYPE(type_name, ...)                          \
    {                                                             \
        .header = PY_STATIC_TYPE, .name = (type_name), .slots = { \
            .iterate = py_itself,                                 \
            .clear = py_clear_cursor,                             \
            __VA_ARGS__                                           \
        }                                                         \
    }

/* A signature for a `construct` slot, which py_construct matches. */
typedef struct {
    Binding binding;
    Native *function; /* Made at the first call. */
} Constructor;

Value py_construct(Constructor *constructor, const Call *call);

/* Runs `append`, unless the same object is already being shown further out: then appends `again`. */
void py_append_once(Text *out, Value self, void (*append)(Text *out, Value self), const char *again);
/* The reprs of what a list or a tuple holds, or another iterable gives, with commas between them. */
void py_append_items(Text *out, Value iterable);

/* The positions that a slice picks. */
typedef struct {
    int64_t start, stop, step, count;
} Selection;

Selection py_select(const Slice *slice, int64_t length);
/* Its two halves, for a sequence whose length could change: only the first may run Python code. */
Selection py_read_slice(const Slice *slice);
Selection py_select_within(Selection bounds, int64_t length);
/* How many numbers a range has. */
uint64_t py_count_steps(int64_t start, int64_t stop, int64_t step);
/* One end of a slice or a search: `fallback` for None, and as far as int64_t goes for a huge int. */
int64_t py_slice_bound(Value bound, int64_t fallback);
/* Counts a negative position from the end, and stops at 0. */
static inline int64_t py_from_end(int64_t position, int64_t length)
{
    return position >= 0 ? position : position + length > 0 ? position + length : 0;
}

/* Reads a subscript. False if it is no integer. */
bool py_subscript(Value key, int64_t *index);
/* For `sequence * n` or `n * sequence`: reads n, or 0 if that is negative. False if it is no int. */
bool py_repeat_count(Value factor, size_t *times);
