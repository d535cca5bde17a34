/* Types, and what can be done to any value. */
#pragma once

#include <stddef.h>

#include "interp/value.h"
#include "runtime/text.h"

typedef enum {
    PY_ADD,
    PY_SUBTRACT,
    PY_MULTIPLY,
    PY_DIVIDE,
    PY_FLOOR_DIVIDE,
    PY_MODULO,
    PY_POWER,
    PY_MATMUL,
    PY_AND,
    PY_OR,
    PY_XOR,
    PY_SHIFT_LEFT,
    PY_SHIFT_RIGHT,
    PY_EQUAL,
    PY_NOT_EQUAL,
    PY_LESS,
    PY_LESS_EQUAL,
    PY_GREATER,
    PY_GREATER_EQUAL,
} BinaryOp;

/* The comparison that means the same with its operands exchanged. */
static inline BinaryOp py_mirrored(BinaryOp op)
{
    static const BinaryOp mirrored[] = {[PY_EQUAL] = PY_EQUAL,  [PY_NOT_EQUAL] = PY_NOT_EQUAL,
                                        [PY_LESS] = PY_GREATER, [PY_LESS_EQUAL] = PY_GREATER_EQUAL,
                                        [PY_GREATER] = PY_LESS, [PY_GREATER_EQUAL] = PY_LESS_EQUAL};
    return mirrored[op];
}

typedef enum { PY_NEGATE, PY_PLUS, PY_INVERT, PY_ABS, PY_TO_INT, PY_TO_FLOAT, PY_TO_INDEX } UnaryOp;

const char *py_binary_symbol(BinaryOp op); /* "+" */

/* The arguments of a call. The last `keyword_count` of the `count` values are named by `keywords`. */
typedef struct {
    const Value *values;
    const Name *keywords;
    int count, keyword_count;
} Call;

#define PY_CALL(...) \
    (&(const Call){(const Value[]){__VA_ARGS__}, NULL, sizeof((Value[]){__VA_ARGS__}) / sizeof(Value), 0})
#define PY_NO_ARGUMENTS (&(const Call){0})

/* The attributes of a built-in type or module, filled in at first use and kept for good; see members.h. */
typedef struct Members Members;
struct Property;

/* What the objects of a type can do. A type inherits each slot that it leaves NULL, and each slot is also
 * callable under its Python name (`__len__`). A class's special methods fill the same slots. */
typedef struct {
    /* Makes an object of `type`, this type or a subclass. Without it, a subclassable type makes an Instance
     * and calls its `__init__`; any other cannot be called. */
    Value (*construct)(Type *type, const Call *call);
    Value (*call)(Value self, const Call *call);

    void (*repr)(Text *out, Value self);
    void (*str)(Text *out, Value self);
    void (*format)(Text *out, Value self, const char *spec);
    uint64_t (*hash)(Value self); /* Default: identity. */
    bool (*truth)(Value self);

    /* These return py_nothing() for what they do not handle. `binary` is asked of the left operand's type and
     * then of the right one's, with the operands in the order written both times. A subtype is asked before
     * its base. */
    Value (*binary)(BinaryOp op, Value left, Value right);
    Value (*in_place)(BinaryOp op, Value self, Value other);
    Value (*unary)(UnaryOp op, Value self);

    int64_t (*length)(Value self);
    Value (*get_item)(Value self, Value key);
    void (*set_item)(Value self, Value key, Value item); /* py_nothing() deletes. */
    bool (*contains)(Value self, Value item);
    Value (*iterate)(Value self);
    Value (*next)(Value self); /* py_nothing() at the end. */

    /* Asked when no attribute is found; py_nothing() for none. */
    Value (*get_missing)(Value self, Name name);
    /* Asked before the usual assignment, unless a property takes it; false passes it on. py_nothing()
     * deletes. */
    bool (*set_attribute)(Value self, Name name, Value value);

    /* Where a type has these, they go around the `get` and `set` of its properties, even a NULL `set`. */
    Value (*get_property)(Value self, const struct Property *property);
    void (*set_property)(Value self, const struct Property *property, Value value);

    /* Drops every value that a Container holds, leaving it valid and empty. Never raises. */
    void (*clear)(void *self);
} Slots;

struct Type {
    Counted header;     /* PY_STATIC_TYPE for a built-in type. */
    const char *name;   /* As error messages spell it: "list", "Tensor", "torch.Size". */
    const char *module; /* For its repr, with the last part of `name`: "torch". NULL for builtins. */
    const char *doc;
    Type *base; /* NULL for object. */
    bool subclassable;
    bool is_bare;    /* Its own objects take no attributes, though a subclass's do. */
    bool is_tuple;   /* An int indexes it, and it unpacks, just as a tuple. Not inherited. */
    bool binds_self; /* One of its objects in a class's body becomes a method, as a `def` does. */
    void (*define)(Members *members); /* Adds its methods, properties and constants. */
    Slots slots;
    bool (*has_instance)(const Type *type, Value value); /* Decides isinstance. Optional; not inherited. */

    /* The interpreter's own. */
    Members *members;
    Dict *attributes; /* A class's body. */
    Name qualified_name;
    bool has_instances;   /* Its containers start with an Instance. */
    uint64_t valid_until; /* The last epoch for which its slots are filled in. */
    uint64_t version;     /* Names it, as it now is, in the cache of attributes. */
};

extern Type py_type_type, py_object_type, py_none_type;
#define PY_STATIC_OBJECT(type)                    \
    {                                             \
        .references = TT_IMMORTAL, .face = (type) \
    }
#define PY_STATIC_TYPE PY_STATIC_OBJECT(&py_type_type)

extern Type *const py_immediate_types[PY_OBJECT];

static inline Type *py_type_of(Value value)
{
    return value.tag == PY_OBJECT ? (Type *)((Counted *)value.object)->face : py_immediate_types[value.tag];
}

const char *py_type_name(Value value);
bool py_type_defines(Type *type, Name name); /* It or an ancestor. It never reports a name as unsupported. */

static inline bool py_is_subtype(const Type *type, const Type *base)
{
    while (type && type != base)
        type = type->base;
    return type || base == &py_object_type;
}

static inline bool py_is_exactly(Value value, const Type *type)
{
    return value.tag == PY_OBJECT && ((const Counted *)value.object)->face == type;
}

static inline bool py_is(Value value, const Type *type)
{
    return py_is_subtype(py_type_of(value), type);
}

/* Gives a new object another built-in type, which has the same layout. */
static inline Value py_with_face(Value value, const Type *type)
{
    ((Counted *)value.object)->face = type;
    return value;
}

/* A pooled, zeroed object that starts with a Counted. */
static inline void *py_new(const Type *type, size_t size, void (*finalize)(void *object))
{
    Counted *object = tt_new(size, finalize);
    object->face = type;
    return object;
}

/* The start of an object that a program can tie into a cycle. The interpreter that was running when it was
 * made calls its type's `clear` when that interpreter ends; so does the object's own end. */
typedef struct Container {
    Counted header;
    struct Container *next, **link;
} Container;

void py_finalize_container(void *object);
void *py_enlist_container(Container *container); /* Returns it. Never raises. */

static inline void *py_new_container(const Type *type, size_t size)
{
    return py_enlist_container(py_new(type, size, py_finalize_container));
}

/* An object of a class, or of a subclassable built-in type such as torch.nn.Module. */
typedef struct {
    Container header;
    Dict *attributes;
} Instance;

/* The own attributes of an Instance, borrowed; NULL for any other value, and perhaps for none. Never raises.
 */
Dict *py_instance_attributes(Value value);

/* A function together with the object that it was read from: `x.sum`. Its type is py_method_type, or
 * py_native_method_type where the function is built in. */
typedef struct {
    Counted header;
    Value self, function;
} Method;

extern Type py_function_type, py_method_type, py_native_method_type;

/* What Python's syntax and builtins do, with Python's errors. */
Value py_call(Value callable, const Call *call);
Value py_call_method(Value self, Name name, const Call *call);
bool py_is_callable(Value value);
Value py_binary(BinaryOp op, Value left, Value right);
Value py_in_place(BinaryOp op, Value left, Value right);
Value py_unary(UnaryOp op, Value value);
Value py_try_unary(UnaryOp op, Value value); /* py_nothing() in place of TypeError. */
bool py_truth(Value value);
bool py_equal(Value a, Value b); /* As containers compare: the same object, or `==`. */
uint64_t py_hash(Value value);
uint64_t py_unhashable(Value value); /* The `hash` slot of a type that has none: it raises. */
int64_t py_length(Value value);
Value py_get_item(Value container, Value key);
void py_set_item(Value container, Value key, Value item); /* py_nothing() deletes. */
bool py_contains(Value container, Value item);
bool py_is_iterable(Value value);
Value py_iterate(Value iterable);
Value py_next(Value iterator); /* py_nothing() at the end. Charges the budget. */
Value py_get_attribute(Value self, Name name);
Value py_find_attribute(Value self, Name name);            /* py_nothing() in place of AttributeError. */
void py_set_attribute(Value self, Name name, Value value); /* py_nothing() deletes. */
Value py_attribute_names(Value self);                      /* dir(): a sorted list. */

void py_append_repr(Text *out, Value value);
void py_append_str(Text *out, Value value);
void py_append_formatted(Text *out, Value value, const char *spec);
const char *py_repr(Value value);
const char *py_str_of(Value value);

int64_t py_as_index(Value value); /* An int, a bool or what has __index__. */
double py_as_double(Value value); /* Those, a float or what has __float__. */

/* Raises an exception object, or an instance of an exception class. */
_Noreturn void py_raise(Value value);
_Noreturn void py_raise_key_error(Value key);
/* Runs body. True if it raised an exception of that class, which is then forgotten; others pass through. */
bool py_catch(void (*body)(void *context), void *context, const Type *exception_class);
/* The built-in exception class of that name, such as "ValueError". */
Type *py_exception_type(const char *name);
