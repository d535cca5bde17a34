#include "grader/judge/rules.h"

#include <string.h>

#include "bindings/convert.h"
#include "runtime/memory.h"

enum { DEEPEST_NESTING = 3 };

static const char loop[] = "loop";

/* Looking at a tensor and picking cells out of it are permitted under any `allow`. */
static const char *always_allowed[] = {"index", "shape", "size",  "len",   "dim",
                                       "ndim",  "numel", "dtype", "device"};

static int index_in(Words words, const char *word)
{
    for (int i = 0; i < words.count; i++)
        if (words.items[i][0] == word[0] && strcmp(words.items[i], word) == 0)
            return i;
    return -1;
}

bool has_rules(const Exercise *exercise)
{
    return exercise->required.count || exercise->forbidden.count || exercise->has_allow_list;
}

static bool is_banned(const Exercise *exercise, const char *name)
{
    if (index_in(exercise->forbidden, name) >= 0)
        return true;
    return exercise->has_allow_list && index_in(exercise->allowed, name) < 0 &&
           index_in(exercise->required, name) < 0 &&
           index_in((Words){always_allowed, TT_COUNT(always_allowed)}, name) < 0;
}

static Tensor *cells_of(Value value)
{
    return py_as_tensor(value) || py_is_exactly(value, &py_array_type) ? value.object : NULL;
}

static uint32_t tensor_marks(const Tensor *t)
{
    return t->marks | t->storage->marks;
}

static uint32_t marks_of(Value value, int depth)
{
    if (cells_of(value))
        return tensor_marks(value.object);
    const Sequence *sequence = depth < DEEPEST_NESTING ? py_sequence(value) : NULL;
    uint32_t marks = 0;
    for (size_t i = 0; sequence && i < sequence->count; i++)
        marks |= marks_of(sequence->items[i], depth + 1);
    return marks;
}

/* False if the value is not a tensor or a sequence of tensors. */
static bool add_marks(Value value, uint32_t marks)
{
    if (cells_of(value)) {
        cells_of(value)->marks |= marks;
        return true;
    }
    const Sequence *sequence = py_sequence(value);
    bool all_marked = sequence && sequence->count > 0;
    for (size_t i = 0; all_marked && i < sequence->count; i++)
        all_marked = cells_of(sequence->items[i]) && add_marks(sequence->items[i], marks);
    return all_marked;
}

static void follow_required(RuleRecord *record, uint32_t own_mark, const Operation *operation, Value result)
{
    uint32_t marks = own_mark;
    for (int i = 0; i < operation->input_count; i++)
        marks |= marks_of(operation->inputs[i], 0);
    if (!marks)
        return;
    record->ran |= own_mark;
    const Tensor *target =
        operation->in_place && operation->input_count ? cells_of(operation->inputs[0]) : NULL;
    if (target)
        target->storage->marks |= marks; /* Every view sees the write. */
    else if (!add_marks(result, marks))
        record->escaped |= marks;
}

void rules_note_operation(RuleRecord *record, const Exercise *exercise, const Operation *operation,
                          Value result)
{
    const Place place = py_current_place();
    const bool is_learners = place.source && place.source->watched;
    if (is_learners && !record->banned && is_banned(exercise, operation->operation)) {
        record->banned = operation->operation;
        record->banned_at = place;
    }
    if (exercise->required.count) {
        const int required = is_learners ? index_in(exercise->required, operation->operation) : -1;
        follow_required(record, required < 0 ? 0 : 1U << required, operation, result);
    }
}

Breach rules_forbidden_use(const RuleRecord *record, const Exercise *exercise, const Interpreter *interpreter)
{
    if (record->banned)
        return (Breach){RULE_FORBIDDEN, record->banned, record->banned_at};
    if (interpreter->has_looped && is_banned(exercise, loop))
        return (Breach){RULE_FORBIDDEN, loop, interpreter->first_loop};
    return (Breach){RULE_KEPT};
}

Usage rules_usage(const RuleRecord *record, const Exercise *exercise, const Interpreter *interpreter,
                  const Result *results)
{
    Usage usage = {.ran = record->ran, .fed = record->escaped};
    for (int check = 0; exercise->required.count && check < exercise->checks.count; check++)
        for (size_t i = 0; i < results[check].count; i++)
            if (results[check].items[i].cells)
                usage.fed |= tensor_marks(results[check].items[i].cells);

    const int looping = index_in(exercise->required, loop);
    if (looping >= 0 && interpreter->has_looped)
        usage.fed |= 1U << looping;
    return usage;
}

Breach rules_unmet_requirement(const Exercise *exercise, Usage usage)
{
    for (int i = 0; i < exercise->required.count; i++) {
        const uint32_t mark = 1U << index_in(exercise->required, exercise->required.items[i]);
        if (!(usage.fed & mark))
            return (Breach){usage.ran & mark ? RULE_NOT_FEEDING : RULE_NOT_USED, exercise->required.items[i]};
    }
    return (Breach){RULE_KEPT};
}
