#include "input/pin_formats.h"

#include "input/lock_graph.h"
#include "input/pyproject.h"

struct PwPinFormat {
    const char *pattern; /* of the name in lower case */
    const char *tool;
    void (*read_lock)(PwLockGraph *graph);
    bool is_json;
};

static const PwPinFormat formats[] = {
    {"uv.lock", "uv", pw_lock_read_uv, false},
    {"pylock.toml", "its locker", pw_lock_read_pylock, false},
    {"pylock.*.toml", "its locker", pw_lock_read_pylock, false},
    {"poetry.lock", "poetry", pw_lock_read_poetry, false},
    {"pdm.lock", "pdm", pw_lock_read_pdm, false},
    {"pipfile.lock", "pipenv", pw_lock_read_pipenv, true},
    {"pyproject.toml", NULL, NULL, false},
};

#define KNOWN_NAMES                                                                                \
    "only uv.lock, pylock.toml, pylock.*.toml, poetry.lock, pdm.lock, Pipfile.lock and "           \
    "pyproject.toml are read, under those names; else export a requirements file"
#define FROM_CONDA                                                                                 \
    "copy what stands under `pip:` to a requirements file, or run `pip list --format=freeze` in "  \
    "the environment; conda's own packages cannot be mirrored"

/* A file is of the first kind whose name it has, or whose first line of content it starts with. */
static const struct {
    const char *names, *start; /* regular expressions; either may be NULL */
    const char *kind, *advice;
} other_kinds[] = {
    {"^pipfile$", NULL, "a Pipfile", "run `pipenv lock`, and list the Pipfile.lock"},
    {"^setup\\.(py|cfg)$", NULL, "a setuptools project",
     "run `uv pip compile` on it, and list the result"},
    {NULL, "@EXPLICIT$", "a conda environment", FROM_CONDA},
    {"\\.ya?ml$", "---$|%YAML|[\"']?[\\w-]+[\"']?:(\\s|$)", "YAML, such as a conda environment",
     FROM_CONDA},
    {"\\.(json|ipynb)$", "\\{|\\[\\s*([{\"]|$)", "JSON", KNOWN_NAMES},
    /* In a requirements file, "a = 1" is one bad pin. */
    {"\\.(toml|cfg|ini)$", "\\[|[\\w.-]+ *= *[\"'[{]|version = \\d+$", "TOML or INI", KNOWN_NAMES},
};

static char *lower_basename(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return g_ascii_strdown(name, -1);
}

const PwPinFormat *pw_pin_format_of(const char *path)
{
    g_autofree char *name = lower_basename(path);
    for (const PwPinFormat *format = formats; format < formats + G_N_ELEMENTS(formats); format++)
        if (g_pattern_match_simple(format->pattern, name))
            return format;
    return NULL;
}

const char *pw_pin_format_lock_tool(const PwPinFormat *format)
{
    return format->tool;
}

bool pw_pin_format_read(const PwPinFormat *format, PwDocument *document, const char *text,
                        GError **error)
{
    PwPinList *list = document->list;
    if (pw_document_parse(document, text, format->is_json) && format->read_lock) {
        g_autoptr(PwLockGraph) graph = pw_lock_graph_new(document);
        format->read_lock(graph);
        pw_lock_graph_make_pins(graph);
    } else if (!document->error) {
        pw_pyproject_read(document);
    }
    if (!document->error)
        return true;
    GPtrArray *filled[] = {list->lines, list->selections, list->pins, list->constraints,
                           &list->problems->untyped};
    for (size_t i = 0; i < G_N_ELEMENTS(filled); i++)
        g_ptr_array_set_size(filled[i], 0);
    return pw_fail_with(error, g_steal_pointer(&document->error));
}

static const char *next_line(const char *line)
{
    const char *end = strchrnul(line, '\n');
    return *end ? end + 1 : end;
}

bool pw_pin_format_check_merged(const char *name, const char *text, GError **error)
{
    for (unsigned line = 1; *text; text = next_line(text), line++)
        if (strncmp(text, "<<<<<<<", 7) == 0 || strncmp(text, ">>>>>>>", 7) == 0)
            return pw_fail(error, PW_ERROR_INVALID,
                           "%s:%u: this is the marker of a merge conflict\n"
                           "finish the merge, or lock again; nothing in this file is read",
                           name, line);
    return true;
}

bool pw_pin_format_check_requirements(const char *name, const char *text, GError **error)
{
    unsigned line = 1;
    for (; *(text += strspn(text, " \t")) == '#' || *text == '\n'; line++)
        text = next_line(text);
    g_autofree char *first = g_strchomp(g_strndup(text, MIN(strcspn(text, "\n"), 200)));
    g_autofree char *filename = lower_basename(name);
    if (pw_pin_format_of(name))
        return pw_fail(error, PW_ERROR_INVALID,
                       "%s is no requirements file; only the config's `pins` can name it", name);
    for (size_t i = 0; i < G_N_ELEMENTS(other_kinds); i++) {
        const char *names = other_kinds[i].names, *start = other_kinds[i].start;
        if ((names && g_regex_match_simple(names, filename, 0, 0)) ||
            (start && g_regex_match_simple(start, first, G_REGEX_ANCHORED, 0)))
            return pw_fail(error, PW_ERROR_INVALID, "%s:%u: this is %s, and no pin list\n%s", name,
                           line, other_kinds[i].kind, other_kinds[i].advice);
    }
    return true;
}
