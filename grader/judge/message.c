/* A verdict in words. */
#include <string.h>

#include "bindings/convert.h"
#include "grader/judge/verdict.h"

enum { LONGEST_QUOTE = 400, MOST_CELLS_SHOWN = 1000 };

static void add_sentence(Text *out, const char *format, ...) TT_PRINTF(2);

static void add_sentence(Text *out, const char *format, ...)
{
    if (out->length && out->bytes[out->length - 1] != '\n')
        tt_append_char(out, ' ');
    va_list arguments;
    va_start(arguments, format);
    tt_vappendf(out, format, arguments);
    va_end(arguments);
}

/* A program decides how long its exceptions and values are. */
static const char *shortened(const char *text)
{
    const size_t length = tt_whole_length(text, LONGEST_QUOTE);
    return text[length] ? tt_format("%.*s...", (int)length, text) : text;
}

const char *shape_text(Ints sizes)
{
    Text *text = tt_text();
    tt_append_char(text, '(');
    for (int i = 0; i < sizes.count; i++)
        tt_appendf(text, "%s%lld", i ? ", " : "", (long long)sizes.items[i]);
    tt_append(text, sizes.count == 1 ? ",)" : ")");
    return text->bytes;
}

static const char *datum_text(const Datum *datum)
{
    if (datum->kind == DATUM_OTHER)
        return shortened(datum->text);
    if (datum->cells && datum->cells->numel > MOST_CELLS_SHOWN)
        return tt_format("<%s %s>", py_type_name(datum->value), shape_text(tt_sizes(datum->cells)));
    if (datum->cells)
        return shortened(py_repr(datum->value));
    if (datum->kind == DATUM_MAPPING)
        return shortened(tt_format("<%s %s>", py_type_name(datum->value), datum->text));
    return tt_format("<%s>", py_type_name(datum->value));
}

/* Shows a sequence from its data, since its repr could run the program's code. Returns the datum after it. */
static const Datum *append_value(Text *out, const Datum *datum)
{
    const bool is_list = datum->kind == DATUM_SEQUENCE, is_shown = out->length < LONGEST_QUOTE;
    const bool is_round = is_list && !py_is(datum->value, &py_list_type);
    if (is_shown)
        tt_append(out, !is_list ? datum_text(datum) : is_round ? "(" : "[");
    const Datum *next = datum + 1;
    for (size_t i = 0; i < datum->children; i++) {
        const size_t length = out->length;
        tt_append(out, i ? ", " : "");
        next = append_value(out, next);
        if (!is_list || length >= LONGEST_QUOTE)
            tt_truncate(out, length);
    }
    if (is_list && is_shown)
        tt_append(out, !is_round ? "]" : datum->children == 1 ? ",)" : ")");
    return next;
}

static const char *value_text(const Datum *datum)
{
    Text *text = tt_text();
    append_value(text, datum);
    return shortened(text->bytes);
}

static const char *kind_text(const Datum *datum)
{
    if (datum->kind == DATUM_TENSOR)
        return _("a tensor");
    if (datum->kind == DATUM_ARRAY)
        return _("a NumPy array");
    if (datum->kind == DATUM_NUMBER)
        return datum->cells->dtype == TT_BOOL ? _("a Python bool") : _("a Python number");
    if (py_is_none(datum->value))
        return "`None`";
    return tt_format(_("a value of type `%s`"), shortened(py_type_name(datum->value)));
}

static void describe_form(Text *out, const Comparison *comparison, unsigned failed)
{
    const Datum *yours = comparison->yours, *expected = comparison->expected;
    if (py_is_nothing(yours->value))
        add_sentence(out, "%s", _("The last statement gives no value. End with the result that you mean."));
    else if (failed & ASPECT_TYPE)
        add_sentence(out, _("The result is %s, but %s is expected."), kind_text(yours), kind_text(expected));
    else if (yours->children != expected->children)
        add_sentence(out, _("The result has length %zu, but %zu is expected."), yours->children,
                     expected->children);
    if (!yours->cells || !expected->cells || (failed & ASPECT_TYPE))
        return;

    const Tensor *a = yours->cells, *b = expected->cells;
    if ((failed & ASPECT_SHAPE) && !tt_same_ints(tt_sizes(a), tt_sizes(b)))
        add_sentence(out, _("The shape is %s, but %s is expected."), shape_text(tt_sizes(a)),
                     shape_text(tt_sizes(b)));
    if ((failed & ASPECT_DTYPE) && a->dtype != b->dtype)
        add_sentence(out, _("The dtype is %s, but %s is expected."), tt_dtypes[a->dtype].name,
                     tt_dtypes[b->dtype].name);
    if ((failed & ASPECT_DEVICE) && a->device != b->device)
        add_sentence(out, _("The device is %s, but %s is expected."),
                     tt_format("%s", tt_device_name(a->device)), tt_device_name(b->device));
    if ((failed & ASPECT_GRAD) && a->requires_grad != b->requires_grad)
        add_sentence(out, "%s",
                     a->requires_grad ? _("The result requires grad, but it should not.")
                                      : _("The result does not require grad, but it should."));
}

static bool is_truth_value(const Datum *datum)
{
    return datum->cells && datum->cells->dtype == TT_BOOL && datum->cells->numel == 1;
}

static void describe_values(Text *out, const Verdict *verdict)
{
    const Comparison *comparison = &verdict->comparison;
    if (verdict->reads_uninitialised)
        add_sentence(out, "%s", _("The values come from uninitialised memory, so they could be anything."));
    else if (comparison->random_finding && is_truth_value(comparison->expected))
        add_sentence(
            out, "%s",
            _("When the answer is run many times, this is true more or less often than it should be."));
    else if (comparison->random_finding)
        add_sentence(out, _("When the answer is run many times, %s."), comparison->random_finding);
    else if (comparison->differs && comparison->expected->cells->numel > 1)
        add_sentence(out,
                     comparison->differing_count == 1 ? _("%lld of %lld values differs.")
                                                      : _("%lld of %lld values differ."),
                     (long long)comparison->differing_count, (long long)comparison->expected->cells->numel);
    else
        add_sentence(out, "%s", _("The value is not the expected one."));
}

static void describe_memory(Text *out, const Check *check)
{
    if (check->view_of && strcmp(check->view_of, check->expression.text) == 0)
        add_sentence(out, _("`%s` must be changed in place."), check->view_of);
    else if (check->view_of)
        add_sentence(out, _("The result must share its memory with `%s`."), check->view_of);
    if (check->copy_of)
        add_sentence(out, _("The result must not share its memory with `%s`."), check->copy_of);
}

static void describe_forbidden(Text *out, Breach breach)
{
    if (strcmp(breach.written, "__iter__") == 0)
        add_sentence(out, "%s",
                     _("This exercise must be solved without going through a tensor item by item, as `for`, "
                       "unpacking and `list` do."));
    else if (strcmp(breach.written, breach.name) == 0 || tt_starts_with(breach.written, "__"))
        add_sentence(out, _("This exercise must be solved without `%s`."), breach.name);
    else
        add_sentence(out, _("This exercise must be solved without `%s`, which is a form of `%s`."),
                     breach.written, breach.name);
}

static void describe_breach(Text *out, Breach breach)
{
    const bool is_loop = breach.name && strcmp(breach.name, "loop") == 0;
    if (breach.kind == RULE_FORBIDDEN && is_loop)
        add_sentence(out, "%s",
                     _("This exercise must be solved without a loop, a comprehension or recursion."));
    else if (breach.kind == RULE_FORBIDDEN)
        describe_forbidden(out, breach);
    else if (breach.kind == RULE_NOT_USED && is_loop)
        add_sentence(out, "%s", _("This exercise must be solved with a loop."));
    else if (breach.kind == RULE_NOT_USED)
        add_sentence(out, _("This exercise must be solved with `%s`."), breach.name);
    else if (breach.kind == RULE_NOT_FEEDING)
        add_sentence(out, _("`%s` ran, but its result is not part of the answer."), breach.name);
}

static const char *aspects_text(unsigned aspects)
{
    static const char *const words[ASPECT_COUNT] = {N_("type"),         N_("shape"),  N_("dtype"),
                                                    N_("device"),       N_("values"), N_("requires_grad"),
                                                    N_("shared memory")};
    Text *text = tt_text();
    for (int bit = 0; bit < ASPECT_COUNT; bit++)
        if ((aspects & 1U << bit) && words[bit])
            tt_appendf(text, "%s%s", text->length ? ", " : "", _(words[bit]));
    return text->bytes;
}

static void describe_difference(Text *out, const Verdict *verdict, bool is_secret)
{
    const Check *check = &verdict->exercise->checks.items[verdict->check];
    const unsigned failed = verdict->comparison.failed;
    if (strcmp(check->expression.text, "_") != 0 && (failed || verdict->failure))
        add_sentence(out, _("Checking `%s`:"), check->expression.text);

    if (verdict->failure && is_secret) {
        add_sentence(out, "%s", _("It cannot be evaluated after the answer has run."));
    } else if (verdict->failure) {
        add_sentence(out, _("It cannot be evaluated after the answer has run (%s)."),
                     shortened(failure_text(verdict->failure)));
    } else if (failed && is_secret) {
        add_sentence(out, _("What differs: %s."), aspects_text(verdict->failed));
    } else if (failed) {
        describe_form(out, &verdict->comparison, failed);
        if ((failed & ASPECT_VALUES) &&
            verdict->comparison.yours->children == verdict->comparison.expected->children)
            describe_values(out, verdict);
    }
    if (failed & ASPECT_MEMORY)
        describe_memory(out, check);
    if ((failed || verdict->failure) && prose_text(check->say))
        add_sentence(out, "%s", prose_text(check->say));
    describe_breach(out, verdict->breach);
}

static void describe_wrong_literal(Text *out, const Verdict *verdict)
{
    const Exercise *exercise = verdict->exercise;
    if (exercise->kind == EXERCISE_CHOICE && verdict->is_not_literal)
        add_sentence(out, _("Answer with the number of an option, from 1 to %d."), exercise->options.count);
    else if (exercise->kind == EXERCISE_CHOICE)
        add_sentence(out, "%s", _("That is not the right option."));
    else if (verdict->is_not_literal)
        add_sentence(out, "%s",
                     _("Type the result itself, or the name of the exception, without computing it."));
    else if (verdict->failed & (ASPECT_SHAPE | ASPECT_DTYPE))
        add_sentence(out, _("That is not what the code gives. What differs: %s."),
                     aspects_text(verdict->failed));
    else
        add_sentence(out, "%s", _("That is not what the code gives."));
}

/* The innermost line of the learner's own code, or 0. */
static int failing_line(const Failure *failure)
{
    for (int i = failure ? failure->frame_count - 1 : -1; i >= 0; i--)
        if (failure->frames[i].source && failure->frames[i].source->watched)
            return py_line_of(failure->frames[i]);
    return 0;
}

/* The number of the last line that is neither blank nor a comment. */
static int last_line(const Answer *answer)
{
    int last = answer->first_line, number = answer->first_line;
    for (const char *line = answer->text; *line; number++) {
        line += strspn(line, " \t\r\f");
        if (!strchr("#\n", *line))
            last = number;
        line += strcspn(line, "\n");
        line += *line == '\n';
    }
    return last;
}

static void describe_stop(Text *out, const Verdict *verdict, bool is_secret)
{
    /* The line and the class could both be chosen so as to spell out a hidden input. */
    if (is_secret) {
        add_sentence(out, "%s",
                     verdict->status == STATUS_ERROR   ? _("It raises an exception there.")
                     : verdict->status == STATUS_LIMIT ? _("It goes over a limit there.")
                                                       : _("There it uses something that tensortutor does "
                                                           "not support, so a person must review it."));
        return;
    }
    const int line = failing_line(verdict->failure);
    if (line)
        add_sentence(out, _("Line %d:"), line);
    if (verdict->status == STATUS_UNSUPPORTED)
        add_sentence(
            out,
            _("tensortutor does not support %s, so it cannot judge this answer, which may well be right."),
            feature_text(verdict->unsupported));
    else if (verdict->status == STATUS_LIMIT && !line && verdict->run && verdict->run->stage == STAGE_CHECKS)
        add_sentence(out, _("Line %d: the answer ends here, with a result that is too large to check."),
                     last_line(&verdict->answer));
    else if (verdict->status == STATUS_LIMIT && !line)
        add_sentence(out, _("The answer was stopped: %s."), verdict->failure->message);
    else if (verdict->status == STATUS_LIMIT)
        add_sentence(out, _("%s, so it was stopped."), verdict->failure->message);
    else
        add_sentence(out, "%s", shortened(failure_text(verdict->failure)));
}

bool is_hidden_case(Case which)
{
    return which.number > 0;
}

static void describe(Text *out, const Verdict *verdict, bool staff)
{
    const bool is_secret = is_hidden_case(verdict->deciding) && !staff;
    if (verdict->status == STATUS_PASS)
        return;
    if (is_hidden_case(verdict->deciding))
        add_sentence(out, "%s", _("The answer works for the shown case, but not for a hidden one."));
    if (verdict->deciding.without_gpu)
        add_sentence(out, "%s", _("This happens on a machine without a GPU."));

    if (verdict->status == STATUS_MISSING)
        add_sentence(out, "%s", _("There is no answer."));
    else if (verdict->status == STATUS_RECORDED)
        add_sentence(
            out, "%s",
            _("The choice is recorded. This copy of the lesson does not say which option is right."));
    else if (verdict->status != STATUS_FAIL)
        describe_stop(out, verdict, is_secret);
    else if (verdict->exercise->kind != EXERCISE_CODE)
        describe_wrong_literal(out, verdict);
    else
        describe_difference(out, verdict, is_secret);
}

const char *verdict_summary(const Verdict *verdict, bool staff)
{
    Text *out = tt_text();
    describe(out, verdict, staff);
    return out->bytes;
}

static void append_hidden_case(Text *out, const Verdict *verdict)
{
    const Run *fresh = run_set_up(verdict->exercise, verdict->deciding);
    tt_appendf(out, "\n%s:", case_name(verdict->deciding));
    for (int i = 0; i < fresh->given.count; i++)
        if (is_shown(fresh->given.items[i]))
            tt_appendf(out, "\n%s = %s", py_name_text(fresh->given.items[i].name),
                       value_text(result_of(fresh->arena, fresh->given.items[i].value).items));
    if (verdict->comparison.failed && verdict->comparison.expected) {
        tt_appendf(out, "\n%s: %s", _("result"), value_text(verdict->comparison.yours));
        tt_appendf(out, "\n%s: %s", _("expected"), value_text(verdict->comparison.expected));
    }
    if (verdict->run && verdict->run->output)
        tt_appendf(out, "\n%s: %s", _("output"), shortened(verdict->run->output->bytes));
}

const char *verdict_message(const Verdict *verdict, bool staff)
{
    Text *out = tt_text();
    const bool is_hidden = verdict->status != STATUS_PASS && is_hidden_case(verdict->deciding);
    describe(out, verdict, staff);
    if (verdict->diagnosis && (staff || !is_hidden || verdict->diagnosis_is_public)) {
        /* An exception's text need not end as a sentence does. */
        if (out->length && out->bytes[out->length - 1] != '.')
            tt_append_char(out, '\n');
        add_sentence(out, "%s", verdict->diagnosis);
    }
    if (staff && is_hidden)
        append_hidden_case(out, verdict);
    return out->bytes;
}
