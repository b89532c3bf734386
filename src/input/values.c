#include "input/values.h"

#include "pep/name.h"
#include "pep/scan.h"

#define SLOWEST_RATE 1e3
#define FASTEST_RATE 1e12
#define HOUR ((gint64)3600)
#define LONGEST_DURATION (HOUR * 24 * 36500)

static bool is_one_of(const char *text, const char *const *words)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    return g_strv_contains(words, lower);
}

bool pw_value_number(const char *text, PwRange range, unsigned *number, GError **error)
{
    guint64 value = 0;
    if ((range.zero && g_ascii_strcasecmp(text, range.zero) == 0) ||
        g_ascii_string_to_unsigned(text, 10, range.least, range.most, &value, NULL)) {
        *number = (unsigned)value;
        return true;
    }
    g_autofree char *what = g_strdup_printf("%s%sa whole number from %u to the limit of %u",
                                            range.zero ? range.zero : "", range.zero ? ", or " : "",
                                            range.least, range.most);
    return pw_scan_expected(error, what, text);
}

bool pw_value_switch(const char *text, bool *on, GError **error)
{
    static const char *const yes[] = {"yes", "true", "on", "1", NULL};
    static const char *const no[] = {"no", "false", "off", "0", NULL};
    *on = is_one_of(text, yes);
    return *on || is_one_of(text, no) || pw_scan_expected(error, "yes or no", text);
}

/* The bytes in a unit such as "M", "MB/s" or "MiB"; 0 if it is none, or counts bits as "Mb" does.
 */
static double unit_size(const char *unit)
{
    static const char prefixes[] = "kmg";
    static const char *const endings[] = {"", "b", "/s", "b/s", NULL};
    const char *prefix = *unit ? strchr(prefixes, g_ascii_tolower(*unit)) : NULL;
    bool binary = prefix && g_ascii_tolower(unit[1]) == 'i';
    const char *ending = unit + (prefix != NULL) + binary;
    if (!is_one_of(ending, endings) || (g_ascii_isupper(*unit) && *ending == 'b'))
        return 0;
    double size = 1;
    for (const char *step = prefixes; prefix && step <= prefix; step++)
        size *= binary ? 1024 : 1000;
    return size;
}

bool pw_value_rate(const char *text, gint64 *rate, GError **error)
{
    static const char *const unlimited[] = {"none", "0", NULL};
    *rate = 0;
    if (is_one_of(text, unlimited))
        return true;
    g_autofree char *number = g_strndup(text, strspn(text, G_CSET_DIGITS "."));
    const char *unit = text + strlen(number);
    pw_scan_blanks(&unit);
    char *end;
    double bytes = g_ascii_strtod(number, &end) * unit_size(unit);
    if (*end || !(bytes >= SLOWEST_RATE && bytes <= FASTEST_RATE))
        return pw_scan_expected(
            error, "bytes (not bits) a second from 1k to 1000G, such as 20M, 2.5 MB/s or 25MiB",
            text);
    *rate = (gint64)(bytes + 0.5);
    return true;
}

/* 0 if it is none. A bare "m" is none, because it may mean minutes or months. */
static gint64 unit_seconds(const char *unit)
{
    static const struct {
        const char *names[6];
        gint64 seconds;
    } units[] = {
        {{"s", "sec", "second", "seconds"}, 1},      {{"min", "mins", "minute", "minutes"}, 60},
        {{"h", "hr", "hrs", "hour", "hours"}, HOUR}, {{"d", "day", "days"}, 24 * HOUR},
        {{"w", "week", "weeks"}, HOUR * 24 * 7},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (is_one_of(unit, units[i].names))
            return units[i].seconds;
    return 0;
}

bool pw_value_duration(const char *text, gint64 *seconds, GError **error)
{
    static const char *const none[] = {"none", "no", "off", "0", NULL};
    *seconds = 0;
    if (is_one_of(text, none))
        return true;
    g_autofree char *number = g_strndup(text, strspn(text, G_CSET_DIGITS "."));
    const char *unit = text + strlen(number);
    pw_scan_blanks(&unit);
    char *end;
    double length = g_ascii_strtod(number, &end) * (double)unit_seconds(unit);
    if (!*number || *end || !unit_seconds(unit) || length > (double)LONGEST_DURATION)
        return pw_scan_expected(
            error, "a time such as 30min, 12h, 7d or 2w, up to the limit of 100 years", text);
    *seconds = (gint64)(length + 0.5);
    return true;
}

bool pw_value_keep(const char *text, PwKeep *keep, GError **error)
{
    *keep = (PwKeep){0};
    return pw_value_number(text, (PwRange){1, 1000000, "all"}, &keep->versions, NULL) ||
           (pw_value_duration(text, &keep->seconds, NULL) && keep->seconds) ||
           pw_scan_expected(error,
                            "all, or a whole number of versions from 1 to the limit of 1000000, or "
                            "a time such as 60d",
                            text);
}

bool pw_value_cuda(const char *text, PwCuda *cuda, GError **error)
{
    *cuda = (PwCuda){0};
    return g_ascii_strcasecmp(text, "none") == 0 || pw_cuda_parse(text, cuda, NULL) ||
           pw_scan_expected(error, "a major and a minor version such as 13.0, or none", text);
}

bool pw_value_accelerator(const char *text, PwAccelerator *accelerator, GError **error)
{
    *accelerator = (PwAccelerator){0};
    return g_ascii_strcasecmp(text, "none") == 0 || pw_accelerator_parse(text, accelerator) ||
           pw_scan_expected(error, "a label such as cu130, rocm6.4, xpu or cpu; or none", text);
}

char *pw_value_text(const char *text, const char *directory G_GNUC_UNUSED,
                    GError **error G_GNUC_UNUSED)
{
    return g_strdup(text);
}

char *pw_value_stage(const char *text, const char *directory G_GNUC_UNUSED, GError **error)
{
    static const char *const stages[] = {"experimental", "stable", "legacy", "deprecated", NULL};
    if (is_one_of(text, stages))
        return g_ascii_strdown(text, -1);
    pw_scan_expected(error, "experimental, stable, legacy or deprecated", text);
    return NULL;
}

char *pw_value_pattern(const char *text, const char *directory G_GNUC_UNUSED, GError **error)
{
    g_autofree char *example = g_strdelimit(g_strdup(text), "*?", 'x');
    if (pw_name_is_valid(example))
        return pw_name_normalize(text);
    pw_scan_expected(error, "a project's name, in which * and ? are wildcards", text);
    return NULL;
}
