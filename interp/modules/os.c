/* The parts of os that programs use around their real work. Nothing here reaches the system: each run has an
 * environment and a folder of its own, which start empty and end with it. */
#include <string.h>

#include "interp/interpreter.h"
#include "interp/modules/modules.h"
#include "runtime/language.h"

Dict *py_own_files(void)
{
    tt_note_unsupported(N_("files") " in an answer");
    return py_module_state(PY_NAME("files"));
}

Value py_file_key(const char *path)
{
    py_charge_bytes(strlen(path));
    while (tt_starts_with(path, "./"))
        path += 2;
    return py_str_sized(path, strlen(path) - (tt_ends_with(path, "/") && path[1]));
}

static Value get_environ(Value module)
{
    return py_pooled(py_object(py_module_state(PY_NAME("environment"))));
}

static Value os_getenv(const Arg *arg)
{
    return py_call_method(get_environ(py_none()), PY_NAME("get"), PY_CALL(arg[0].value, arg[1].value));
}

/* The variant says that the call has `exist_ok`. */
static Value os_make_folder(const Arg *arg)
{
    const Value key = py_file_key(arg[0].string);
    if (py_is_nothing(py_dict_get(py_own_files(), key)))
        py_dict_set(py_own_files(), key, py_none());
    else if (!py_variant(arg) || !arg[2].flag)
        py_raise(py_call(
            py_object(py_exception_type("FileExistsError")),
            PY_CALL(py_str(tt_format("[Errno 17] File exists: %s", py_repr(py_str(arg[0].string)))))));
    return py_none();
}

static Value path_exists(const Arg *arg)
{
    return py_bool(!py_is_nothing(py_dict_get(py_own_files(), py_file_key(arg[0].string))));
}

static Value os_remove(const Arg *arg)
{
    const Value key = py_file_key(arg[0].string);
    if (!py_sequence(py_dict_get(py_own_files(), key)))
        tt_unsupported("removing a file that this program has not saved");
    py_dict_remove(py_own_files(), key);
    return py_none();
}

void py_append_path_part(Text *path, const char *part)
{
    py_charge_bytes(strlen(part));
    if (*part == '/')
        tt_truncate(path, 0);
    if (path->length && path->bytes[path->length - 1] != '/')
        tt_append_char(path, '/');
    tt_append(path, part);
}

static Value path_join(const Arg *arg)
{
    Text *path = tt_text();
    tt_append(path, arg[0].string);
    for (Walk walk = py_walk(arg[1].value); py_step(&walk);) {
        if (!py_path_text(walk.item))
            tt_raise(TT_TYPE_ERROR, "join() argument must be str, bytes, or os.PathLike object, not '%s'",
                     py_type_name(walk.item));
        py_append_path_part(path, py_path_text(walk.item));
    }
    return py_str_from_text(path);
}

const char *py_base_name(const char *path)
{
    py_charge_bytes(strlen(path));
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static Value path_basename(const Arg *arg)
{
    return py_str(py_base_name(arg[0].string));
}

static Value path_dirname(const Arg *arg)
{
    const char *path = arg[0].string, *end = py_base_name(path);
    const bool is_root = path + strspn(path, "/") >= end;
    while (!is_root && end[-1] == '/')
        end--;
    return py_str_sized(path, (size_t)(end - path));
}

static Value path_splitext(const Arg *arg)
{
    const char *path = arg[0].string, *name = py_base_name(path);
    const char *extension = strrchr(name + strspn(name, "."), '.') ?: name + strlen(name);
    return PY_TUPLE(py_str_sized(path, (size_t)(extension - path)), py_str(extension));
}

static bool convert_path(Arg *arg)
{
    arg->string = py_path_text(arg->value);
    if (!arg->string)
        tt_raise(TT_TYPE_ERROR, "expected str, bytes or os.PathLike object, not %s",
                 py_type_name(arg->value));
    return true;
}

static const ParameterType path_types[] = {{"path", convert_path, "str or os.PathLike"}, {0}};
static const Dialect with_paths = {path_types};

static void define_path(Members *members)
{
    static const Binding functions[] = {
        {"join(path a, *p)", path_join, 0, "Puts the parts of a path together, with slashes."},
        {"basename(path p)", path_basename, 0, "The last part of a path."},
        {"dirname(path p)", path_dirname, 0, "A path without its last part."},
        {"splitext(path p)", path_splitext, 0, "A path without its extension, and the extension."},
        {"exists(path path)", path_exists, 0, "Whether this program has made such a file or folder."},
        {0},
    };
    py_define_functions(members, functions, &with_paths);
}

static void define_os(Members *members)
{
    static Module path = PY_MODULE("os.path", define_path);
    static const Binding functions[] = {
        {"getenv(str key, object default=None)", os_getenv, 0, "What this program has put into os.environ."},
        {"mkdir(path path, int mode=511)", os_make_folder, 0,
         "Makes a folder that lasts until the program ends."},
        {"makedirs(path name, int mode=511, bool exist_ok=False)", os_make_folder, 0,
         "Makes a folder that lasts until the program ends.", true},
        {"remove(path path)", os_remove, 0, "Forgets what this program saved under a file name."},
        {0},
    };
    static const Property properties[] = {
        {"environ", get_environ, NULL, "The program's own environment: a dict that starts empty."}, {0}};
    py_define(members, "path", py_object(&path));
    py_define(members, "sep", py_object(PY_NAME("/")));
    py_define(members, "name", py_object(PY_NAME("posix")));
    py_define_functions(members, functions, &with_paths);
    py_define_properties(members, properties);
}

Module py_os_module = PY_MODULE("os", define_os);
