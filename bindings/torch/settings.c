/* What a program can set for the whole of torch, and torch's constants. */
#include <math.h>
#include <string.h>

#include "bindings/objects.h"
#include "bindings/printing.h"
#include "bindings/torch.h"
#include "engine/cpu/cpu.h"
#include "engine/create/create.h"

TorchSettings torch_settings;

void warn_once(OnceOnly which, const char *message)
{
    if (!torch_settings.has_warned[which])
        tt_warn("UserWarning", "%s", message);
    torch_settings.has_warned[which] = true;
}

void reset_torch_settings(void)
{
    if (torch_settings.thread_count)
        tt_set_thread_count(torch_settings.granted_threads);
    tt_reset_settings();
    tt_set_default_dtype(TT_FLOAT32);
    torch_settings = (TorchSettings){0};
    torch_print_options = default_print_options;
}

static void apply_profile(PrintOptions *options, const char *profile)
{
    const bool is_short = strcmp(profile, "short") == 0, is_full = strcmp(profile, "full") == 0;
    if (!is_short && !is_full && strcmp(profile, "default") != 0)
        return;
    *options = default_print_options;
    if (is_short)
        options->precision = options->edge_items = 2;
    if (is_full)
        options->threshold = INFINITY;
}

static int64_t bounded_option(const char *name, double value, int64_t most)
{
    if (!(value >= 0))
        tt_unsupported("a negative %s", name);
    return value < (double)most ? (int64_t)value : most;
}

static Value bind_set_printoptions(const Arg *arg)
{
    enum { PRECISION, THRESHOLD, EDGE_ITEMS, LINE_WIDTH, PROFILE, SCI_MODE };
    enum { MOST_DIGITS = 2000 };
    PrintOptions options = torch_print_options;
    if (py_given(arg[PROFILE]))
        apply_profile(&options, arg[PROFILE].string);
    if (arg[PRECISION].integer > MOST_DIGITS)
        tt_unsupported("a precision above %d", MOST_DIGITS);
    if (py_given(arg[PRECISION]))
        options.precision = (int)bounded_option("precision", (double)arg[PRECISION].integer, MOST_DIGITS);
    if (py_given(arg[THRESHOLD]))
        options.threshold = arg[THRESHOLD].real;
    if (py_given(arg[EDGE_ITEMS]))
        options.edge_items = bounded_option("edgeitems", arg[EDGE_ITEMS].real, INT32_MAX);
    if (py_given(arg[LINE_WIDTH]))
        options.line_width = bounded_option("linewidth", arg[LINE_WIDTH].real, INT32_MAX);
    options.scientific = !py_given(arg[SCI_MODE])        ? SCIENTIFIC_IF_NEEDED
                         : py_truth(arg[SCI_MODE].value) ? SCIENTIFIC_ALWAYS
                                                         : SCIENTIFIC_NEVER;
    torch_print_options = options;
    return py_none();
}

static Value bind_get_default_dtype(const Arg *arg)
{
    return py_dtype(tt_dtype_or_default(TT_NO_DTYPE));
}

static void set_default_dtype(DType dtype)
{
    if (!tt_is_floating(dtype))
        tt_raise(TT_TYPE_ERROR, "only floating-point types are supported as the default type");
    tt_set_default_dtype(dtype);
}

static Value bind_set_default_dtype(const Arg *arg)
{
    if (!py_is_exactly(arg[0].value, &py_dtype_type))
        tt_raise(TT_TYPE_ERROR,
                 "invalid dtype object: only floating-point types are supported as the default type");
    set_default_dtype(py_as_dtype(arg[0].value));
    return py_none();
}

static Value bind_set_default_tensor_type(const Arg *arg)
{
    DType dtype;
    Device device;
    if (!find_legacy_type(arg[0].value, &dtype, &device))
        tt_raise(TT_TYPE_ERROR,
                 "invalid type object: only floating-point types are supported as the default type");
    warn_once(OF_DEFAULT_TENSOR_TYPE,
              "torch.set_default_tensor_type() is deprecated as of PyTorch 2.1, please use "
              "torch.set_default_dtype() and torch.set_default_device() as alternatives.");
    tt_expect_device(device);
    set_default_dtype(dtype);
    tt_settings.default_device = device;
    torch_settings.has_cuda_tensor_type = device != TT_CPU;
    return py_none();
}

static Value bind_get_default_device(const Arg *arg)
{
    return py_device(tt_settings.default_device);
}

static Value bind_set_default_device(const Arg *arg)
{
    tt_settings.default_device = py_given(arg[0]) ? (Device)arg[0].integer : TT_CPU;
    return py_none();
}

static Value bind_get_num_threads(const Arg *arg)
{
    return py_int(torch_settings.thread_count ? torch_settings.thread_count : tt_thread_count());
}

static Value bind_set_num_threads(const Arg *arg)
{
    if (arg[0].integer <= 0)
        tt_raise(TT_RUNTIME_ERROR, "set_num_threads expects a positive integer");
    if (!torch_settings.thread_count)
        torch_settings.granted_threads = tt_thread_count();
    torch_settings.thread_count = arg[0].integer;
    /* A program may ask for fewer threads than it was granted, but gets no more. */
    const int most = torch_settings.granted_threads;
    tt_set_thread_count(arg[0].integer < most ? (int)arg[0].integer : most);
    return py_none();
}

/* Our results never depend on timing, so this only has to be remembered. */
static Value bind_use_deterministic_algorithms(const Arg *arg)
{
    torch_settings.is_deterministic = arg[0].flag;
    return py_none();
}

static Value bind_are_deterministic_algorithms_enabled(const Arg *arg)
{
    return py_bool(torch_settings.is_deterministic);
}

static const Binding bindings[] = {
    {"set_printoptions(int? precision=None, float? threshold=None, float? edgeitems=None, float? "
     "linewidth=None, str? profile=None, object sci_mode=None)",
     bind_set_printoptions, AS_FUNCTION, "Sets how tensors are printed."},
    {"get_default_dtype()", bind_get_default_dtype, AS_FUNCTION, "The dtype that Python floats become."},
    {"set_default_dtype(object d, /)", bind_set_default_dtype, AS_FUNCTION,
     "Sets the dtype that Python floats become."},
    {"set_default_tensor_type(object t, /)", bind_set_default_tensor_type, AS_FUNCTION,
     "Sets the default dtype and device at once, the old way."},
    {"get_default_device()", bind_get_default_device, AS_FUNCTION,
     "The device that new tensors are made on."},
    {"set_default_device(Device? device)", bind_set_default_device, AS_FUNCTION,
     "Sets the device that new tensors are made on."},
    {"get_num_threads()", bind_get_num_threads, AS_FUNCTION, "How many threads large operations use."},
    {"set_num_threads(int count, /)", bind_set_num_threads, AS_FUNCTION,
     "Sets how many threads large operations use."},
    {"use_deterministic_algorithms(bool mode, *, bool warn_only=False)", bind_use_deterministic_algorithms,
     AS_FUNCTION, "Asks for results that repeat exactly."},
    {"are_deterministic_algorithms_enabled()", bind_are_deterministic_algorithms_enabled, AS_FUNCTION,
     "Whether results that repeat exactly were asked for."},
    {0},
};

static void define_numbers(Members *torch)
{
    py_define(torch, "__version__", py_object(py_name("2.13.0")));
    py_define(torch, "pi", py_float(M_PI));
    py_define(torch, "e", py_float(M_E));
    py_define(torch, "inf", py_float(INFINITY));
    py_define(torch, "nan", py_float(NAN));
    py_define(torch, "newaxis", py_none());
}

const Family settings_family = {.bindings = bindings, .define = define_numbers};
