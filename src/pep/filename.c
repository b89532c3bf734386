#include "pep/filename.h"

#include "pep/name.h"
#include "pep/scan.h"

/* File systems take 255 bytes, and a wheel has a ".metadata" beside it. */
#define LONGEST (255 - (sizeof ".metadata" - 1))
#define MOST_WHEEL_PARTS 6

static void clear_filename(void *data)
{
    pw_version_free(((PwFilename *)data)->version);
}

PwFilename *pw_filename_ref(const PwFilename *filename)
{
    return g_atomic_rc_box_acquire((PwFilename *)filename);
}

void pw_filename_unref(PwFilename *filename)
{
    if (filename)
        g_atomic_rc_box_release_full(filename, clear_filename);
}

/* Each read_*() function returns what is wrong, or NULL. */

static const char *read_release(PwFilename *filename, char *name, const char *version)
{
    if (!pw_name_is_valid(name))
        return "it does not start with a project's name";
    filename->project = pw_name_normalize_in_place(name);
    filename->version = pw_version_parse(version, NULL);
    return filename->version ? NULL : "no valid version follows the project's name";
}

static const char *read_tags(PwFilename *filename, char *tags)
{
    bool in_pythons = true;
    for (char *at = tags;; at++) {
        if (*at == '\0' || *at == '.' || *at == '-' || (in_pythons && g_ascii_isdigit(*at)))
            return "one of its tags is empty or malformed";
        for (; *at && *at != '.' && *at != '-'; at++) {
            if (in_pythons && (*at == '+' || *at == '!'))
                return "its Python tag is malformed";
            *at = g_ascii_tolower(*at);
        }
        if (!*at)
            break;
        in_pythons = in_pythons && *at != '-';
    }
    filename->tags = tags;
    return NULL;
}

/* Ends the part at *rest, and moves *rest to the next one. */
static char *cut_part(char **rest)
{
    return strsep(rest, "-");
}

static const char *read_wheel(PwFilename *filename, char *stem)
{
    unsigned parts = 1;
    for (const char *at = stem; *at; at++)
        parts += *at == '-';
    if (parts != MOST_WHEEL_PARTS && parts != MOST_WHEEL_PARTS - 1)
        return "it is not NAME-VERSION-PYTHON-ABI-PLATFORM.whl";
    char *name = cut_part(&stem);
    const char *version = cut_part(&stem);
    if (strstr(name, "__"))
        return "its project's name has two underscores in a row";
    if (parts == MOST_WHEEL_PARTS) {
        filename->build = cut_part(&stem);
        if (!g_ascii_isdigit(*filename->build))
            return "its build tag does not start with a digit";
    }
    const char *fault = read_release(filename, name, version);
    return fault ? fault : read_tags(filename, stem);
}

static const char *read_sdist(PwFilename *filename, char *stem)
{
    char *dash = strrchr(stem, '-');
    if (!dash)
        return "it is not NAME-VERSION.tar.gz";
    *dash = '\0';
    return read_release(filename, stem, dash + 1);
}

static bool cut_suffix(char *text, const char *suffix)
{
    if (!g_str_has_suffix(text, suffix))
        return false;
    text[strlen(text) - strlen(suffix)] = '\0';
    return true;
}

static const char *read_parts(PwFilename *filename, char *copy)
{
    for (const char *at = copy; *at; at++)
        if (!g_ascii_isalnum(*at) && !pw_scan_is_separator(*at) && *at != '+' && *at != '!')
            return "it may hold only ASCII letters, digits and . _ - + !";
    if (cut_suffix(copy, ".whl"))
        return read_wheel(filename, copy);
    if (cut_suffix(copy, ".tar.gz") || cut_suffix(copy, ".zip"))
        return read_sdist(filename, copy);
    return "it does not end in .whl, .tar.gz or .zip";
}

/* One block holds the struct, the text and a copy of it that is cut into the parts. */
static PwFilename *allocate(const char *text, char **copy)
{
    size_t size = strlen(text) + 1;
    PwFilename *filename = g_atomic_rc_box_alloc0(sizeof *filename + 2 * size);
    filename->text = memcpy(filename + 1, text, size);
    *copy = memcpy(filename->text + size, text, size);
    return filename;
}

PwFilename *pw_filename_parse(const char *text, GError **error)
{
    if (strnlen(text, LONGEST + 1) > LONGEST) {
        g_autofree char *excerpt = pw_scan_excerpt(text);
        pw_fail(error, PW_ERROR_INVALID, "the filename '%s' is longer than the limit of %zu bytes",
                excerpt, LONGEST);
        return NULL;
    }
    char *copy;
    g_autoptr(PwFilename) filename = allocate(text, &copy);
    const char *fault = read_parts(filename, copy);
    if (!fault)
        return g_steal_pointer(&filename);
    g_autofree char *shown = strstr(text, "://") ? pw_scan_excerpt(text) : g_strdup(text);
    pw_fail(error, PW_ERROR_INVALID, "'%s' is not the filename of a wheel or an sdist: %s", shown,
            fault);
    return NULL;
}

bool pw_filename_is_wheel(const PwFilename *name)
{
    return name->tags != NULL;
}

bool pw_filename_matches(const PwFilename *name, const PwRequirement *requirement)
{
    return g_str_equal(name->project, requirement->project) &&
           pw_specifier_contains(requirement->specifier, name->version);
}

static int compare_releases(const PwFilename *a, const PwFilename *b)
{
    int order = strcmp(a->project, b->project);
    return order ? order : pw_version_compare(a->version, b->version);
}

bool pw_filename_same_release(const PwFilename *a, const PwFilename *b)
{
    return compare_releases(a, b) == 0;
}

int pw_filename_compare(const PwFilename *a, const PwFilename *b)
{
    if (a == b)
        return 0;
    int order = compare_releases(a, b);
    return order ? order : strcmp(a->text, b->text);
}

char *pw_filename_release_text(const PwFilename *name)
{
    return g_strconcat(name->project, " ", pw_version_text(name->version), NULL);
}
