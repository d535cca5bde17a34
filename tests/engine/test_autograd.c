#include "engine/autograd/backward.h"
#include "engine/autograd/graph.h"
#include "engine/create/create.h"
#include "engine/elementwise/elementwise.h"
#include "engine/reduce/reduce.h"
#include "engine/shapes/indexing.h"
#include "engine/shapes/shapes.h"
#include "runtime/text.h"
#include "tests/support/suite.h"

static Tensor *leaf(int64_t count)
{
    Tensor *t = tt_arange(tt_integer(1), tt_integer(count + 1), tt_integer(1), TT_FLOAT64, TT_CPU);
    tt_set_requires_grad(t, true);
    return t;
}

static Tensor *total(Tensor *t)
{
    return tt_sum(t, TT_NO_INTS, false, TT_NO_DTYPE);
}

static void backward(Tensor *output)
{
    tt_backward(&(BackwardRequest){&output, NULL, 1});
}

static double element(Tensor *t, int64_t index)
{
    return tt_item(tt_select(t, 0, index)).real;
}

START_TEST(a_graph_can_be_walked_to_its_leaves)
{
    Tensor *x = leaf(2);
    const Node *product = tt_grad_fn(tt_mul(tt_constant(3), tt_exp(x)));
    ck_assert_str_eq(tt_node_name(product), "MulBackward0");
    ck_assert_int_eq(tt_input_count(product), 2);
    ck_assert_ptr_null(tt_next_edge(product, 0).node);
    const Node *accumulator = tt_next_edge(tt_next_edge(product, 1).node, 0).node;
    ck_assert_str_eq(tt_node_name(accumulator), "AccumulateGrad");
    ck_assert_ptr_eq(tt_node_variable(accumulator), x);
}
END_TEST

static void note_gradient(void *log, Edge edge, Tensor *grad)
{
    tt_appendf(log, "%s %g; ", tt_node_name(edge.node), tt_item(grad).real);
}

START_TEST(a_watcher_sees_each_gradient_latest_node_first)
{
    Tensor *x = leaf(1);
    Tensor *negated = tt_neg(x), *tripled = tt_mul(x, tt_constant(3));
    Text *log = tt_text();
    tt_gradient_watcher = &(GradientWatcher){note_gradient, log};
    backward(tt_sub(negated, tripled));
    tt_gradient_watcher = NULL;
    ck_assert_str_eq(log->bytes, "SubBackward0 1; MulBackward0 -1; NegBackward0 1; AccumulateGrad -4; ");
}
END_TEST

START_TEST(a_long_chain_needs_no_deep_recursion)
{
    enum { LINKS = 200000 };
    Tensor *x = leaf(1), *y = x;
    const PoolMark mark = tt_pool_mark();
    for (int i = 0; i < LINKS; i++)
        y = tt_pool_release_except(mark, tt_add(y, x));
    backward(y);
    ck_assert_double_eq(element(tt_grad(x), 0), LINKS + 1);
}
END_TEST

START_TEST(leaves_never_share_a_gradient)
{
    Tensor *a = leaf(4), *b = leaf(4);
    backward(total(tt_mul(tt_add(tt_view(a, TT_INTS(2, 2)), tt_view(b, TT_INTS(2, 2))), tt_constant(2))));
    ck_assert_ptr_ne(tt_grad(a)->storage, tt_grad(b)->storage);
}
END_TEST

static void fail_while_paused(void *unused)
{
    tt_pause_recording();
    tt_view(leaf(3), TT_INTS(2));
}

START_TEST(a_raise_ends_a_pause)
{
    ck_assert_ptr_nonnull(tt_try(fail_while_paused, NULL));
    ck_assert(tt_settings.grad_enabled);
}
END_TEST

/* The loss is 3 x0 + x1 x0 + x2 x1, reached through a view, a split, an index and a cat. */
static void differentiate_twice(void *second_derivative)
{
    Tensor *x = leaf(3), *y = tt_clone(x), *tail = tt_slice(y, 0, 1, 3, 1);
    tt_retain_grad(y);
    tt_assign_result(tail, tt_mul(tail, tt_split(x, 2, 0).items[0]));
    Tensor *picked = tt_index(y, &(Indices){{tt_zeros(TT_INTS(2), TT_INT64, TT_CPU)}, 1});
    Tensor *loss = total(tt_cat((Tensor *[]){picked, y}, 2, 0));
    Tensor *slope = tt_gradients(&(BackwardRequest){&loss, NULL, 1, &x, 1, true, true})[0];
    backward(total(slope));
    *(double *)second_derivative = element(tt_grad(x), 1);
}

START_TEST(any_allocation_may_fail)
{
    const int64_t before = tt_bytes_in_use();
    double second_derivative = 0;
    const Error *error;
    int64_t nth = 0;
    do {
        const PoolMark mark = tt_pool_mark();
        tt_fail_allocation(++nth);
        error = tt_try(differentiate_twice, &second_derivative);
        tt_fail_allocation(0);
        tt_pool_release(mark);
        ck_assert(!error || error->kind == TT_MEMORY_ERROR);
        ck_assert_int_eq(tt_bytes_in_use(), before);
        ck_assert(tt_settings.grad_enabled);
    } while (error);
    ck_assert_int_gt(nth, 100);
    ck_assert_double_eq(second_derivative, 2);
}
END_TEST

TEST_SUITE(autograd)
{
    tcase_add_test(tests, a_graph_can_be_walked_to_its_leaves);
    tcase_add_test(tests, a_watcher_sees_each_gradient_latest_node_first);
    tcase_add_test(tests, a_long_chain_needs_no_deep_recursion);
    tcase_add_test(tests, leaves_never_share_a_gradient);
    tcase_add_test(tests, a_raise_ends_a_pause);
    tcase_add_test(tests, any_allocation_may_fail);
}
