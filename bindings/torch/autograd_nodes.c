/* grad_fn objects. Each name of a node is a class of its own, made when a program first sees one. */
#include <string.h>

#include "bindings/torch/autograd.h"
#include "engine/autograd/graph.h"
#include "runtime/memory.h"

static Value bind_name(const Arg *arg)
{
    return py_str(tt_node_full_name(arg[0].value.object));
}

static Value get_next_functions(Value self)
{
    const Node *node = self.object;
    const Value result = py_tuple(NULL, (size_t)tt_input_count(node));
    for (int input = 0; input < tt_input_count(node); input++) {
        const Edge edge = tt_next_edge(node, input);
        py_store(&py_sequence(result)->items[input], PY_TUPLE(py_node(edge.node), py_int(edge.output)));
    }
    return result;
}

static void define_node(Members *members)
{
    static const Binding methods[] = {{"name(object self)", bind_name, 0, "The operation's name."}, {0}};
    static const Property properties[] = {
        {"next_functions", get_next_functions, NULL, "For each input, the node that its gradient goes to."},
        {0}};
    py_define_functions(members, methods, NULL);
    py_define_properties(members, properties);
}

static Value get_missing(Value self, Name name)
{
    static const char *const lacking[] = {"_saved_",  "_raw_saved_",   "register_hook", "register_prehook",
                                          "metadata", "requires_grad", "_sequence_nr"};
    Node *node = self.object;
    Tensor *held = name == PY_NAME("variable")        ? tt_pool_share(tt_node_variable(node))
                   : name == PY_NAME("_saved_result") ? tt_saved_result(node)
                   : name == PY_NAME("_saved_self")   ? tt_saved_input(node, 0)
                   : name == PY_NAME("_saved_other")  ? tt_saved_input(node, 1)
                                                      : NULL;
    if (held)
        return py_tensor(held);
    for (size_t i = 0; i < TT_COUNT(lacking); i++)
        if (tt_starts_with(py_name_text(name), lacking[i]))
            tt_unsupported("a grad_fn's %s", py_name_text(name));
    const Value context = custom_context_of(node);
    return py_is_nothing(context) ? context : py_find_attribute(context, name);
}

static Value call_node(Value self, const Call *call)
{
    tt_unsupported("calling a grad_fn");
}

static Type node_type = {PY_STATIC_TYPE, .name = "Node", .module = "torch.autograd.graph",
                         .define = define_node, .slots = {.get_missing = get_missing, .call = call_node}};

typedef struct NodeClass {
    Type type;
    struct NodeClass *next;
} NodeClass;

static Type *class_of(const Node *node)
{
    static NodeClass *classes;
    const char *name = tt_node_name(node);
    for (NodeClass *known = classes; known; known = known->next)
        if (strcmp(known->type.name, name) == 0)
            return &known->type;
    NodeClass *made = tt_alloc_permanent(sizeof(NodeClass));
    const bool is_custom = !py_is_nothing(custom_context_of(node));
    *made = (NodeClass){
        {PY_STATIC_TYPE, name, is_custom ? "torch.autograd.function" : NULL, .base = &node_type}, classes};
    classes = made;
    return &made->type;
}

Value py_node(Node *node)
{
    if (!node)
        return py_none();
    Counted *header = tt_pool_share(node);
    if (!header->face)
        header->face = class_of(node);
    return py_object(node);
}
