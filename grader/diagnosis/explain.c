#include "grader/judge/verdict.h"

void explain_verdict(Verdict *verdict)
{
    const int known = known_mistake(verdict);
    if (known < 0)
        return;
    verdict->cause = verdict->diagnosis = prose_text(verdict->exercise->mistakes.items[known].say);
    verdict->diagnosis_is_public = true;
}
