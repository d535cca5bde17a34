/* An unsupported feature is named in English, in the exception and in stored reports. Here the common names
 * are put into the reader's language. A name from code, such as torch.fft, has no translation and stays. */
#include <string.h>

#include "grader/judge/verdict.h"
#include "runtime/memory.h"

static const char *const phrasings[] = {
    N_("the module %s"),
    N_("subclassing %s"),
    N_("%s with the arguments (%s)"),
    N_("%s in an answer"),
    N_("%s with gradients"),
    N_("this use of %s with %s"),
    N_("a NumPy array of %s objects"),
};

/* Whether the text is the phrasing with something for each `%s`. If so, those are put in `parts`. */
static bool fits(const char *text, const char *phrasing, const char **parts)
{
    const char *gap = strstr(phrasing, "%s");
    if (!gap)
        return strcmp(text, phrasing) == 0;
    const size_t lead = (size_t)(gap - phrasing);
    if (strncmp(text, phrasing, lead) != 0)
        return false;
    for (size_t end = lead; text[end++];) {
        if (fits(text + end, gap + strlen("%s"), parts + 1)) {
            *parts = _(tt_format("%.*s", (int)(end - lead), text + lead));
            return true;
        }
    }
    return false;
}

const char *feature_text(const char *feature)
{
    const char *parts[2] = {0};
    for (size_t i = 0; i < TT_COUNT(phrasings); i++)
        if (fits(feature, phrasings[i], parts))
            return tt_format(_(phrasings[i]), parts[0], parts[1]);
    return _(feature);
}
