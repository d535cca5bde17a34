/* pathlib.Path, as far as programs use it to name what they save. Its folders are those of os.c. */
#include <string.h>

#include "interp/modules/modules.h"

static Type path_type;

const char *py_path_text(Value value)
{
    if (py_is_exactly(value, &path_type))
        return py_chars(((const Cursor *)value.object)->source);
    return py_is_str(value) ? py_chars(value) : NULL;
}

/* Spelt without repeated slashes, a last one, or parts that are ".". */
static Value new_path(const char *text)
{
    py_charge_bytes(strlen(text));
    Text *tidy = tt_text();
    tt_append(tidy, strspn(text, "/") == 2 ? "//" : *text == '/' ? "/" : "");
    const size_t root_length = tidy->length;
    for (size_t length; (length = strcspn(text += strspn(text, "/"), "/")); text += length)
        if (length > 1 || *text != '.')
            tt_appendf(tidy, "%s%.*s", tidy->length > root_length ? "/" : "", (int)length, text);
    return py_object(py_cursor(&path_type, py_str(tidy->length ? tidy->bytes : "."), py_none()));
}

static Value construct(Type *type, const Call *call)
{
    Text *joined = tt_text();
    for (int i = 0; i < call->count - call->keyword_count; i++) {
        const char *part = py_path_text(call->values[i]);
        if (!part)
            tt_raise(TT_TYPE_ERROR,
                     "argument should be a str or an os.PathLike object where __fspath__ returns a str, "
                     "not '%s'",
                     py_type_name(call->values[i]));
        py_append_path_part(joined, part);
    }
    if (call->keyword_count > 0)
        tt_unsupported("pathlib.Path with keywords");
    return new_path(joined->bytes);
}

static Value binary(BinaryOp op, Value left, Value right)
{
    if (op == PY_DIVIDE && py_path_text(left) && py_path_text(right))
        return construct(&path_type, PY_CALL(left, right));
    if (py_type_of(left) != py_type_of(right))
        return py_nothing();
    if (op != PY_EQUAL && op != PY_NOT_EQUAL)
        tt_unsupported("this use of %s with paths", py_binary_symbol(op));
    return py_binary(op, py_str(py_path_text(left)), py_str(py_path_text(right)));
}

static uint64_t hash(Value self)
{
    return py_hash(py_str(py_path_text(self)));
}

static void append_str(Text *out, Value self)
{
    py_append_str(out, py_str(py_path_text(self)));
}

static void append_repr(Text *out, Value self)
{
    tt_appendf(out, "PosixPath(%s)", py_repr(py_str(py_path_text(self))));
}

static const char *name_of(Value self)
{
    const char *text = py_path_text(self);
    return strcmp(text, ".") == 0 ? "" : py_base_name(text);
}

static const char *suffix_in(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && dot > name && dot[1] ? dot : name + strlen(name);
}

static Value get_name(Value self)
{
    return py_str(name_of(self));
}

static Value get_suffix(Value self)
{
    return py_str(suffix_in(name_of(self)));
}

static Value get_stem(Value self)
{
    const char *name = name_of(self);
    return py_str_sized(name, (size_t)(suffix_in(name) - name));
}

static Value get_parent(Value self)
{
    const char *text = py_path_text(self);
    return new_path(tt_format("%.*s", (int)(py_base_name(text) - text), text));
}

static Value call_os(Value module, Name function, const Call *call)
{
    return py_call(py_get_attribute(module, function), call);
}

static Value make_folder(const Arg *arg)
{
    enum { SELF, MODE, PARENTS, MAY_EXIST };
    return call_os(py_object(&py_os_module), PY_NAME("makedirs"),
                   PY_CALL(arg[SELF].value, arg[MODE].value, arg[MAY_EXIST].value));
}

static Value exists(const Arg *arg)
{
    return call_os(py_module_member(&py_os_module, PY_NAME("path")), PY_NAME("exists"),
                   PY_CALL(arg[0].value));
}

static void define_path(Members *members)
{
    static const Binding methods[] = {
        {"mkdir(object self, int mode=511, bool parents=False, bool exist_ok=False)", make_folder, 0,
         "Makes a folder that lasts until the program ends."},
        {"exists(object self)", exists, 0, "Whether this program has made such a file or folder."},
        {0},
    };
    static const Property properties[] = {
        {"name", get_name, NULL, "The last part."},
        {"stem", get_stem, NULL, "The last part, without its extension."},
        {"suffix", get_suffix, NULL, "The extension, with its dot."},
        {"parent", get_parent, NULL, "The path without its last part."},
        {0},
    };
    py_define_functions(members, methods, NULL);
    py_define_properties(members, properties);
}

static Type path_type = {
    PY_STATIC_TYPE,
    .name = "PosixPath",
    .module = "pathlib",
    .doc = "The name of a file or a folder. `/` adds a part.",
    .define = define_path,
    .slots = {
        .construct = construct, .repr = append_repr, .str = append_str, .hash = hash, .binary = binary}};

static void define_pathlib(Members *members)
{
    py_define(members, "Path", py_object(&path_type));
}

Module py_pathlib_module = PY_MODULE("pathlib", define_pathlib);
