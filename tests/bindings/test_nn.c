/* torch.nn and torch.optim as the grader uses them. What programs see of them is in tests/conformance. */
#include "bindings/session.h"
#include "bindings/torch.h"
#include "bindings/trace.h"
#include "tests/interp/programs.h"
#include "tests/support/suite.h"

static const char *with_imports(const char *code)
{
    return tt_format("from torch import nn, optim\nF = nn.functional\ntorch.manual_seed(0)\n%s", code);
}

static const char *shown(const char *code)
{
    return run_program(torch_interpreter(true), with_imports(code)).shown;
}

static const char *const operation_names[][2] = {
    {"nn.ReLU", "relu"},
    {"MSELoss", "mse_loss"},
    {"torch.nn.Linear", "linear"},
    {"nn.Flatten", "flatten"},
    {"CrossEntropyLoss", "cross_entropy"},
    {"step", "step"},
    {"zero_grad", "zero_grad"},
    {"clip_grad_norm_", "clip_grad_norm"},
    {"nn.init.zeros_", "zeros"},
};

START_TEST(a_layer_is_named_for_its_function)
{
    ck_assert_pstr_eq(torch_operation_name(operation_names[_i][0]), operation_names[_i][1]);
}
END_TEST

static void note_operation(void *log, const Operation *operation, Value result)
{
    tt_appendf(log, "%s ", operation->operation);
}

START_TEST(the_observer_sees_each_step_of_training_once)
{
    Interpreter *interpreter = torch_interpreter(true);
    run_program(interpreter, with_imports("x = torch.ones(2, 2)"));
    Text *log = tt_text();
    torch_observer = &(Observer){.after = note_operation, .context = log};
    run_program(interpreter,
                "net = nn.Sequential(nn.Linear(2, 2), nn.ReLU(), nn.Flatten()).cpu()\n"
                "opt = optim.Adam(net.parameters())\n"
                "nn.MSELoss()(net(x), x).backward(); opt.step(); opt.zero_grad(); net.zero_grad()");
    torch_observer = NULL;
    ck_assert_str_eq(log->bytes, "to linear relu flatten mse_loss backward step zero_grad zero_grad ");
}
END_TEST

/* Leaves a model's weights in `weights`, after training it on `device` with every kind of part. */
static const char training[] =
    "x, y = torch.randn(6, 3).to(device), torch.randint(3, (6,)).to(device)\n"
    "net = nn.Sequential(nn.Linear(3, 4, bias=False), nn.BatchNorm1d(4), nn.GELU(), nn.LayerNorm(4), "
    "nn.Linear(4, 3)).to(device)\n"
    "net.register_forward_hook(lambda module, inputs, output: F.normalize(output))\n"
    "hot = F.one_hot(y, 3).float()\n"
    "for opt in optim.SGD(net.parameters(), 0.1, 0.5), optim.Adam(net.parameters(), eps=0.1):\n"
    "    schedule = optim.lr_scheduler.StepLR(opt, 1)\n"
    "    z = net(x)\n"
    "    loss = F.cross_entropy(z, y, hot[0] + 1, ignore_index=1, label_smoothing=0.1) + nn.MSELoss()(z, "
    "hot)\n"
    "    loss += F.binary_cross_entropy(z.sigmoid(), hot) + F.binary_cross_entropy_with_logits(z, hot) + "
    "F.huber_loss(z, hot)\n"
    "    opt.zero_grad(); loss.backward(); nn.utils.clip_grad_norm_(net.parameters(), 1); opt.step(); "
    "schedule.step()\n"
    "    opt.load_state_dict(opt.state_dict()); net.load_state_dict(net.state_dict()); str(net), str(opt)\n"
    "weights = torch.cat([p.detach().flatten() for p in net.parameters()])\n";

static Tensor *trained(const char *device, bool widens)
{
    tt_settings.widens_floats = widens;
    Interpreter *interpreter = torch_interpreter(true);
    const Outcome outcome =
        run_program(interpreter, with_imports(tt_format("device = '%s'\n%s", device, training)));
    tt_settings.widens_floats = false;
    ck_assert_msg(!outcome.failure, "%s", outcome.shown);
    return py_as_tensor(py_dict_get_name(interpreter->globals, PY_NAME("weights")));
}

static void expect_close(Tensor *actual, Tensor *expected)
{
    const double *a = (double *)tt_data(tt_on_host(actual, TT_FLOAT64)),
                 *b = (double *)tt_data(tt_on_host(expected, TT_FLOAT64));
    for (int64_t i = 0; i < expected->numel; i++)
        ck_assert_double_eq_tol(a[i], b[i], 1e-5);
}

START_TEST(widening_keeps_the_starting_weights)
{
    Tensor *wide = trained("cpu", true);
    ck_assert_int_eq(wide->dtype, TT_FLOAT64);
    expect_close(wide, trained("cpu", false));
}
END_TEST

START_TEST(a_gpu_learns_what_the_cpu_does)
{
    const CudaMode mode = tt_cuda_mode;
    tt_cuda_mode = TT_CUDA_SIMULATED;
    Tensor *on_gpu = trained("cuda", false);
    ck_assert_int_eq(on_gpu->device, TT_CUDA);
    expect_close(on_gpu, trained("cpu", false));
    tt_cuda_mode = mode;
}
END_TEST

START_TEST(any_allocation_may_fail)
{
    trained("cpu", false);
    const char *code = with_imports(tt_format("device = 'cpu'\n%s", training));
    const PoolMark mark = tt_pool_mark();
    for (int64_t nth = 1;; nth += 7, tt_pool_release(mark)) {
        Trouble trouble = {NO_TROUBLE.budget, nth};
        const Outcome outcome = run_in_trouble(torch_interpreter(true), code, &trouble);
        if (trouble.failing_allocation > 0)
            break;
        ck_assert_msg(outcome.failure && outcome.failure->kind == TT_MEMORY_ERROR, "%s", outcome.shown);
        ck_assert(tt_settings.grad_enabled);
    }
}
END_TEST

static const char *const tangles[] = {
    "m = nn.Sequential(); m.append(m); m(1)",
    "m = nn.Sequential(); m.append(m); str(m)",
    "m = nn.Sequential(); m.append(m); m.state_dict()",
    "m = nn.Sequential(); m.append(m); m.eval()",
    "m = nn.ReLU()\nfor _ in range(50): m = nn.Sequential(m, m)\nm.state_dict()",
    "m = nn.Identity()\nfor _ in range(50): m = nn.Sequential(m, m)\nm(1)",
    "m = nn.Identity()\nfor _ in range(50): m = nn.ModuleList([m, m])\nstr(m)",
    "m = nn.Identity()\nfor _ in range(50): m = nn.Sequential(nn.Sequential(m), nn.Sequential(m))\nm.eval()",
    "m = nn.Linear(1, 1); m._parameters = 3; list(m.parameters())",
    "m = nn.Linear(1, 1); m._parameters['weight'] = 'x'; m.double().reset_parameters()",
    "m = nn.ReLU(); m._forward_hooks = 3; m(torch.ones(1))",
    "nn.Linear.__new__(nn.Linear).forward(torch.ones(1))",
    "nn.Linear(2 ** 40, 2 ** 40)",
    "nn.LayerNorm([1] * 100)",
    "nn.GRU(1, 1, 10 ** 12)",
    "nn.RNN(1, 1)(torch.ones(1, 1).expand(10 ** 9, 1))",
    "m = nn.LSTM(1, 1); m.num_layers = 2; m(torch.ones(1, 1))",
    "F.conv_transpose1d(torch.ones(1, 10 ** 4), torch.ones(1, 1, 1), stride=10 ** 6)",
    "F.one_hot(torch.tensor([2 ** 63 - 1]))",
    "o = optim.Adam([torch.ones(1)]); o.param_groups = [3]; o.step()",
    "o = optim.Adam([torch.ones(1)]); o.param_groups[0]['params'] = [3]; o.zero_grad()",
    "w = torch.ones(2); w.grad = w * 1; o = optim.Adam([w]); o.state[w]['exp_avg'] = torch.ones(3); o.step()",
    "w = torch.ones(2); w.grad = w * 1; o = optim.Adam([w]); o.state[w] = 3; o.step()",
};

START_TEST(a_tangle_ends_in_an_error)
{
    Trouble trouble = {.budget = {.work = 10000000, .memory = 1 << 24, .output = 1000}};
    ck_assert_ptr_nonnull(
        run_in_trouble(torch_interpreter(true), with_imports(tangles[_i]), &trouble).failure);
    tt_forget_unsupported();
}
END_TEST

static const char *const lacking[] = {
    "nn.LSTM(1, 2, proj_size=1)",
    "optim.LBFGS",
    "F.pad(torch.ones(1, 3), (3, 1), 'reflect')",
    "nn.ReLU().register_backward_hook",
    "optim.SGD([torch.ones(1)], differentiable=True)",
    "F.normalize(torch.ones(1, 1), out=torch.ones(1, 1))",
};

START_TEST(what_we_lack_is_unsupported)
{
    shown(lacking[_i]);
    ck_assert_ptr_nonnull(tt_unsupported_feature());
    tt_forget_unsupported();
}
END_TEST

TEST_SUITE(nn)
{
    ADD_TABLE_TEST(a_layer_is_named_for_its_function, operation_names);
    tcase_add_test(tests, the_observer_sees_each_step_of_training_once);
    tcase_add_test(tests, widening_keeps_the_starting_weights);
    tcase_add_test(tests, a_gpu_learns_what_the_cpu_does);
    tcase_add_test(tests, any_allocation_may_fail);
    ADD_TABLE_TEST(a_tangle_ends_in_an_error, tangles);
    ADD_TABLE_TEST(what_we_lack_is_unsupported, lacking);
}
