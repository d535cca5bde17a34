/* einsum. Every operand is first seen over the same dimensions, the output's and then the summed ones; the
 * operands are then multiplied in pairs from the left. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "engine/elementwise/elementwise.h"
#include "engine/linalg/linalg.h"
#include "engine/reduce/lanes.h"
#include "engine/shapes/internal.h"
#include "runtime/budget.h"
#include "runtime/text.h"

#define COMPLAIN(...) tt_raise(TT_RUNTIME_ERROR, "einsum(): " __VA_ARGS__)

enum { LABELS = 128, ELLIPSIS = '.', ABSENT = -1 };

typedef struct {
    const char **terms; /* For each operand: its letters, with one '.' for an ellipsis. */
    int label_counts[LABELS];
    int places[LABELS]; /* Where a label stands among the common dimensions; an ellipsis starts there. */
    int ellipsis_width, output_ndim, ndim;
    int64_t sizes[TT_MAX_DIMS];
    int users[TT_MAX_DIMS]; /* How many operands have a size other than 1 there. */
} Equation;

/* How many of the operand's dimensions its ellipsis stands for. */
static int ellipsis_width(const char *term, const Tensor *operand)
{
    return operand->ndim - (int)strlen(term) + (strchr(term, ELLIPSIS) != NULL);
}

static void parse_inputs(Equation *equation, const char *text, size_t length, int count)
{
    char *term = tt_scratch_zeroed(length + 1, 1);
    int operand = 0;
    equation->terms[0] = term;
    for (size_t i = 0; i < length; i++) {
        if (text[i] == ',') {
            if (++operand == count)
                COMPLAIN("fewer operands were provided than specified in the equation");
            equation->terms[operand] = ++term;
        } else if (text[i] == ELLIPSIS) {
            if (strchr(equation->terms[operand], ELLIPSIS))
                COMPLAIN("found '.' for operand %d for which an ellipsis was already found", operand);
            if (!tt_starts_with(text + i, "..."))
                COMPLAIN("found '.' for operand %d that is not part of any ellipsis", operand);
            *term++ = ELLIPSIS;
            i += 2;
        } else if (isascii(text[i]) && isalpha(text[i])) {
            *term++ = text[i];
            equation->label_counts[(int)text[i]]++;
        } else if (text[i] != ' ') {
            COMPLAIN(
                "invalid subscript given at index %zu in the equation string, subscripts must be in [a-zA-Z]",
                i);
        }
    }
    if (operand != count - 1)
        COMPLAIN("more operands were provided than specified in the equation");
}

static void check_rank(Equation *equation, const Tensor *operand, int index)
{
    const char *term = equation->terms[index];
    const int width = ellipsis_width(term, operand);
    const bool has_ellipsis = strchr(term, ELLIPSIS);
    if (has_ellipsis ? width < 0 : width != 0)
        COMPLAIN(
            "the number of subscripts in the equation (%d) %s the number of dimensions (%d) for operand %d%s",
            operand->ndim - width, has_ellipsis ? "is more than" : "does not match", operand->ndim, index,
            has_ellipsis ? "" : " and no ellipsis was given");
    if (width > equation->ellipsis_width)
        equation->ellipsis_width = width;
}

static void give_place(Equation *equation, int label)
{
    equation->places[label] = equation->ndim;
    equation->ndim += label == ELLIPSIS ? equation->ellipsis_width : 1;
    tt_expect_few_dims(equation->ndim);
}

static void parse_output(Equation *equation, const char *text, const char *output)
{
    for (const char *at = output; *at; at++) {
        if (*at == ELLIPSIS) {
            if (equation->places[ELLIPSIS] != ABSENT)
                COMPLAIN("found '.' for output but an ellipsis (...) was already found");
            if (!tt_starts_with(at, "..."))
                COMPLAIN("found '.' for output that is not part of any ellipsis (...)");
            give_place(equation, ELLIPSIS);
            at += 2;
        } else if (isascii(*at) && isalpha(*at)) {
            const int label = (unsigned char)*at;
            if (equation->label_counts[label] == 0 || equation->places[label] != ABSENT)
                COMPLAIN("output subscript %c %s", label,
                         equation->label_counts[label]
                             ? "appears more than once in the output"
                             : "does not appear in the equation for any input operand");
            give_place(equation, label);
        } else if (*at != ' ') {
            COMPLAIN(
                "invalid subscript given at index %td in the equation string, subscripts must be in [a-zA-Z]",
                at - text);
        }
    }
}

/* Gives a place to the ellipsis and to each label that occurs at most `most` times, unless it has one. */
static void place_remaining(Equation *equation, int most)
{
    if (equation->places[ELLIPSIS] == ABSENT)
        give_place(equation, ELLIPSIS);
    for (int label = 'A'; label <= 'z'; label++)
        if (equation->label_counts[label] > 0 && equation->label_counts[label] <= most &&
            equation->places[label] == ABSENT)
            give_place(equation, label);
}

static void parse(Equation *equation, const char *text, Tensor *const *operands, int count)
{
    const char *arrow = strstr(text, "->");
    *equation = (Equation){.terms = tt_scratch(count, sizeof(char *))};
    memset(equation->places, ABSENT, sizeof equation->places);
    parse_inputs(equation, text, arrow ? (size_t)(arrow - text) : strlen(text), count);
    for (int i = 0; i < count; i++)
        check_rank(equation, operands[i], i);
    if (arrow)
        parse_output(equation, text, arrow + 2);
    else
        place_remaining(equation, 1);
    equation->output_ndim = equation->ndim;
    place_remaining(equation, INT32_MAX);
}

static void note_size(Equation *equation, int label, int place, int64_t size, int operand, int dim)
{
    if (size == 1)
        return;
    const int64_t earlier = equation->sizes[place];
    if (equation->users[place]++ > 0 && earlier != size && label == ELLIPSIS)
        COMPLAIN("dimension %d covered by ellipsis in operand %dhas size %" PRId64
                 " which does not broadcast with previously seen ellipsis with size %" PRId64
                 " for the respective dimension",
                 dim, operand, size, earlier);
    if (equation->users[place] > 1 && earlier != size)
        COMPLAIN("subscript %c has size %" PRId64
                 " for operand %d which does not broadcast with previously seen size %" PRId64,
                 label, size, operand, earlier);
    equation->sizes[place] = size;
}

/* A view of the operand over the common dimensions. */
static Tensor *align(Equation *equation, Tensor *t, int operand)
{
    Shape order = {equation->ndim};
    memset(order.items, ABSENT, sizeof order.items);
    const int width = ellipsis_width(equation->terms[operand], t);
    int dim = 0;
    for (const char *at = equation->terms[operand]; *at; at++) {
        const int first =
            equation->places[(int)*at] + (*at == ELLIPSIS ? equation->ellipsis_width - width : 0);
        for (int place = first; place < first + (*at == ELLIPSIS ? width : 1); place++) {
            const int64_t twin = order.items[place];
            if (twin == ABSENT) {
                note_size(equation, *at, place, t->sizes[dim], operand, dim);
                order.items[place] = dim++;
                continue;
            }
            if (t->sizes[dim] != t->sizes[twin])
                COMPLAIN("subscript %c is repeated for operand %d but the sizes don't match, %" PRId64
                         " != %" PRId64,
                         *at, operand, t->sizes[dim], t->sizes[twin]);
            t = tt_movedim(tt_diagonal(t, 0, twin, dim), TT_INTS(-1), TT_INTS(twin));
        }
    }
    for (int place = 0; place < equation->ndim; place++) {
        if (order.items[place] == ABSENT) {
            t = tt_unsqueeze(t, dim);
            order.items[place] = dim++;
        }
    }
    return tt_permute(t, tt_ints(&order));
}

static Tensor *sum_over(Tensor *t, DimSet dims, bool keepdim)
{
    const Shape list = tt_list_dims(dims, t->ndim);
    return dims ? tt_sum(t, tt_ints(&list), keepdim, TT_NO_DTYPE) : t;
}

/* The dimensions of each group in turn. */
static Shape grouped_order(const DimSet groups[4], int ndim)
{
    Shape order = {0};
    for (int group = 0; group < 4; group++)
        for (int dim = 0; dim < ndim; dim++)
            if (tt_has_dim(groups[group], dim))
                order.items[order.count++] = dim;
    return order;
}

/* The first three groups become the dimensions of a batch of matrices. The last has only sizes of 1. */
static Tensor *as_batch(Tensor *t, const DimSet groups[4])
{
    const Shape order = grouped_order(groups, t->ndim);
    const Ints sizes = tt_sizes(t);
    return tt_reshape(tt_permute(t, tt_ints(&order)),
                      TT_INTS(tt_lane_length(sizes, groups[0]), tt_lane_length(sizes, groups[1]),
                              tt_lane_length(sizes, groups[2])));
}

static DimSet wide_dims(const Tensor *t)
{
    DimSet dims = 0;
    for (int dim = 0; dim < t->ndim; dim++)
        dims |= (DimSet)(t->sizes[dim] != 1) << dim;
    return dims;
}

/* (a * b).sum(summed, keepdim=True), as one bmm. */
static Tensor *contract(Tensor *a, Tensor *b, DimSet summed)
{
    const DimSet kept = ((1u << a->ndim) - 1) & ~summed, batch = kept & wide_dims(a) & wide_dims(b);
    DimSet rows = kept & wide_dims(a) & ~batch, columns = kept & ~wide_dims(a);
    if (rows && columns && columns < (rows & -rows)) { /* Then b @ a is already in the output's order. */
        Tensor *const first = a;
        a = b;
        b = first;
        const DimSet first_dims = rows;
        rows = columns;
        columns = first_dims;
    }
    const DimSet groups[] = {batch, rows, summed, columns};
    Tensor *left = as_batch(a, groups);
    Tensor *product = tt_bmm(left, as_batch(b, (DimSet[]){batch, summed, columns, rows}));

    const Shape order = grouped_order(groups, a->ndim);
    Shape sizes = {order.count}, back = {order.count};
    for (int i = 0; i < order.count; i++) {
        const int dim = order.items[i];
        sizes.items[i] = tt_has_dim(summed, dim) ? 1 : (tt_has_dim(columns, dim) ? b : a)->sizes[dim];
        back.items[dim] = i;
    }
    return tt_permute(tt_view(product, tt_ints(&sizes)), tt_ints(&back));
}

/* Multiplies two aligned operands, and sums over the dimensions that no later one uses. */
static Tensor *combine(Equation *equation, Tensor *a, Tensor *b)
{
    const DimSet in_a = wide_dims(a), in_b = wide_dims(b);
    DimSet finished = 0;
    for (int dim = equation->output_ndim; dim < equation->ndim; dim++) {
        equation->users[dim] -= tt_has_dim(in_a & in_b, dim);
        finished |= (DimSet)(equation->users[dim] == 1) << dim;
    }
    a = sum_over(a, finished & in_a & ~in_b, true);
    b = sum_over(b, finished & in_b & ~in_a, true);
    return finished & in_a & in_b ? contract(a, b, finished & in_a & in_b) : tt_mul(a, b);
}

Tensor *tt_einsum(const char *equation_text, Tensor *const *operands, int count)
{
    if (count == 0)
        COMPLAIN("must provide at least one operand");
    tt_charge(10 * strlen(equation_text) + 200 * (int64_t)count);
    Equation equation;
    parse(&equation, equation_text, operands, count);
    Tensor **aligned = tt_scratch(count, sizeof *aligned);
    for (int i = 0; i < count; i++)
        aligned[i] = align(&equation, operands[i], i);

    const PoolMark mark = tt_pool_mark();
    Tensor *result = aligned[0];
    for (int i = 1; i < count; i++)
        result = tt_pool_release_except(mark, combine(&equation, result, aligned[i]));
    if (equation.ndim == equation.output_ndim)
        return result;
    if (count == 1)
        return sum_over(result, EVERY_DIM << equation.output_ndim, false);
    return tt_view(result, (Ints){result->sizes, equation.output_ndim});
}
