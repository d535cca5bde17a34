/* DataLoader. It draws the random numbers that PyTorch's does, so a seeded shuffle gives the same batches.
 * Whatever num_workers is, the program's own thread loads them. */
#include <string.h>

#include "bindings/data/data.h"
#include "bindings/numpy/numpy.h"
#include "bindings/objects.h"
#include "engine/create/draws.h"
#include "engine/create/random.h"
#include "engine/shapes/shapes.h"
#include "interp/types/common.h"

/* Collating: from a list of samples to one batch */

static Value collate(Value samples);

static Value collate_field(Value samples, Value key)
{
    const Value column = py_list(NULL, 0);
    for (Walk walk = py_walk(samples); py_step(&walk);)
        py_list_append(column, py_get_item(walk.item, key));
    tt_enter("");
    const Value batch = collate(column);
    tt_leave();
    return batch;
}

static Value stack_samples(Value samples)
{
    const Sequence *tensors = py_collect(samples);
    for (size_t i = 0; i < tensors->count; i++)
        if (py_is_exactly(tensors->items[i], &py_array_type))
            py_store(&tensors->items[i], py_tensor(py_tensor_from_data(tensors->items[i], TT_NO_DTYPE)));
    return py_call(py_module_member(&torch_module, PY_NAME("stack")), PY_CALL(py_object(tensors)));
}

static Value collate_dicts(Value samples, Value first)
{
    const Value batch = py_call_method(first, PY_NAME("copy"), PY_NO_ARGUMENTS);
    for (Walk walk = py_walk(first); py_step(&walk);)
        py_set_item(batch, walk.item, collate_field(samples, walk.item));
    return batch;
}

static Value collate_sequences(Value samples, Value first)
{
    const int64_t length = py_length(first);
    for (Walk walk = py_walk(samples); py_step(&walk);)
        if (py_length(walk.item) != length)
            tt_raise(TT_RUNTIME_ERROR, "each element in list of batch should be of equal size");
    const Value batch = py_list(NULL, 0);
    for (int64_t i = 0; i < length; i++) {
        const Value field = collate_field(samples, py_int(i));
        const Sequence *strings = py_is_str(py_get_item(first, py_int(i))) ? field.object : NULL;
        py_list_append(batch, strings ? py_tuple(strings->items, strings->count) : field);
    }
    if (!py_type_defines(py_type_of(first), PY_NAME("_fields")))
        return batch;
    return py_call_method(first, PY_NAME("_make"), PY_CALL(batch));
}

static Value collate(Value samples)
{
    const Value first = py_get_item(samples, py_int(0));
    if (py_as_cells(first))
        return stack_samples(samples);
    if (py_as_scalar(first).dtype || py_is(first, &py_int_type))
        return py_tensor(py_tensor_from_data(samples, first.tag == PY_FLOAT ? TT_FLOAT64 : TT_NO_DTYPE));
    if (py_is_str(first))
        return samples;
    if (py_is(first, &py_dict_type))
        return collate_dicts(samples, first);
    if (py_sequence(first) || py_is(first, &py_range_type))
        return collate_sequences(samples, first);
    tt_raise(TT_TYPE_ERROR,
             "default_collate: batch must contain tensors, numpy arrays, numbers, dicts or lists; found %s",
             py_repr(py_object(py_type_of(first))));
}

static Value bind_default_collate(const Arg *arg)
{
    return collate(arg[0].value);
}

/* A pass over the data is a Cursor: `source` is the loader, `helper` an iterator of indices once it has
 * begun, and `step` the batch size. */

static bool is_on(Value loader, Name setting)
{
    return py_truth(py_get_attribute(loader, setting));
}

static int64_t sample_count(Value loader)
{
    tt_enter("");
    const int64_t count = py_length(py_get_attribute(loader, PY_NAME("dataset")));
    tt_leave();
    return count;
}

static int64_t batch_size_of(Value loader)
{
    const Value size = py_get_attribute(loader, PY_NAME("batch_size"));
    if (size.tag != PY_INT || size.integer <= 0)
        tt_raise(TT_VALUE_ERROR, "batch_size should be a positive integer value, but got batch_size=%s",
                 py_str_of(size));
    return size.integer;
}

static uint64_t draw_seed(Twister *twister)
{
    tt_twister_begin(twister);
    return tt_draw_64_bits(twister) & INT64_MAX;
}

static Value order_of_samples(Value loader)
{
    const int64_t count = sample_count(loader);
    if (!is_on(loader, PY_NAME("_shuffle")))
        return py_call(py_object(&py_range_type), PY_CALL(py_int(count)));
    const Value generator = py_get_attribute(loader, PY_NAME("generator"));
    if (!py_is_none(generator))
        return shuffled_indices(count, twister_for(generator));
    Twister *source = tt_device_twister(TT_CPU), *own = tt_scratch_zeroed(1, sizeof(Twister));
    tt_seed_for_device(own, draw_seed(source), TT_CPU);
    own->program_seeded = source->program_seeded;
    return shuffled_indices(count, own);
}

/* py_nothing() at the end, where PyTorch shuffles once more, which a generator of the program's own shows. */
static Value next_index(Cursor *pass)
{
    if (py_is_nothing(pass->helper))
        py_store(&pass->helper, py_iterate(order_of_samples(pass->source)));
    if (py_is_none(pass->helper))
        return py_nothing();
    const Value index = py_next(pass->helper);
    if (py_is_nothing(index)) {
        py_store(&pass->helper, py_none());
        if (!py_is_none(py_get_attribute(pass->source, PY_NAME("generator"))))
            order_of_samples(pass->source);
    }
    return index;
}

static Value next_batch(Value self)
{
    Cursor *pass = self.object;
    const Value samples = py_list(NULL, 0), dataset = py_get_attribute(pass->source, PY_NAME("dataset"));
    const Sequence *taken = samples.object;
    for (Value index; (int64_t)taken->count < pass->step && !py_is_nothing(index = next_index(pass));)
        py_list_append(samples, index);
    if (taken->count == 0 ||
        ((int64_t)taken->count < pass->step && is_on(pass->source, PY_NAME("drop_last"))))
        return py_nothing();
    const PoolMark mark = tt_pool_mark();
    for (size_t i = 0; i < taken->count; i++, tt_pool_release(mark))
        py_store(&taken->items[i], py_get_item(dataset, taken->items[i]));
    return py_call(py_get_attribute(pass->source, PY_NAME("collate_fn")), PY_CALL(samples));
}

static int64_t count_batches(Value loader)
{
    const int64_t count = sample_count(loader), size = batch_size_of(loader);
    return count / size + (count % size && !is_on(loader, PY_NAME("drop_last")));
}

static int64_t length_of_pass(Value self)
{
    return count_batches(((const Cursor *)self.object)->source);
}

static Value begin_pass(Value loader)
{
    static Type type = {PY_STATIC_TYPE, .name = "_SingleProcessDataLoaderIter",
                        .module = "torch.utils.data.dataloader",
                        .slots = {.iterate = py_itself, .next = next_batch, .length = length_of_pass}};
    Cursor *pass = py_cursor(&type, loader, py_nothing());
    pass->step = batch_size_of(loader);
    draw_seed(twister_for(py_get_attribute(loader, PY_NAME("generator")))); /* Meant for the workers. */
    return py_object(pass);
}

/* The class */

static const Native *constructor;

static Value init_loader(const Arg *arg)
{
    enum { SELF, DATASET, BATCH_SIZE, SHUFFLE, SAMPLER, BATCH_SAMPLER, WORKERS, COLLATE };
    const Value self = arg[SELF].value;
    if (py_given(arg[SAMPLER]) || py_given(arg[BATCH_SAMPLER]) || !py_given(arg[BATCH_SIZE]))
        tt_unsupported("a DataLoader with a sampler, or without a batch size");
    if (py_less(arg[WORKERS].value, py_int(0)))
        tt_raise(TT_VALUE_ERROR,
                 "num_workers option should be non-negative; use num_workers=0 to disable multiprocessing.");
    const Dict *arguments = arguments_by_name(constructor, arg);
    if (!py_is_none(py_dict_get_name(arguments, PY_NAME("worker_init_fn"))))
        tt_unsupported("a DataLoader with worker_init_fn");
    store_arguments(self, arguments, "shuffle sampler batch_sampler");
    py_set_attribute(self, PY_NAME("_shuffle"), py_bool(py_truth(arg[SHUFFLE].value)));
    if (!py_given(arg[COLLATE]))
        py_set_attribute(self, PY_NAME("collate_fn"),
                         py_module_member(&data_module, PY_NAME("default_collate")));
    if (is_on(self, PY_NAME("_shuffle")) && sample_count(self) == 0)
        tt_raise(TT_VALUE_ERROR, "num_samples should be a positive integer value, but got num_samples=0");
    batch_size_of(self);
    return py_none();
}

static void define_methods(Members *members)
{
    constructor = define_class_method(
        members, &def_dialect,
        "__init__(object self, object dataset, object batch_size=1, object shuffle=None, object "
        "sampler=None, "
        "object batch_sampler=None, object num_workers=0, object collate_fn=None, object pin_memory=False, "
        "object drop_last=False, object timeout=0, object worker_init_fn=None, object "
        "multiprocessing_context=None, "
        "object generator=None, *, object prefetch_factor=None, object persistent_workers=False)",
        init_loader, "Keeps the dataset and the settings.");
}

void define_loader(Members *data)
{
    static Type type = {
        PY_STATIC_TYPE,
        .name = "DataLoader",
        .module = "torch.utils.data.dataloader",
        .doc = "Goes through a dataset in batches, in a new random order each time if shuffle is set.",
        .subclassable = true,
        .define = define_methods,
        .slots = {.iterate = begin_pass, .length = count_batches}};
    static const Binding functions[] = {
        {"default_collate(object batch)", bind_default_collate, 0,
         "Stacks a list of samples, field by field."},
        {0},
    };
    define_class(data, &type);
    py_define_functions(data, functions, &def_dialect);
}
