/* Integers that wrapped around. */
#include <string.h>

#include "grader/diagnosis/diagnosers.h"

static bool is_narrow(DType dtype)
{
    return dtype >= TT_UINT8 && dtype <= TT_INT32;
}

static double lowest(DType dtype)
{
    return dtype == TT_UINT8 ? 0 : -tt_highest(dtype) - 1;
}

/* A float64 tensor or a number; py_nothing() if the values are not known. */
static Value widened(const Snapshot *operand)
{
    if (operand->cells)
        return py_tensor(tt_alias(tt_on_host(operand->cells, TT_FLOAT64)));
    return operand->value.tag == PY_INT ? operand->value : py_nothing();
}

/* What the operation would have given with room enough, or NULL. */
static Tensor *exact_result(const Event *event)
{
    static const struct {
        const char *name;
        BinaryOp op;
    } operations[] = {{"add", PY_ADD},
                      {"sub", PY_SUBTRACT},
                      {"mul", PY_MULTIPLY},
                      {"pow", PY_POWER},
                      {"matmul", PY_MATMUL}};
    if (strcmp(event->operation, "to") == 0)
        return py_as_tensor(widened(&event->inputs[0]));
    for (size_t i = 0; event->input_count > 1 && i < sizeof operations / sizeof operations[0]; i++) {
        if (strcmp(event->operation, operations[i].name) != 0)
            continue;
        const Value left = widened(&event->inputs[0]), right = widened(&event->inputs[1]);
        if (!py_is_nothing(left) && !py_is_nothing(right))
            return py_as_tensor(py_binary(operations[i].op, left, right));
    }
    return NULL;
}

static bool observe_wrap(Inquiry *inquiry, const Event *event)
{
    Tensor *stored = event->result.cells;
    Tensor *exact = stored && is_narrow(stored->dtype) && event->input_count ? exact_result(event) : NULL;
    if (!exact || exact->numel != stored->numel)
        return false;
    const double *wanted = (const double *)tt_data(tt_on_host(exact, TT_FLOAT64));
    const double *got = (const double *)tt_data(tt_on_host(stored, TT_FLOAT64));
    const double low = lowest(stored->dtype), high = tt_highest(stored->dtype);
    for (int64_t i = 0; i < exact->numel; i++)
        if (wanted[i] <= low - 1 || wanted[i] >= high + 1) {
            observe(inquiry, _("%s holds only %.0f to %.0f, so one result came out as %.0f."),
                    dtype_of(stored), low, high, got[i]);
            return true;
        }
    return false;
}

/* For a tensor whose values were too many to record. */
static bool mends_widening(Inquiry *inquiry, const Event *event)
{
    return event->result.tensor && !event->result.cells && is_narrow(event->result.tensor->dtype) &&
           !event->visit && failed_in(inquiry, ASPECT_VALUES) &&
           is_one_of(event->operation, "add sub mul pow matmul") &&
           mends_appending(inquiry, event_argument(event, !event->inputs[0].tensor),
                           tt_format(".to(torch.%s)", dtype_of(inquiry->expected->cells)));
}

bool diagnose_overflow(Inquiry *inquiry)
{
    if (!failed_in(inquiry, ASPECT_VALUES | ASPECT_DTYPE) || !inquiry->expected->cells)
        return false;
    FOR_EACH_EVENT (event, inquiry) {
        if (!observe_wrap(inquiry, event) && !mends_widening(inquiry, event))
            continue;
        /* The task may be to show just this. */
        if (inquiry->expected->cells->dtype == event->result.tensor->dtype &&
            !solution_uses(inquiry, "clamp clip long int float to where"))
            return false;
        if (strcmp(event->operation, "to") == 0)
            return conclude(
                inquiry, PICTURE_TRACE, N_("integer overflow"),
                _("In `%s`, values that do not fit the new dtype wrap around. Bring them into its range "
                  "first, as `clamp` does, or choose a wider dtype."),
                quoted_event(inquiry, event));
        return conclude(
            inquiry, PICTURE_TRACE, N_("integer overflow"),
            _("`%s` is computed in a small integer dtype, so it overflows and wraps around; converting "
              "afterwards is too late. Convert to a wider dtype first, then compute."),
            quoted_event(inquiry, event));
    }
    return false;
}
