/* The functools module: reduce, partial, wraps and caches. */
#include "interp/modules/modules.h"
#include "interp/types/dict.h"
#include "interp/types/sequence.h"
#include "interp/vm/objects.h"

static Value functools_reduce(const Arg *arg)
{
    if (!py_is_iterable(arg[1].value))
        tt_raise(TT_TYPE_ERROR, "reduce() arg 2 must support iteration");
    Value *total = py_hold(arg[2].value);
    for (Walk walk = py_walk(arg[1].value); py_step(&walk);)
        py_store(total,
                 py_is_nothing(*total) ? walk.item : py_call(arg[0].value, PY_CALL(*total, walk.item)));
    if (py_is_nothing(*total))
        tt_raise(TT_TYPE_ERROR, "reduce() of empty iterable with no initial value");
    return py_pooled(*total);
}

/* A partial is a Cursor: `source` is the function, `helper` a tuple of arguments and `latest` a dict of them.
 */
static Type partial_type;

static Value new_partial(Value function, Value arguments, Value keywords)
{
    if (!py_is_callable(function))
        tt_raise(TT_TYPE_ERROR, "the first argument must be callable");
    Cursor *partial = py_cursor(&partial_type, function, arguments);
    partial->latest = py_keep(py_is_none(keywords) ? py_object(py_dict()) : keywords);
    return py_object(partial);
}

static Value make_partial(const Arg *arg)
{
    return new_partial(arg[0].value, arg[1].value, arg[2].value);
}

static Value construct_partial(Type *type, const Call *call)
{
    static Constructor constructor = {{"partial(object func, /, *args, **keywords)", make_partial}};
    return py_construct(&constructor, call);
}

static Value call_partial(Value self, const Call *call)
{
    const Cursor *partial = self.object;
    const int given = call->count - call->keyword_count;
    const Sequence *first = partial->helper.object;
    Sequence *arguments = py_empty_tuple(first->count + (size_t)given);
    py_push_items(arguments, first->items, first->count);
    py_push_items(arguments, call->values, (size_t)given);
    Dict *keywords = call->keyword_count ? py_fill_dict(py_dict(), partial->latest, py_none()).object
                                         : partial->latest.object;
    for (int k = 0; k < call->keyword_count; k++)
        py_dict_set(keywords, py_object(call->keywords[k]), call->values[given + k]);
    const Call whole = py_spread_call(arguments, keywords);
    return py_call(partial->source, &whole);
}

static void append_partial(Text *out, Value self)
{
    const Cursor *partial = self.object;
    tt_append(out, "functools.partial(");
    py_append_items(out, py_binary(PY_ADD, PY_TUPLE(partial->source), partial->helper));
    for (Walk walk = py_walk(partial->latest); py_step(&walk);)
        tt_appendf(out, ", %s=%s", py_str_of(walk.item), py_repr(py_get_item(partial->latest, walk.item)));
    tt_append_char(out, ')');
}

static void partial_repr(Text *out, Value self)
{
    py_append_once(out, self, append_partial, "...");
}

static Value partial_function(Value self)
{
    return py_pooled(((const Cursor *)self.object)->source);
}

static Value partial_arguments(Value self)
{
    return py_pooled(((const Cursor *)self.object)->helper);
}

static Value partial_keywords(Value self)
{
    return py_pooled(((const Cursor *)self.object)->latest);
}

static void define_partial(Members *members)
{
    static const Property properties[] = {
        {"func", partial_function, NULL, "The function that it calls."},
        {"args", partial_arguments, NULL, "The arguments that it puts first."},
        {"keywords", partial_keywords, NULL, "The keyword arguments that it adds."},
        {0},
    };
    py_define_properties(members, properties);
}

static Type partial_type = {
    .header = PY_STATIC_TYPE,
    .name = "functools.partial",
    .module = "functools",
    .doc = "partial(function, *args, **keywords) is the function with those arguments already given.",
    .define = define_partial,
    .slots = {.construct = construct_partial, .call = call_partial, .repr = partial_repr},
};

static Name attribute_name(Value text)
{
    if (!py_is_str(text))
        tt_raise(TT_TYPE_ERROR, "attribute name must be string, not '%s'", py_type_name(text));
    return py_name_of(text);
}

static Value functools_update_wrapper(const Arg *arg)
{
    const Value wrapper = arg[0].value, wrapped = arg[1].value;
    const Value assigned = py_is_nothing(arg[2].value)
                               ? PY_TUPLE(py_object(PY_NAME("__name__")), py_object(PY_NAME("__qualname__")),
                                          py_object(PY_NAME("__doc__")))
                               : arg[2].value;
    for (Walk walk = py_walk(assigned); py_step(&walk);) {
        const Value value = py_find_attribute(wrapped, attribute_name(walk.item));
        if (!py_is_nothing(value))
            py_set_attribute(wrapper, attribute_name(walk.item), value);
    }
    if (!py_is_nothing(arg[3].value) && py_collect(arg[3].value)->count > 0)
        tt_unsupported("a wrapper with attributes to be updated");
    py_set_attribute(wrapper, PY_NAME("__wrapped__"), wrapped);
    return py_pooled(wrapper);
}

static Value functools_wraps(const Arg *arg)
{
    Dict *keywords = py_dict();
    static const char *const names[] = {"wrapped", "assigned", "updated"};
    for (size_t i = 0; i < TT_COUNT(names); i++)
        if (!py_is_nothing(arg[i].value))
            py_dict_set(keywords, py_str(names[i]), arg[i].value);
    const Value update = py_get_attribute(py_object(&py_functools_module), PY_NAME("update_wrapper"));
    return new_partial(update, py_tuple(NULL, 0), py_object(keywords));
}

static Value key_of_call(const Call *call)
{
    static Counted keyword_mark = PY_STATIC_OBJECT(&py_object_type);
    if (py_has_one_argument(call) && (call->values[0].tag == PY_INT || py_is_str(call->values[0])))
        return call->values[0];
    Sequence *key = py_empty_tuple((size_t)call->count + (size_t)call->keyword_count);
    py_push_items(key, call->values, (size_t)call->count);
    for (int k = 0; k < call->keyword_count; k++)
        py_push_items(key, (const Value[]){PY_TUPLE(py_object(&keyword_mark), py_object(call->keywords[k]))},
                      1);
    return py_object(key);
}

/* A cached function is an Instance, whose attributes hold the function, the results and the most to keep. */
static Value call_cached(Value self, const Call *call)
{
    const Dict *own = py_ensure_attributes(self.object);
    const Value key = key_of_call(call), most = py_dict_get_name(own, PY_NAME("_maxsize"));
    const Value results = py_pooled(py_dict_get_name(own, PY_NAME("_results")));
    if (!py_is_exactly(results, &py_dict_type) || (!py_is_none(most) && most.tag != PY_INT))
        tt_unsupported("changing a cache's own attributes");
    Value result = py_pooled(py_dict_get(results.object, key));
    if (py_is_nothing(result)) {
        tt_enter("");
        result = py_call(py_get_attribute(self, PY_NAME("__wrapped__")), call);
        tt_leave();
    } else if (py_is_none(most)) {
        return result;
    } else {
        py_dict_remove(results.object, key); /* So that it goes back in as the newest. */
    }
    py_dict_set(results.object, key, result);
    if (!py_is_none(most) && py_length(results) > most.integer)
        py_dict_remove_at(results.object, ((const Dict *)results.object)->first);
    return result;
}

static Value clear_cache(const Arg *arg)
{
    py_set_attribute(arg[0].value, PY_NAME("_results"), py_object(py_dict()));
    return py_none();
}

static void define_cached(Members *members)
{
    static const Binding methods[] = {
        {"cache_clear(object self)", clear_cache, 0, "Forgets every result."},
        {0},
    };
    py_define_functions(members, methods, NULL);
}

static Value make_cached(Value function, Value most)
{
    static Type type = {PY_STATIC_TYPE,           .name = "functools._lru_cache_wrapper",
                        .module = "functools",    .subclassable = true,
                        .binds_self = true,       .define = define_cached,
                        .slots.call = call_cached};
    const Value self = py_call(py_object(&type), PY_NO_ARGUMENTS);
    py_set_attribute(self, PY_NAME("_maxsize"), py_is_none(most) ? most : py_int(py_as_index(most)));
    clear_cache(&(Arg){self});
    return functools_update_wrapper((Arg[]){{self}, {function}, {py_nothing()}, {py_nothing()}});
}

static Value functools_cache(const Arg *arg)
{
    return make_cached(arg[0].value, py_none());
}

static Value decorate_with_cache(Value self, const Call *call)
{
    if (call->count != 1)
        tt_raise(TT_TYPE_ERROR, "decorating_function() takes 1 positional argument but %d were given",
                 call->count);
    return make_cached(call->values[0], ((const Cursor *)self.object)->source);
}

static Value functools_lru_cache(const Arg *arg)
{
    enum { DEFAULT_SIZE = 128 };
    static Type decorator = {PY_STATIC_TYPE, .name = "function", .slots.call = decorate_with_cache};
    if (arg[1].flag)
        tt_unsupported("functools.lru_cache with typed=True");
    if (py_is_callable(arg[0].value))
        return make_cached(arg[0].value, py_int(DEFAULT_SIZE));
    return py_object(py_cursor(&decorator, arg[0].value, py_nothing()));
}

static void define_functools(Members *members)
{
    static const Binding functions[] = {
        {"reduce(object function, object iterable, object initial=..., /)", functools_reduce, 0,
         "Folds the items into one value, from the left, with a function of two arguments."},
        {"update_wrapper(object wrapper, object wrapped, object assigned=..., object updated=...)",
         functools_update_wrapper, 0, "Gives the wrapper the name and the docstring of what it wraps."},
        {"cache(object user_function, /)", functools_cache, 0,
         "A decorator that remembers a function's results."},
        {"lru_cache(object maxsize=128, bool typed=False)", functools_lru_cache, 0,
         "A decorator that remembers a function's latest results."},
        {"wraps(object wrapped, object assigned=..., object updated=...)", functools_wraps, 0,
         "A decorator that applies update_wrapper."},
        {0},
    };
    py_define(members, "partial", py_object(&partial_type));
    py_define_functions(members, functions, NULL);
}

Module py_functools_module = PY_MODULE("functools", define_functools);
