/* Entering the dispatch loop from C, and finding the handler for an error. One tt_try serves all the Python
 * calls made from one entry. */
#include "interp/vm/exceptions.h"
#include "interp/vm/frame.h"
#include "runtime/budget.h"

/* Calls through C, such as a sort's key, use the machine's stack. The limit on depth stops them well before
 * this, except in a build whose stack frames are far larger. */
enum { MOST_STACK_BYTES = 5 << 20 };

static Value *stack_of(const Frame *frame)
{
    return (Value *)frame->slots + frame->code->local_count;
}

Value py_handled_exception(void)
{
    tt_owe(4 * (int64_t)tt_meter.depth);
    for (const Frame *frame = py_frame; frame; frame = frame->caller)
        for (const Region *region = py_origin_of(frame)->region; region; region = region->outer)
            if (region->kind == REGION_HANDLING && stack_of(frame)[region->depth].tag == PY_OBJECT)
                return stack_of(frame)[region->depth];
    return py_nothing();
}

static const Region *find_handler(const Frame *frame)
{
    const Region *region = py_flight.exception ? py_origin_of(frame)->region : NULL;
    while (region && (region->kind == REGION_HANDLING ||
                      (region->kind == REGION_EXCEPT && py_flight.kind == TT_INTERRUPT)))
        region = region->outer;
    return region;
}

static void enter_handler(Frame *frame, const Region *region)
{
    while (frame->top > stack_of(frame) + region->depth)
        py_drop(*--frame->top);
    *frame->top++ = py_keep(py_object(py_flight.exception));
    frame->next = frame->code->instructions + region->target;
    tt_meter.depth = frame->depth;
    py_end_flight();
}

/* False if no frame from `entry` inwards handles it. Never raises. */
static bool unwind(const Frame *entry, const Error *error)
{
    py_follow_error(error);
    for (;;) {
        Frame *frame = py_frame;
        py_note_place(py_place_of(frame));
        const Region *region = find_handler(frame);
        if (region && py_land_exception()) {
            enter_handler(frame, region);
            return true;
        }
        if (frame == entry)
            return false;
        py_abandon_frame();
    }
}

static void expect_stack_room(void)
{
    static const char *outermost;
    const char *here = __builtin_frame_address(0);
    if (!py_frame)
        outermost = here;
    else if (outermost - here > MOST_STACK_BYTES)
        tt_stop_recursion("");
}

Value py_execute(Frame *frame, Value sent)
{
    expect_stack_room();
    tt_enter("");
    Interpreter *const outer = py_running_interpreter;
    if (!outer)
        py_running_interpreter = frame->function->interpreter;
    frame->depth = tt_meter.depth;
    frame->caller = py_frame;
    frame->is_running = true;
    py_frame = frame;
    if (!py_is_nothing(sent))
        *frame->top++ = py_keep(sent);

    const Error *error;
    do
        error = tt_try(py_dispatch, frame);
    while (error && unwind(frame, error));

    py_frame = frame->caller;
    frame->is_running = false;
    py_running_interpreter = outer;
    tt_meter.depth = frame->depth - 1;
    if (error) {
        frame->is_finished = true;
        py_pass_on(error);
    }
    const bool is_finished = frame->is_finished;
    frame->is_finished = true; /* If the result cannot be pooled, the frame cannot go on. */
    const Value result = py_pooled(frame->top[-1]);
    frame->is_finished = is_finished;
    py_drop(*--frame->top);
    return result;
}
