/* The heapq and bisect modules. A comparison can change the list, so each step reads it afresh. */
#include "interp/modules/modules.h"
#include "interp/types/sequence.h"

static inline Value *place_in(Value heap, int64_t position)
{
    const Sequence *list = heap.object;
    tt_charge(PY_ITEM_WORK);
    if (TT_RARELY((size_t)position >= list->count))
        tt_raise(TT_INDEX_ERROR, "list index out of range");
    return &list->items[position];
}

static inline Value item_in(Value heap, int64_t position)
{
    return py_pooled(*place_in(heap, position));
}

static void swap_items(Value heap, int64_t a, int64_t b)
{
    Value *first = place_in(heap, a), *second = place_in(heap, b);
    const Value moved = py_copy(*first);
    *first = py_copy(*second);
    *second = moved;
}

static Value as_heap(Value value)
{
    if (!py_is_exactly(value, &py_list_type))
        tt_unsupported("a heap that is a %s", py_type_name(value));
    return value;
}

static void lift(Value heap, int64_t position, int64_t top)
{
    for (; position > top && py_less(item_in(heap, position), item_in(heap, (position - 1) / 2));
         position = (position - 1) / 2)
        swap_items(heap, position, (position - 1) / 2);
}

/* All the way down and then back up, as CPython does: that settles where equal items end. */
static void sink(Value heap, int64_t top)
{
    const PoolMark mark = tt_pool_mark();
    const int64_t count = py_length(heap);
    int64_t position = top;
    for (int64_t child; (child = 2 * position + 1) < count; position = child) {
        child += child + 1 < count && !py_less(item_in(heap, child), item_in(heap, child + 1));
        swap_items(heap, position, child);
    }
    lift(heap, position, top);
    tt_pool_release(mark);
}

static Value replace_least(Value heap, Value item)
{
    const Value least = item_in(heap, 0);
    py_set_item(heap, py_int(0), item);
    sink(heap, 0);
    return least;
}

static Value filled_heap(Value value)
{
    if (!py_truth(as_heap(value)))
        tt_raise(TT_INDEX_ERROR, "index out of range");
    return value;
}

static Value heap_push(const Arg *arg)
{
    py_list_append(as_heap(arg[0].value), arg[1].value);
    lift(arg[0].value, py_length(arg[0].value) - 1, 0);
    return py_none();
}

static Value heap_pop(const Arg *arg)
{
    const Value last = py_call_method(filled_heap(arg[0].value), PY_NAME("pop"), PY_NO_ARGUMENTS);
    return py_truth(arg[0].value) ? replace_least(arg[0].value, last) : last;
}

static Value heap_replace(const Arg *arg)
{
    return replace_least(filled_heap(arg[0].value), arg[1].value);
}

static Value heap_push_pop(const Arg *arg)
{
    const Value heap = as_heap(arg[0].value), item = arg[1].value;
    return py_truth(heap) && py_less(item_in(heap, 0), item) ? replace_least(heap, item) : item;
}

static Value heapify(const Arg *arg)
{
    for (int64_t top = py_length(as_heap(arg[0].value)) / 2 - 1; top >= 0; top--)
        sink(arg[0].value, top);
    return py_none();
}

static Value keyed(Value key, Value item)
{
    return py_is_none(key) ? item : py_call(key, PY_CALL(item));
}

static Value first_in_order(const Arg *arg)
{
    const Value pairs = py_list(NULL, 0), first = py_list(NULL, 0);
    for (Walk walk = py_walk(arg[1].value); arg[0].integer > 0 && py_step(&walk);) {
        const Value key = keyed(arg[2].value, walk.item);
        if (py_truth(py_binary(PY_NOT_EQUAL, key, key))) /* A sort would put it elsewhere than a heap does. */
            tt_unsupported("heapq.nlargest or heapq.nsmallest with a NaN");
        py_list_append(pairs, PY_TUPLE(key, walk.item));
    }
    py_sort(pairs.object, py_item_getter(py_int(0)), py_variant(arg));
    for (Walk walk = py_walk(pairs); py_length(first) < arg[0].integer && py_step(&walk);)
        py_list_append(first, py_get_item(walk.item, py_int(1)));
    return first;
}

static void define_heapq(Members *members)
{
    static const Binding functions[] = {
        {"heappush(object heap, object item, /)", heap_push, 0, "Adds an item to a heap."},
        {"heappop(object heap, /)", heap_pop, 0, "Removes a heap's least item, and gives it."},
        {"heapreplace(object heap, object item, /)", heap_replace, 0, "Pops, and then pushes."},
        {"heappushpop(object heap, object item, /)", heap_push_pop, 0, "Pushes, and then pops."},
        {"heapify(object heap, /)", heapify, 0, "Rearranges a list into a heap, whose least item is first."},
        {"nsmallest(int n, object iterable, object key=None)", first_in_order, 0,
         "The n least items, in order.", false},
        {"nlargest(int n, object iterable, object key=None)", first_in_order, 0,
         "The n greatest items, greatest first.", true},
        {0},
    };
    py_define_functions(members, functions, NULL);
}

Module py_heapq_module = PY_MODULE("heapq", define_heapq);

enum { AFTER_EQUALS = 1, INSERTS = 2 };

static Value bisect(const Arg *arg)
{
    enum { LIST, ITEM, LOW, HIGH, KEY };
    const Value list = arg[LIST].value, key = arg[KEY].value;
    const bool inserts = py_variant(arg) & INSERTS;
    const Value sought = inserts ? keyed(key, arg[ITEM].value) : arg[ITEM].value;
    if (arg[LOW].integer < 0)
        tt_raise(TT_VALUE_ERROR, "lo must be non-negative");
    int64_t low = arg[LOW].integer,
            high = py_given(arg[HIGH]) && arg[HIGH].integer != -1 ? arg[HIGH].integer : py_length(list);
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        tt_charge(PY_ITEM_WORK);
        const Value met = keyed(key, py_get_item(list, py_int(middle)));
        if (py_variant(arg) & AFTER_EQUALS ? py_less(sought, met) : !py_less(met, sought))
            high = middle;
        else
            low = middle + 1;
    }
    if (!inserts)
        return py_int(low);
    py_call_method(list, PY_NAME("insert"), PY_CALL(py_int(low), arg[ITEM].value));
    return py_none();
}

#define SEARCH "(object a, object x, int lo=0, int? hi=None, *, object key=None)"

static void define_bisect(Members *members)
{
    static const Binding functions[] = {
        {"bisect_left" SEARCH, bisect, 0, "Where x would go in a sorted list, before its equals."},
        {"bisect_right" SEARCH, bisect, 0, "Where x would go in a sorted list, after its equals.",
         AFTER_EQUALS},
        {"bisect" SEARCH, bisect, 0, "The same as bisect_right.", AFTER_EQUALS},
        {"insort_left" SEARCH, bisect, 0, "Puts x into a sorted list, before its equals.", INSERTS},
        {"insort_right" SEARCH, bisect, 0, "Puts x into a sorted list, after its equals.",
         INSERTS | AFTER_EQUALS},
        {"insort" SEARCH, bisect, 0, "The same as insort_right.", INSERTS | AFTER_EQUALS},
        {0},
    };
    py_define_functions(members, functions, NULL);
}

Module py_bisect_module = PY_MODULE("bisect", define_bisect);
