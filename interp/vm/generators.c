/* Generators. One that is dropped half-way is not closed: freeing an object runs no Python code. */
#include "interp/vm/exceptions.h"
#include "interp/vm/frame.h"

typedef struct {
    Container header;
    Frame *frame; /* NULL once it has ended. */
    Name name;
} Generator;

static Type generator_type;

Value py_new_generator(Frame *frame)
{
    Generator *generator = py_new_container(&generator_type, sizeof(Generator));
    generator->frame = tt_keep(frame);
    generator->name = frame->code->qualified_name;
    return py_object(generator);
}

static void clear_generator(void *self)
{
    TT_REPLACE(((Generator *)self)->frame, NULL);
}

/* Runs up to the next yield. False, with what it returned, if it ends instead. */
static bool resume(Generator *generator, Value sent, bool is_thrown, Value *result)
{
    Frame *frame = generator->frame;
    if (!frame || frame->is_finished) {
        clear_generator(generator);
        if (is_thrown)
            py_raise(sent);
        *result = py_none();
        return false;
    }
    if (frame->is_running)
        tt_raise(TT_VALUE_ERROR, "generator already executing");
    if (frame->next == frame->code->instructions && !is_thrown && !py_is_none(sent))
        tt_raise(TT_TYPE_ERROR, "can't send non-None value to a just-started generator");
    py_expect_alive(frame->function);

    frame->is_thrown_into = is_thrown;
    *result = py_execute(frame, sent);
    if (!frame->is_finished)
        return true;
    clear_generator(generator);
    return false;
}

static Value next_item(Value self)
{
    Value item;
    return resume(self.object, py_none(), false, &item) ? item : py_nothing();
}

static Value resume_or_stop(const Arg *arg)
{
    const bool is_thrown = py_variant(arg);
    if (is_thrown && !py_as_exception(arg[1].value) && !py_is_exception_class(arg[1].value))
        tt_raise(TT_TYPE_ERROR, "exceptions must be classes or instances deriving from BaseException, not %s",
                 py_type_name(arg[1].value));
    Value result;
    if (resume(arg[0].value.object, arg[1].value, is_thrown, &result))
        return result;
    const Value stop = py_object(py_class_of_kind(TT_STOP_ITERATION));
    py_raise(py_is_none(result) ? stop : py_call(stop, PY_CALL(result)));
}

typedef struct {
    Value iterator, sent, result;
    bool is_thrown, has_yielded;
} Resumption;

static void resume_any(void *context)
{
    Resumption *step = context;
    if (py_is_exactly(step->iterator, &generator_type)) {
        step->has_yielded = resume(step->iterator.object, step->sent, step->is_thrown, &step->result);
    } else if (step->is_thrown) {
        py_raise(step->sent);
    } else {
        const Value item = py_is_none(step->sent)
                               ? py_next(step->iterator)
                               : py_call_method(step->iterator, PY_NAME("send"), PY_CALL(step->sent));
        step->has_yielded = !py_is_nothing(item);
        step->result = step->has_yielded ? item : py_none();
    }
}

bool py_delegate(Frame *frame, Value iterator, Value sent, Value *result)
{
    Resumption step = {iterator, sent, .is_thrown = frame->is_thrown_into};
    frame->is_thrown_into = false;
    resume_any(&step);
    *result = step.result;
    return step.has_yielded;
}

static Value close_generator(const Arg *arg)
{
    Type *exit = py_exception_type("GeneratorExit");
    Resumption step = {arg[0].value, py_object(exit), .is_thrown = true};
    if (!py_catch(resume_any, &step, exit) && step.has_yielded)
        tt_raise(TT_RUNTIME_ERROR, "generator ignored GeneratorExit");
    return py_none();
}

static void append_generator(Text *out, Value self)
{
    tt_appendf(out, "<generator object %s at %p>", py_name_text(((const Generator *)self.object)->name),
               self.object);
}

static void define_generator(Members *members)
{
    static const Binding methods[] = {
        {"send(object self, object value, /)", resume_or_stop, 0,
         "Resumes it, with the value as the result of its yield."},
        {"throw(object self, object value, /)", resume_or_stop, 0, "Raises the exception at its yield.",
         true},
        {"close(object self, /)", close_generator, 0, "Ends it, running its finally blocks."},
        {0},
    };
    py_define_functions(members, methods, NULL);
}

static Type generator_type = {
    PY_STATIC_TYPE,
    .name = "generator",
    .define = define_generator,
    .slots = {.repr = append_generator, .iterate = py_pooled, .next = next_item, .clear = clear_generator},
};
