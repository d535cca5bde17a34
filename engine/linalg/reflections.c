#include "engine/linalg/reflections.h"

#include <string.h>

#include "engine/cpu/lanes.h"

/* A panel of reflections acts as one, through matrix products and a small triangle, which waits in the work
 * space. A thread takes a strip of the columns that they act on. */
enum { PANEL = 32, STRIP = 32, TRIANGLE = PANEL * PANEL, FEWEST_FOR_PANELS = 80 * 80 };

static bool suits_panels(const Batch *batch)
{
    return batch->shorter > PANEL && (int64_t)batch->rows * batch->columns >= FEWEST_FOR_PANELS;
}

int tt_reflection_work_size(const Batch *batch, int q_columns)
{
    return (int)pieces_of(batch->shorter, PANEL) * TRIANGLE + q_columns + batch->columns;
}

static char *element(const MatrixCall *call, void *matrix, int row, int column)
{
    return (char *)matrix + tt_call_bytes(call, (int64_t)column * call->batch.rows + row);
}

typedef struct {
    int first, length, width;
    char *vectors, *scales, *triangle;
} Panel;

static Panel panel_at(const MatrixCall *call, int index)
{
    const int first = index * PANEL;
    return (Panel){first,
                   call->batch.rows - first,
                   (int)tt_least(PANEL, call->batch.shorter - first),
                   element(call, call->parts[0], first, first),
                   (char *)call->spare[0] + tt_call_bytes(call, first),
                   (char *)call->work + tt_call_bytes(call, (int64_t)index * TRIANGLE)};
}

/* Columns with as many rows as the call's matrix. */
typedef struct {
    const MatrixCall *call;
    char *data;
    int count;
    const Panel *panel; /* The one that acts on them, where there is only one. */
} Columns;

static void reflect_strip(const Columns *columns, int strip, const Panel *panel, const char *transpose)
{
    const MatrixCall *call = columns->call;
    const int *leading = &call->batch.rows, width = (int)tt_least(STRIP, columns->count - strip * STRIP);
    double work[STRIP * PANEL];
    call->lapack->larfb("L", transpose, "F", "C", &panel->length, &width, &panel->width, panel->vectors,
                        leading, panel->triangle, &panel->width,
                        element(call, columns->data, panel->first, strip * STRIP), leading, work, &width, 1,
                        1, 1, 1);
}

static Status reflect_later_strips(const void *context, int64_t begin, int64_t end)
{
    const Columns *later = context;
    for (int strip = (int)begin; strip < end; strip++)
        reflect_strip(later, strip, later->panel, "T");
    return TT_OK;
}

void tt_reflect_to_triangle(const MatrixCall *call)
{
    const Batch *batch = &call->batch;
    int info;
    if (!suits_panels(batch)) {
        call->lapack->geqrf(&batch->rows, &batch->columns, call->parts[0], &batch->rows, call->spare[0],
                            call->work, &call->work_size, &info);
        return;
    }
    for (int index = 0; index * PANEL < batch->shorter; index++) {
        const Panel panel = panel_at(call, index);
        const int end = panel.first + panel.width;
        call->lapack->geqrf(&panel.length, &panel.width, panel.vectors, &batch->rows, panel.scales,
                            panel.triangle, &(int){TRIANGLE}, &info);
        call->lapack->larft("F", "C", &panel.length, &panel.width, panel.vectors, &batch->rows, panel.scales,
                            panel.triangle, &panel.width, 1, 1);
        const Columns later = {call, element(call, call->parts[0], 0, end), batch->columns - end, &panel};
        tt_parallel_for(pieces_of(later.count, STRIP), 1, reflect_later_strips, &later);
    }
}

/* Q is what the reflections, last first, make of the identity. Each leaves the columns before its own alone.
 */
static Status write_strips_of_q(const void *context, int64_t begin, int64_t end)
{
    const Columns *q = context;
    const MatrixCall *call = q->call;
    for (int strip = (int)begin; strip < end; strip++) {
        const int end_column = (int)tt_least(q->count, (int64_t)(strip + 1) * STRIP);
        for (int column = strip * STRIP; column < end_column; column++) {
            memset(element(call, q->data, 0, column), 0, tt_call_bytes(call, call->batch.rows));
            tt_store(element(call, q->data, column, column), call->batch.dtype, tt_real(1));
        }
        for (int index = (int)pieces_of(tt_least(end_column, call->batch.shorter), PANEL); index-- > 0;) {
            const Panel panel = panel_at(call, index);
            reflect_strip(q, strip, &panel, "N");
        }
    }
    return TT_OK;
}

void tt_write_q(const MatrixCall *call, void *q, int columns)
{
    const Batch *batch = &call->batch;
    if (suits_panels(batch)) {
        tt_parallel_for(pieces_of(columns, STRIP), 1, write_strips_of_q, &(Columns){call, q, columns, NULL});
        return;
    }
    int info;
    memcpy(q, call->parts[0], tt_call_bytes(call, (int64_t)batch->rows * batch->shorter));
    call->lapack->orgqr(&batch->rows, &columns, &batch->shorter, q, &batch->rows, call->spare[0], call->work,
                        &call->work_size, &info);
}
