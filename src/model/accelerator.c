#include "model/accelerator.h"

#define DIGITS "0123456789"
#define LABEL_CHARACTERS "abcdefghijklmnopqrstuvwxyz." DIGITS

/* A label within a longer text. */
typedef struct {
    PwAccelerator accelerator; /* of no kind if none was found */
    const char *start, *number, *end;
} Label;

static const struct {
    const char *word;
    PwAcceleratorKind kind;
} words[] = {
    {"cuda", PW_ACCELERATOR_CUDA}, {"cu", PW_ACCELERATOR_CUDA}, {"rocm", PW_ACCELERATOR_ROCM},
    {"xpu", PW_ACCELERATOR_XPU},   {"cpu", PW_ACCELERATOR_CPU},
};

static unsigned read_number(const char *digits, size_t count)
{
    unsigned number = 0;
    for (size_t i = 0; i < count; i++)
        number = 10 * number + (unsigned)g_ascii_digit_value(digits[i]);
    return number;
}

/* "12", "12x", "128", "1210" and "12.8"; ROCm's "6.4", "64" and "641". A major has two digits if it
 * starts with 1 or 2, so "92" is 9.2. Returns where the number ends. */
static const char *scan_version(const char *text, PwAccelerator *accelerator)
{
    size_t digits = strspn(text, DIGITS);
    if (digits == 0 || digits > 4 || *text == '0')
        return text;
    size_t major_digits = MIN(digits, *text <= '2' ? 2U : 1U);
    const char *minor = text + major_digits;
    size_t minor_digits = digits - major_digits,
           after_dot = *minor == '.' ? strspn(minor + 1, DIGITS) : 0;
    if (after_dot > 0 && after_dot <= 2 && !g_ascii_isalpha(minor[1 + after_dot])) {
        minor++;
        minor_digits = after_dot;
    }
    accelerator->major = read_number(text, major_digits);
    accelerator->has_minor = minor_digits > 0;
    bool may_have_patch = major_digits == 1 && minor[-1] != '.';
    accelerator->minor = read_number(minor, may_have_patch ? MIN(minor_digits, 1) : minor_digits);
    const char *end = minor + minor_digits;
    return end + (!minor_digits && *end == 'x' && !g_ascii_isalnum(end[1]));
}

static Label scan_label(const char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_tolower(*text) != *words[i].word ||
            g_ascii_strncasecmp(text, words[i].word, strlen(words[i].word)) != 0)
            continue;
        const char *number = text + strlen(words[i].word);
        Label label = {{.kind = words[i].kind}, text, number, number};
        if (words[i].kind == PW_ACCELERATOR_CUDA || words[i].kind == PW_ACCELERATOR_ROCM)
            label.end = scan_version(number, &label.accelerator);
        /* A bare "cuda" is part of too many names, such as nvidia-cuda-runtime, to mean a build. */
        if (label.end > number ||
            (words[i].kind != PW_ACCELERATOR_CUDA && !g_ascii_isalnum(*number)))
            return label;
    }
    return (Label){0};
}

/* In a version's label it may touch its neighbours: "cu126torch2.7", "pt28cu128". */
static Label find_in_local(const char *local)
{
    for (const char *at = local; *at && strchr(LABEL_CHARACTERS, *at); at++) {
        Label label = at > local && g_ascii_isalpha(at[-1]) ? (Label){0} : scan_label(at);
        if (label.accelerator.kind)
            return label;
    }
    return (Label){0};
}

/* The last whole part of `text` that is a label. */
static Label find_part(const char *text, const char *end, char separator)
{
    Label found = {0};
    for (const char *at = text; at < end;) {
        const char *next = memchr(at, separator, (size_t)(end - at)) ?: end;
        Label label = scan_label(at);
        found = label.end == next ? label : found;
        at = next + 1;
    }
    return found;
}

/* faiss-cpu and its like are at home on any machine, so "cpu" in a name says nothing. */
static Label find_in_name(const char *name)
{
    Label label = find_part(name, name + strlen(name), '-');
    return label.accelerator.kind == PW_ACCELERATOR_CPU ? (Label){0} : label;
}

static PwAccelerator find_in_path(const char *url)
{
    const char *host = strstr(url, "//");
    const char *path = host ? strchr(host + 2, '/') : NULL;
    return path ? find_part(path, strrchr(path, '/'), '/').accelerator : (PwAccelerator){0};
}

bool pw_accelerator_parse(const char *text, PwAccelerator *accelerator)
{
    Label label = scan_label(text);
    if (!label.end || *label.end)
        return false;
    *accelerator = label.accelerator;
    return true;
}

PwAccelerator pw_accelerator_of_index(const char *name)
{
    for (const char *at = name; *at; at++) {
        PwAccelerator found;
        if (pw_accelerator_parse(at, &found) &&
            (found.kind == PW_ACCELERATOR_CUDA ? found.has_minor && found.major >= 10
                                               : at == name || !g_ascii_isalpha(at[-1])))
            return found;
    }
    return (PwAccelerator){0};
}

bool pw_accelerator_is_in_version(const char *project)
{
    static const char *const projects[] = {"cuda-toolkit", "cuda-python", "cuda-bindings", NULL};
    return g_strv_contains(projects, project);
}

PwAccelerator pw_accelerator_of_file(const PwFilename *name, const char *url)
{
    if (pw_accelerator_is_in_version(name->project)) {
        /* The bindings work with every minor of their major: PyTorch's cu126 requires 12.9. */
        bool has_minor = g_str_equal(name->project, "cuda-toolkit");
        return (PwAccelerator){PW_ACCELERATOR_CUDA, (unsigned)pw_version_part(name->version, 0),
                               has_minor ? (unsigned)pw_version_part(name->version, 1) : 0,
                               has_minor};
    }
    PwAccelerator found = find_in_local(pw_version_local(name->version) ?: "").accelerator;
    found = found.kind ? found : find_in_name(name->project).accelerator;
    return found.kind || !url ? found : find_in_path(url);
}

bool pw_accelerator_equal(PwAccelerator a, PwAccelerator b)
{
    return a.kind == b.kind && a.major == b.major && a.minor == b.minor &&
           a.has_minor == b.has_minor;
}

bool pw_accelerator_suits(PwAccelerator build, PwAccelerator index)
{
    if (!build.kind || !index.kind)
        return true;
    if (build.kind != index.kind || !build.major || !index.major)
        return build.kind == index.kind;
    return build.major == index.major && (!index.has_minor || build.minor <= index.minor);
}

unsigned pw_accelerator_rank(PwAccelerator build, PwAccelerator index)
{
    enum {
        OTHER_KIND,
        CPU,
        SAME_KIND,
        NO_LABEL,
        SUITS
    };
    if (!build.kind || !index.kind)
        return NO_LABEL;
    if (pw_accelerator_suits(build, index))
        return SUITS + build.has_minor + build.minor;
    if (build.kind == index.kind)
        return SAME_KIND;
    return build.kind == PW_ACCELERATOR_CPU ? CPU : OTHER_KIND;
}

char *pw_accelerator_text(PwAccelerator accelerator)
{
    static const char *const kinds[] = {"no accelerator", "CUDA", "ROCm", "XPU", "CPU"};
    GString *text = g_string_new(kinds[accelerator.kind]);
    if (accelerator.major)
        g_string_append_printf(text, " %u", accelerator.major);
    if (accelerator.has_minor)
        g_string_append_printf(text, ".%u", accelerator.minor);
    return g_string_free(text, false);
}

char *pw_accelerator_library(const char *project)
{
    Label label = find_in_name(project);
    if (!label.start || label.start == project)
        return g_strdup(project);
    return g_strdup_printf("%.*s%s", (int)(label.start - 1 - project), project, label.end);
}

/* Appends the text from `from` to the label's end, with `cuda` spelt as the label spells its own.
 */
static void append_ported(GString *text, const char *from, Label label, PwAccelerator cuda)
{
    bool is_cuda = label.accelerator.kind == PW_ACCELERATOR_CUDA;
    g_string_append_len(text, from, (is_cuda ? label.number : label.start) - from);
    g_string_append_printf(text, "%s%u", is_cuda ? "" : "cu", cuda.major);
    if (is_cuda && memchr(label.number, '.', (size_t)(label.end - label.number)))
        g_string_append_c(text, '.');
    if (!is_cuda || label.accelerator.has_minor)
        g_string_append_printf(text, "%u", cuda.minor);
    else if (label.end[-1] == 'x')
        g_string_append_c(text, 'x');
}

char *pw_accelerator_port_name(const char *name, PwAccelerator cuda)
{
    Label label = find_in_name(name);
    if (label.accelerator.kind != PW_ACCELERATOR_CUDA)
        return g_strdup(name);
    GString *text = g_string_new(NULL);
    append_ported(text, name, label, cuda);
    return g_string_free(g_string_append(text, label.end), false);
}

char *pw_accelerator_port_labels(const char *specifier, PwAccelerator cuda)
{
    GString *text = g_string_new(NULL);
    const char *rest = specifier;
    for (const char *plus = specifier; (plus = strchr(plus, '+')); plus++) {
        Label label = find_in_local(plus + 1);
        if (label.start) {
            append_ported(text, rest, label, cuda);
            rest = label.end;
        }
    }
    return g_string_free(g_string_append(text, rest), false);
}
