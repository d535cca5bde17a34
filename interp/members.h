/* Defining built-in types and modules. What is defined lasts as long as the process, so a value must be a
 * number or a static object; anything else is a property. */
#pragma once

#include "interp/arguments.h"

enum { PY_STATIC_METHOD = 1, PY_CLASS_METHOD = 2 }; /* Binding flags. */

typedef struct Property {
    const char *name; /* NULL ends a table. */
    Value (*get)(Value self);
    void (*set)(Value self, Value value); /* NULL if it is read-only. py_nothing() deletes. */
    const char *doc;
} Property;

Type *py_members_owner(const Members *members); /* NULL for a module's. */
void py_define(Members *members, const char *name, Value value);
void py_define_properties(Members *members, const Property *table);
/* A module's functions or a type's methods. A NULL dialect is Python's. */
void py_define_functions(Members *members, const Binding *table, const Dialect *dialect);
/* One row, under a name of the caller's choosing. Returns the function that it joined or started. */
Native *py_define_function(Members *members, Name name, const Binding *binding, const Dialect *dialect);

/* Adds what the interpreter's core gives the builtins module: object, type, super, property, staticmethod,
 * classmethod, NotImplemented, the exceptions, isinstance, issubclass, globals, locals, vars and dir. */
void py_define_core_builtins(Members *members);

typedef struct {
    Counted header;   /* PY_STATIC_MODULE */
    const char *name; /* Dotted: "torch.nn". A submodule is a member of its parent. */
    void (*define)(Members *members);
    Members *members; /* The interpreter's own. */
} Module;

extern Type py_module_type;
#define PY_STATIC_MODULE PY_STATIC_OBJECT(&py_module_type)

/* A module's member as it was defined, or py_nothing(). It never reports a name as unsupported. */
Value py_module_member(Module *module, Name name);

/* Lets programs import a top-level module. */
void py_register_module(Module *module);

/* Registers the names that the real libraries have, which tells what we lack (unsupported) from what does not
 * exist (AttributeError). Each line is a module or `module.Type`, a colon, and its attributes.
 * The text must last as long as the process; registering it again does nothing. */
void py_register_real_names(const char *lines);
