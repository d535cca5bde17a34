/* Wrong predictions. These say where to look again, and never what is there. */
#include "grader/diagnosis/diagnosers.h"

static bool wrong_shape(Inquiry *inquiry, const Sequence *predicted, const Sequence *actual)
{
    if (predicted->count != actual->count)
        return conclude(inquiry, PICTURE_NONE, N_("number of dimensions mispredicted"),
                        _("The number of dimensions is not right. For each step, ask whether it adds a "
                          "dimension, removes one or keeps them all."));
    return conclude(
        inquiry, PICTURE_NONE, N_("sizes mispredicted"),
        _("The number of dimensions is right, but not every size is. Write down the shape after each step."));
}

bool diagnose_prediction(Inquiry *inquiry)
{
    const Verdict *verdict = inquiry->verdict;
    const Run *reference = verdict->reference_run;
    if (verdict->is_not_literal || reference->failure || !verdict->comparison.yours)
        return false;
    const Sequence *predicted = py_sequence(verdict->comparison.yours->value);
    if (predicted && py_is_exactly(reference->answer, &py_size_type))
        return wrong_shape(inquiry, predicted, py_sequence(reference->answer));
    if (verdict->failed == ASPECT_DTYPE)
        return conclude(inquiry, PICTURE_NONE, N_("dtype mispredicted"),
                        _("The numbers are right. Now follow the dtype through each step."));
    return verdict->failed == ASPECT_VALUES && predicted && py_as_tensor(reference->answer) &&
           conclude(
               inquiry, PICTURE_NONE, N_("values mispredicted"),
               _("The shape is right, but not every value is. Work through the code one line at a time."));
}
