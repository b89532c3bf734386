/* Each of a wheel's three sets of tags is read once, so their cross product is never made. */
#include "pep/tags.h"

#include "pep/platform.h"
#include "pep/scan.h"

#define OLDEST_MINOR 6
#define NEWEST_MINOR 99
#define FIRST_STABLE_ABI 2
#define LAST_WITH_M_FLAG 7
#define FIRST_FREE_THREADED 13

bool pw_python_parse(const char *text, PwPython *python, GError **error)
{
    const char *at = text;
    *python = (PwPython){.major = 3};
    bool known = pw_scan_text(&at, "3.") && pw_scan_small_number(&at, &python->minor) &&
                 python->minor >= OLDEST_MINOR && python->minor <= NEWEST_MINOR;
    python->free_threaded = pw_scan_char(&at, 't') || pw_scan_char(&at, 'T');
    g_snprintf(python->text, sizeof python->text, "3.%u%s", python->minor,
               python->free_threaded ? "t" : "");
    if (known && !*at && (!python->free_threaded || python->minor >= FIRST_FREE_THREADED))
        return true;
    g_autofree char *excerpt = pw_scan_excerpt(text);
    if (known && *at == '.')
        return pw_fail(error, PW_ERROR_INVALID,
                       "unknown Python '%s': write %s, which stands for all its patch releases",
                       excerpt, python->text);
    return pw_fail(
        error, PW_ERROR_INVALID,
        "unknown Python '%s'\n"
        "examples: 3.10, 3.12 (from 3.%d on), or 3.13t for free threading (from 3.%d on)",
        excerpt, OLDEST_MINOR, FIRST_FREE_THREADED);
}

/* What a tag of one set allows; those of a set are ORed. */
enum {
    PYTHON_THIS = 1,    /* cp312 */
    PYTHON_EARLIER = 2, /* cp312 or cp38, for the stable ABI */
    PYTHON_GENERIC = 4, /* py3, py38 */
};
enum {
    ABI_THIS = 1,
    ABI_STABLE = 2,
    ABI_NONE = 4
};
enum {
    PLATFORM_THIS = 1,
    PLATFORM_ANY = 2
};

typedef struct {
    const PwPlatform *platform;
    const PwPython *python;
} Target;

static bool is_exactly(const char *at, const char *end, const char *text)
{
    return pw_scan_text(&at, text) && at == end;
}

static unsigned judge_python(const char *at, const char *end, const Target *target)
{
    if (is_exactly(at, end, "py3"))
        return PYTHON_GENERIC;
    bool generic = pw_scan_text(&at, "py3");
    unsigned minor;
    if ((!generic && !pw_scan_text(&at, "cp3")) || !pw_scan_small_number(&at, &minor) ||
        at != end || minor > target->python->minor)
        return 0;
    if (generic)
        return PYTHON_GENERIC;
    return (minor == target->python->minor ? PYTHON_THIS : 0) |
           (minor >= FIRST_STABLE_ABI ? PYTHON_EARLIER : 0);
}

static unsigned judge_abi(const char *at, const char *end, const Target *target)
{
    const PwPython *python = target->python;
    if (is_exactly(at, end, "none"))
        return ABI_NONE;
    if (is_exactly(at, end, python->free_threaded ? "abi3t" : "abi3"))
        return ABI_STABLE;
    const char *flags = python->free_threaded ? "t" : python->minor <= LAST_WITH_M_FLAG ? "m" : "";
    unsigned minor;
    bool same = pw_scan_text(&at, "cp3") && pw_scan_small_number(&at, &minor) &&
                minor == python->minor && is_exactly(at, end, flags);
    return same ? ABI_THIS : 0;
}

static unsigned judge_platform(const char *at, const char *end, const Target *target)
{
    if (is_exactly(at, end, "any"))
        return PLATFORM_ANY;
    return pw_platform_takes(target->platform, at, (size_t)(end - at)) ? PLATFORM_THIS : 0;
}

/* Reads the set at *at and steps over the dash after it. */
static unsigned judge_set(const char **at, const Target *target,
                          unsigned (*judge)(const char *, const char *, const Target *))
{
    unsigned allowed = 0;
    do {
        const char *start = *at;
        *at += strcspn(start, ".-");
        allowed |= judge(start, *at, target);
    } while (pw_scan_char(at, '.'));
    pw_scan_char(at, '-');
    return allowed;
}

bool pw_tags_run_on(const char *tags, const PwPlatform *platform, const PwPython *python)
{
    const Target target = {platform, python};
    unsigned pythons = judge_set(&tags, &target, judge_python);
    unsigned abis = judge_set(&tags, &target, judge_abi);
    bool pure = (abis & ABI_NONE) && (pythons & (PYTHON_THIS | PYTHON_GENERIC));
    bool compiled = ((abis & ABI_THIS) && (pythons & PYTHON_THIS)) ||
                    ((abis & ABI_STABLE) && (pythons & PYTHON_EARLIER));
    if (!pure && !compiled)
        return false;
    unsigned platforms = judge_set(&tags, &target, judge_platform);
    return (platforms & PLATFORM_THIS) || (pure && (platforms & PLATFORM_ANY));
}

/* The latest Python that the set names and that is not later than the target's; 0 for "py3". */
static unsigned latest_minor(const char *at, const PwPython *python)
{
    unsigned latest = 0;
    do {
        unsigned minor = 0;
        if ((pw_scan_text(&at, "cp3") || pw_scan_text(&at, "py3")) &&
            pw_scan_small_number(&at, &minor) && minor <= python->minor)
            latest = MAX(latest, minor);
        at += strcspn(at, ".-");
    } while (pw_scan_char(&at, '.'));
    return latest;
}

PwTagFit pw_tags_fit(const char *tags, const PwPlatform *platform, const PwPython *python)
{
    const Target target = {platform, python};
    unsigned minor = latest_minor(tags, python);
    unsigned pythons = judge_set(&tags, &target, judge_python);
    unsigned abis = judge_set(&tags, &target, judge_abi);
    PwTagFit fit = {.oldest_system = G_MAXUINT};
    do {
        size_t length = strcspn(tags, ".");
        if (pw_platform_takes(platform, tags, length)) {
            unsigned system = pw_platform_tag_system(tags, length);
            fit.oldest_system = MIN(fit.oldest_system, system);
            fit.newest_system = MAX(fit.newest_system, system);
        }
        tags += length;
    } while (pw_scan_char(&tags, '.'));
    bool names_platform = fit.oldest_system != G_MAXUINT;
    unsigned kind = abis & ABI_THIS ? 3 : abis & ABI_STABLE ? 2 : (pythons & PYTHON_THIS) != 0;
    fit.interpreter = (names_platform * 4 + kind) * (NEWEST_MINOR + 1) + minor;
    fit.oldest_system = names_platform ? fit.oldest_system : 0;
    return fit;
}
