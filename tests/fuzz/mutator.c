#include "tests/fuzz/mutator.h"

#include <ctype.h>
#include <string.h>

#include "bindings/session.h"
#include "interp/syntax.h"
#include "interp/types.h"
#include "runtime/chance.h"
#include "runtime/file.h"
#include "runtime/memory.h"
#include "tests/fuzz/targets.h"

enum { MOST_RULES = 100, MOST_FORMS = 100, MOST_CALLEES = 8192, DEEPEST_EXPANSION = 4, MOST_LINES = 16 };

typedef struct {
    const char *name, *forms[MOST_FORMS];
    int count;
} Rule;

typedef struct {
    const char *owner, *name; /* The owner is a form, such as "torch" or "<Tensor>". */
    const Native *function;   /* NULL for a property, a class or a constant. */
} Callee;

static Rule rules[MOST_RULES];
static Callee callees[MOST_CALLEES];
static int rule_count, callee_count;
static uint64_t luck;

static int below(int count)
{
    luck = tt_mix(luck, 1);
    return (int)(luck % (uint64_t)count);
}

static const Rule *find_rule(const char *name, size_t length)
{
    for (int i = 0; i < rule_count; i++)
        if (strncmp(rules[i].name, name, length) == 0 && !rules[i].name[length])
            return &rules[i];
    return NULL;
}

static const Rule *rule_for(const char *name)
{
    return find_rule(name, strlen(name)) ?: rule_for("object");
}

static void append_call(Text *out, int depth);
static void append_form(Text *out, const char *form, int depth);

/* A rule's first form is its plainest, and ends the expansion. */
static void append_rule(Text *out, const Rule *rule, int depth)
{
    append_form(out, rule->forms[depth >= DEEPEST_EXPANSION ? 0 : below(rule->count)], depth + 1);
}

static void append_form(Text *out, const char *form, int depth)
{
    while (*form) {
        const size_t length = *form == '<' ? strcspn(form, ">") : 0;
        const Rule *rule = length ? find_rule(form + 1, length - 1) : NULL;
        const bool is_call = tt_starts_with(form, "<call>");
        if (rule)
            append_rule(out, rule, depth);
        else if (is_call)
            append_call(out, depth + 1);
        else
            tt_append_char(out, *form);
        form += rule || is_call ? length + 1 : 1;
    }
}

static void append_arguments(Text *out, const Callee *callee, int depth)
{
    const Overload *overload = py_overload(callee->function, below(callee->function->overload_count));
    const bool has_self = callee->function->owner && !(callee->function->flags & PY_STATIC_METHOD);
    const bool is_numpy = strstr(callee->owner, "np") || strstr(callee->owner, "Array");
    bool by_name = false;
    for (int i = has_self; i < overload->count; i++) {
        const Parameter *parameter = &overload->parameters[i];
        if (i == overload->keyword_rest || (!parameter->required && i != overload->rest && below(3))) {
            by_name = true;
            continue;
        }
        const char *name = py_name_text(parameter->name);
        if ((by_name || parameter->keyword_only) && i != overload->rest)
            tt_appendf(out, "%s=", name);
        const char *type = parameter->type ? parameter->type->name : "object";
        if (is_numpy && strcmp(type, "DType") == 0)
            type = "ArrayDType";
        const Rule *named = find_rule(name, strlen(name));
        append_rule(out, named && below(4) ? named : rule_for(below(20) ? type : "object"), depth);
        if (i == overload->rest && below(2))
            append_form(out, ", <object>", depth);
        tt_append(out, ", ");
    }
}

static void append_call(Text *out, int depth)
{
    const Callee *callee = &callees[below(callee_count)];
    append_form(out, callee->owner, depth);
    tt_appendf(out, ".%s", callee->name);
    if (!callee->function) {
        append_rule(out, rule_for("use"), depth);
        return;
    }
    tt_append_char(out, '(');
    append_arguments(out, callee, depth);
    tt_append_char(out, ')');
}

typedef struct {
    const char *code;
    const Syntax *tree;
} Parsing;

static void parse(void *context)
{
    Parsing *parsing = context;
    parsing->tree = py_parse(tt_arena(), py_source("fuzz.py", parsing->code));
}

static void pick_node(const Syntax *node, const Syntax **picked, int *seen)
{
    if (!node)
        return;
    if (node->kind <= SYNTAX_COMPREHENSION && node->kind != SYNTAX_KEYWORD && !node->is_bound &&
        below(++*seen) == 0)
        *picked = node;
    for (int i = 0; i < node->count; i++)
        pick_node(node->children[i], picked, seen);
}

static const Syntax *any_expression(const Syntax *tree)
{
    const Syntax *picked = NULL;
    pick_node(tree, &picked, &(int){0});
    return picked;
}

static const char *text_of(const char *code, const Syntax *node)
{
    return tt_substring(code + node->span.start, node->span.end - node->span.start);
}

static const char *kind_of(const Syntax *node)
{
    if (node->kind == SYNTAX_CONSTANT && node->value.tag != PY_NONE)
        return node->value.tag == PY_OBJECT ? "str" : node->value.tag == PY_FLOAT ? "float" : "int";
    if (node->kind == SYNTAX_TUPLE || node->kind == SYNTAX_LIST)
        return "Ints";
    return node->kind == SYNTAX_SLICE ? "slice" : below(2) ? "Tensor" : "object";
}

static void append_stand_in(Text *out, const char *code, const Syntax *tree, const Syntax *node)
{
    const int way = below(8);
    if (node->kind == SYNTAX_ATTRIBUTE && way > 1) {
        tt_appendf(out, "%s.%s", text_of(code, node->children[0]), callees[below(callee_count)].name);
    } else if (way == 0) {
        tt_append(out, text_of(code, any_expression(tree)));
    } else if (way == 1) {
        tt_appendf(out, "(%s)", text_of(code, node));
        append_rule(out, rule_for("suffix"), 1);
    } else {
        append_rule(out, rule_for(kind_of(node)), 1);
    }
}

static const char *with_new_line(const char *code)
{
    const char *start = code + (below(2) ? strlen(code) : (size_t)below((int)strlen(code) + 1));
    while (*start && start > code && start[-1] != '\n')
        start--;
    Text *out = tt_text();
    tt_append_bytes(out, code, (size_t)(start - code));
    if (start > code && start[-1] != '\n')
        tt_append_char(out, '\n');
    tt_append_repeated(out, ' ', strspn(start, " "));
    append_rule(out, rule_for("line"), 0);
    tt_appendf(out, "\n%s", start);
    return out->bytes;
}

const char *mutated_python(const char *code, uint64_t seed, bool favours_calls)
{
    luck = seed;
    if (favours_calls && below(2)) {
        const char *fresh = "";
        for (int i = 0; i < MOST_LINES; i++)
            fresh = with_new_line(fresh);
        return fresh;
    }
    Parsing parsing = {code};
    const Syntax *node = below(5) && !py_try(parse, &parsing) ? any_expression(parsing.tree) : NULL;
    if (!node)
        return with_new_line(code);
    Text *out = tt_text();
    tt_append_bytes(out, code, node->span.start);
    append_stand_in(out, code, parsing.tree, node);
    tt_append(out, code + node->span.end);
    return out->bytes;
}

static void read_rules(const char *path)
{
    const Text *file = tt_read_file(path);
    char *rest = strcpy(tt_alloc_permanent(file->length + 1), file->bytes);
    for (char *line; (line = strsep(&rest, "\n"));) {
        if (isalpha(line[0]))
            rules[rule_count++].name = strsep(&line, ":");
        else if (line[0] != ' ')
            continue;
        Rule *rule = &rules[rule_count - 1];
        for (char *form; (form = strsep(&line, "$")) && rule->count < MOST_FORMS;) {
            for (char *end = form + strlen(form); end > form && end[-1] == ' ';)
                *--end = '\0';
            rule->forms[rule->count++] = form + strspn(form, " ");
        }
    }
}

typedef struct {
    Value owner;
    Name name;
    const Native *function;
} Lookup;

static void look_up(void *context)
{
    Lookup *lookup = context;
    Value member = py_get_attribute(lookup->owner, lookup->name);
    if (py_is_exactly(member, &py_native_method_type) || py_is_exactly(member, &py_method_type))
        member = ((Method *)member.object)->function;
    lookup->function = py_is_exactly(member, &py_native_type) ? member.object : NULL;
}

static void add_callees(Interpreter *interpreter, const char *owner)
{
    Text *plainest = tt_text();
    append_form(plainest, owner, DEEPEST_EXPANSION);
    const Value value = py_run(interpreter, py_compile(py_source("owner", plainest->bytes), PY_CELL));
    const Sequence *names = py_sequence(py_attribute_names(value));
    for (size_t i = 0; i < names->count && callee_count < MOST_CALLEES; i++) {
        Lookup lookup = {value, py_name_of(names->items[i])};
        const bool is_special = tt_starts_with(py_name_text(lookup.name), "__");
        if (!py_try(look_up, &lookup) && (lookup.function || !is_special || below(8) == 0))
            callees[callee_count++] = (Callee){owner, py_name_text(lookup.name), lookup.function};
    }
}

void mutator_load(const char *grammar_path)
{
    const PoolMark mark = tt_pool_mark();
    read_rules(grammar_path);
    Interpreter *interpreter = torch_interpreter(true);
    py_run(interpreter, py_compile(py_source("prelude", calls_prelude), PY_SCRIPT));
    const Rule *owners = rule_for("owner");
    for (int i = 0; i < owners->count; i++)
        add_callees(interpreter, owners->forms[i]);
    tt_pool_release(mark);
}
