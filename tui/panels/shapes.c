/* How the shapes of one operation lined up, or failed to: broadcasting and matrix products. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "bindings/torch.h"
#include "tui/panels/alignment.h"
#include "tui/panels/pictures.h"

static const char broadcasting_operations[] =
    "add sub mul div floor_divide remainder fmod pow eq ne lt le gt ge maximum minimum max min fmax fmin "
    "atan2 hypot where lerp clamp isclose allclose addcmul addcdiv masked_fill masked_select copy "
    "logical_and "
    "logical_or logical_xor bitwise_and bitwise_or bitwise_xor mse_loss l1_loss smooth_l1_loss huber_loss";

static bool is_shape(const Snapshot *snapshot)
{
    for (int i = 0; i < snapshot->count; i++)
        if (snapshot->items[i].value.tag != PY_INT || snapshot->items[i].value.integer < -1)
            return false;
    return snapshot->count > 0;
}

static void require_everywhere(Alignment *alignment, ColumnRule rule)
{
    for (int column = 0; column < alignment->column_count; column++)
        alignment->columns[column].rule = rule;
}

static void align_elementwise(Alignment *alignment, const Pictures *pictures, const Event *event)
{
    for (int i = 0; i < event->input_count; i++)
        if (event->inputs[i].tensor)
            alignment->column_count = MAX(alignment->column_count, event->inputs[i].tensor->ndim);
    for (int i = 0; i < event->input_count && alignment->count < MOST_ALIGNED; i++)
        if (event->inputs[i].tensor)
            align_row(alignment, input_text(pictures, event, i), tt_sizes(event->inputs[i].tensor),
                      alignment->column_count);
    require_everywhere(alignment, event->in_place ? MUST_FIT_FIRST : MUST_BROADCAST);
}

/* Something is stretched to a shape that is fixed. */
static void align_to_target(Alignment *alignment, const char *target_name, Ints target, const char *name,
                            Ints shape)
{
    alignment->column_count = MAX(target.count, shape.count);
    align_row(alignment, target_name, target, alignment->column_count);
    align_row(alignment, name, shape, alignment->column_count);
    require_everywhere(alignment, MUST_FIT_FIRST);
}

static void align_expansion(Alignment *alignment, const Pictures *pictures, const Event *event)
{
    const Tensor *t = event->inputs[0].tensor;
    const Snapshot *wanted = &event->inputs[1];
    if (!t || (!wanted->tensor && !is_shape(wanted)))
        return;
    const int count = wanted->tensor ? wanted->tensor->ndim : wanted->count;
    int64_t *sizes = tt_scratch(count + 1, sizeof(int64_t));
    for (int i = 0; i < count; i++) {
        const int dim = i - count + t->ndim;
        sizes[i] = wanted->tensor ? wanted->tensor->sizes[i] : wanted->items[i].value.integer;
        if (sizes[i] < 0 && dim < 0)
            return;
        sizes[i] = sizes[i] < 0 ? t->sizes[dim] : sizes[i];
    }
    align_to_target(alignment, _("wanted"), (Ints){sizes, count}, input_text(pictures, event, 0),
                    tt_sizes(t));
}

static void align_product(Alignment *alignment, const Pictures *pictures, const Event *event)
{
    const Tensor *left = event->inputs[0].tensor, *right = event->inputs[1].tensor;
    if (!left || !right || left->ndim == 0 || right->ndim == 0)
        return;
    const int wanted_left = does_one_of(event, "bmm") ? 3 : does_one_of(event, "dot") ? 1 : 2;
    const int wanted_right = does_one_of(event, "mv") ? 1 : wanted_left;
    if (!does_one_of(event, "matmul") && (left->ndim != wanted_left || right->ndim != wanted_right))
        return;

    const int batch = MAX(MAX(left->ndim, right->ndim) - 2, 0), inner = batch + (left->ndim > 1);
    alignment->column_count = inner + 1 + (right->ndim > 1);
    AlignedRow *first = align_row(alignment, input_text(pictures, event, 0), tt_sizes(left), inner + 1);
    AlignedRow *second =
        align_row(alignment, input_text(pictures, event, 1), tt_sizes(right), batch + MIN(right->ndim, 2));
    if (inner > batch) {
        memmove(second->sizes + inner, second->sizes + batch, MIN(right->ndim, 2) * sizeof(int64_t));
        second->sizes[batch] = SIZE_BLANK;
    }
    for (int column = 0; column < alignment->column_count; column++) {
        const bool is_batch = column < batch;
        alignment->columns[column].title = is_batch          ? _("batch")
                                           : column < inner  ? _("rows")
                                           : column == inner ? _("inner")
                                                             : _("columns");
        alignment->columns[column].rule = is_batch && does_one_of(event, "matmul") ? MUST_BROADCAST
                                          : is_batch || column == inner            ? MUST_MATCH
                                                                                   : MUST_NOTHING;
    }
    if (!event->result.tensor)
        return;
    align_result(alignment, tt_sizes(event->result.tensor));
    for (int column = 0; column < alignment->column_count; column++)
        alignment->result.sizes[column] = column == inner  ? SIZE_BLANK
                                          : column > inner ? second->sizes[column]
                                          : column < batch ? common_size(alignment, column)
                                                           : first->sizes[column];
}

static bool is_product(const Event *event)
{
    return does_one_of(event, "matmul mm bmm mv dot");
}

/* NULL unless the operation lines up the shapes of two tensors or more. */
static Alignment *alignment_of(const Pictures *pictures, const Event *event)
{
    if (event->input_count < 2)
        return NULL;
    Alignment *alignment = tt_scratch_zeroed(1, sizeof(Alignment));
    if (is_product(event))
        align_product(alignment, pictures, event);
    else if (does_one_of(event, "expand expand_as broadcast_to"))
        align_expansion(alignment, pictures, event);
    else if (does_one_of(event, broadcasting_operations) && (event->in_place || !does_one_of(event, "copy")))
        align_elementwise(alignment, pictures, event);
    if (alignment->count < 2 || alignment->column_count == 0)
        return NULL;
    if (event->result.tensor && alignment->columns[0].rule == MUST_BROADCAST && !is_product(event) &&
        event->result.tensor->ndim == alignment->column_count && !does_one_of(event, "masked_select"))
        align_result(alignment, tt_sizes(event->result.tensor));
    return alignment;
}

/* The columns along which a row is repeated, as "0, 2"; NULL for none. */
static const char *stretched_dims(const Alignment *alignment, const AlignedRow *row)
{
    Text *dims = tt_text();
    for (int column = 0; column < alignment->column_count; column++)
        if (alignment->columns[column].rule < MUST_MATCH && common_size(alignment, column) > 1 &&
            (row->sizes[column] == 1 || row->sizes[column] == SIZE_MISSING))
            tt_appendf(dims, "%s%d", dims->length ? ", " : "", column);
    return dims->length ? dims->bytes : NULL;
}

static Relevance relevance_of_event(const Pictures *pictures, const Event *event)
{
    const Alignment *alignment = alignment_of(pictures, event);
    if (!alignment)
        return SAYS_NOTHING;
    if (clashing_column(alignment) >= 0)
        return event == pictures->recording->raised ? EXPLAINS_ERROR
               : has_finished(event)                ? SAYS_NOTHING /* It follows some other rule. */
                                                    : SAYS_MUCH;
    if (!has_finished(event))
        return SAYS_NOTHING;
    int stretched = 0;
    for (const AlignedRow *row = alignment->rows; row < alignment->rows + alignment->count; row++)
        stretched += row->shape.count > 0 && stretched_dims(alignment, row);
    return stretched > 1 ? SAYS_MUCH : stretched || is_product(event) ? SAYS_SOMETHING : SAYS_LITTLE;
}

static const Event *subject(const Pictures *pictures)
{
    const Event *best = NULL;
    Relevance most = SAYS_LITTLE;
    for (int i = 0; i < pictures->recording->events.count; i++) {
        const PoolMark mark = tt_pool_mark();
        const Event *event = &pictures->recording->events.items[i];
        const Relevance relevance = relevance_of_event(pictures, event);
        if (relevance > most || (relevance == most && event->visit == 0)) {
            best = event;
            most = relevance;
        }
        tt_pool_release(mark);
    }
    return best;
}

static Relevance relevance(const Pictures *pictures)
{
    const Event *event = subject(pictures);
    const Relevance relevance = event ? relevance_of_event(pictures, event) : SAYS_NOTHING;
    return pictures->recording->failure && relevance != EXPLAINS_ERROR ? MIN(relevance, SAYS_LITTLE)
                                                                       : relevance;
}

static void explain_product(Lines *out, const Alignment *alignment, int width)
{
    const AlignedRow *left = &alignment->rows[0], *right = &alignment->rows[1];
    const int64_t row_length = left->shape.items[left->shape.count - 1];
    const int64_t column_length = right->shape.items[MAX(right->shape.count - 2, 0)];
    if (row_length != column_length)
        put_sentence(out, width,
                     _("Each row of %s, of length %s, is paired with each column of %s, of length %s. These "
                       "inner sizes "
                       "must be equal."),
                     quoted_code(left->name), tt_format("%" PRId64, row_length), quoted_code(right->name),
                     tt_format("%" PRId64, column_length));
    else if (clashing_column(alignment) >= 0)
        put_sentence(out, width,
                     _("The inner sizes match, but the batch sizes in front of the matrices do not."));
    else
        put_sentence(out, width,
                     _("The inner sizes match, and are summed away. The other sizes make the result."));
    if (left->shape.count == 1 || right->shape.count == 1)
        put_sentence(out, width,
                     _("A vector counts as one row on the left, and as one column on the right."));
}

/* The commonest clash: a vector that has one value for each row. */
static void suggest_column(Lines *out, const Alignment *alignment, int width)
{
    for (int i = 0; alignment->count == 2 && i < 2; i++) {
        const AlignedRow *vector = &alignment->rows[i], *matrix = &alignment->rows[1 - i];
        if (vector->shape.count == 1 && matrix->shape.count == 2 &&
            vector->shape.items[0] == matrix->shape.items[0] &&
            (i == 1 || alignment->columns[0].rule == MUST_BROADCAST))
            put_sentence(out, width,
                         _("Is %s meant to have one value for each row? Then it needs the shape %s."),
                         quoted_code(vector->name), shape_text(TT_INTS(vector->shape.items[0], 1)));
    }
}

static void explain_broadcast(Lines *out, const Alignment *alignment, int width)
{
    const bool clashes = clashing_column(alignment) >= 0;
    if (alignment->columns[0].rule == MUST_FIT_FIRST)
        put_sentence(out, width,
                     _("Shapes line up from the right. The first shape is fixed, so each size under it must "
                       "match it, or be 1 or missing."));
    else
        put_sentence(out, width,
                     _("Shapes line up from the right. Sizes fit if they match, or if one is 1 or missing."));
    if (clashes) {
        suggest_column(out, alignment, width);
        return;
    }
    int stretched = 0;
    for (const AlignedRow *row = alignment->rows; row < alignment->rows + alignment->count; row++) {
        const char *dims = stretched_dims(alignment, row);
        if (dims)
            put_sentence(out, width, _("%s is repeated along dim %s."), quoted_code(row->name), dims);
        stretched += dims != NULL;
    }
    if (stretched == 0)
        put_sentence(out, width, _("Nothing is repeated here: the elements pair up one to one."));
    else if (stretched == alignment->count && alignment->result.name)
        put_sentence(out, width, _("So the result is larger than each of its inputs."));
}

static void draw(Lines *out, const Pictures *pictures, int width, int height)
{
    const Event *event = subject(pictures);
    const Alignment *alignment = alignment_of(pictures, event);
    lines_add(out, alignment_lines(alignment, width));
    lines_gap(out);
    (is_product(event) ? explain_product : explain_broadcast)(out, alignment, width);
}

const Painter shapes_painter = {relevance, subject, draw};
