/* The itertools module's iterators that ask a function about each item. Each is a Cursor whose `source` is an
 * iterator and whose `helper` is the function. */
#include "interp/modules/modules.h"
#include "interp/vm/objects.h"

typedef enum { FILTER_FALSE, TAKE_WHILE, DROP_WHILE, COMPRESS } Filter;

static Value ask(const Cursor *cursor, Value item)
{
    return cursor->step == FILTER_FALSE && py_is_none(cursor->helper)
               ? item
               : py_call(cursor->helper, PY_CALL(item));
}

/* `step` is the Filter, and `position` says that the function has said no. For compress, `helper` gives the
 * answers. */
static Value next_filtered(Value self)
{
    Cursor *cursor = self.object;
    const Filter filter = (Filter)cursor->step;
    for (const PoolMark mark = tt_pool_mark(); filter != TAKE_WHILE || !cursor->position;
         tt_pool_release(mark)) {
        const Value item = py_next(cursor->source);
        if (py_is_nothing(item) || (filter == DROP_WHILE && cursor->position))
            return item;
        const Value answer = filter == COMPRESS ? py_next(cursor->helper) : ask(cursor, item);
        if (py_is_nothing(answer))
            break;
        cursor->position = !py_truth(answer);
        if (cursor->position == (filter == FILTER_FALSE || filter == DROP_WHILE))
            return item;
    }
    return py_nothing();
}

static Value make_filter(const Arg *arg)
{
    static Type types[] = {
        [FILTER_FALSE] = PY_ITERATOR_TYPE("itertools.filterfalse", .next = next_filtered),
        [TAKE_WHILE] = PY_ITERATOR_TYPE("itertools.takewhile", .next = next_filtered),
        [DROP_WHILE] = PY_ITERATOR_TYPE("itertools.dropwhile", .next = next_filtered),
        [COMPRESS] = PY_ITERATOR_TYPE("itertools.compress", .next = next_filtered),
    };
    const Filter filter = (Filter)py_variant(arg);
    const Value items = py_iterate(arg[filter != COMPRESS].value);
    Cursor *cursor =
        py_cursor(&types[filter], items, filter == COMPRESS ? py_iterate(arg[1].value) : arg[0].value);
    cursor->step = filter;
    return py_object(cursor);
}

static Value next_starred(Value self)
{
    const Cursor *cursor = self.object;
    const Value item = py_next(cursor->source);
    if (py_is_nothing(item))
        return item;
    const Call call = py_spread_call(py_collect(item), py_dict());
    return py_call(cursor->helper, &call);
}

static Value make_starmap(const Arg *arg)
{
    static Type type = PY_ITERATOR_TYPE("itertools.starmap", .next = next_starred);
    return py_object(py_cursor(&type, py_iterate(arg[1].value), arg[0].value));
}

void py_define_filters(Members *members)
{
    static const Binding functions[] = {
        {"filterfalse(object function, object iterable, /)", make_filter, 0,
         "The items that the function says no to.", FILTER_FALSE},
        {"takewhile(object predicate, object iterable, /)", make_filter, 0,
         "The items before the first that the function says no to.", TAKE_WHILE},
        {"dropwhile(object predicate, object iterable, /)", make_filter, 0,
         "The items from the first that the function says no to.", DROP_WHILE},
        {"compress(object data, object selectors)", make_filter, 0, "The items whose selector is true.",
         COMPRESS},
        {"starmap(object function, object iterable, /)", make_starmap, 0,
         "Calls the function with each item's parts as its arguments."},
        {0},
    };
    py_define_functions(members, functions, NULL);
}
