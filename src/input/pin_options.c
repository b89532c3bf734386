#include "input/pin_options.h"

#include "base/text.h"
#include "pep/scan.h"

typedef struct {
    const char *name;
    char letter; /* or 0 */
    bool takes_value;
    PwPinOptionKind kind;
} Spelling;

static const Spelling spellings[] = {
    {"--hash", 0, true, PW_PIN_OPTION_HASH},
    {"--requirement", 'r', true, PW_PIN_OPTION_REQUIREMENT},
    {"--constraint", 'c', true, PW_PIN_OPTION_CONSTRAINT},
    {"--pre", 0, false, PW_PIN_OPTION_PRE},
    {"--editable", 'e', true, PW_PIN_OPTION_EDITABLE},
    {"--index-url", 'i', true, PW_PIN_OPTION_SOURCE},
    {"--pypi-url", 0, true, PW_PIN_OPTION_SOURCE},
    {"--extra-index-url", 0, true, PW_PIN_OPTION_SOURCE},
    {"--no-index", 0, false, PW_PIN_OPTION_SOURCE},
    {"--find-links", 'f', true, PW_PIN_OPTION_SOURCE},
    {"--trusted-host", 0, true, PW_PIN_OPTION_SOURCE},
    {"--no-binary", 0, true, PW_PIN_OPTION_INSTALLER},
    {"--only-binary", 0, true, PW_PIN_OPTION_INSTALLER},
    {"--prefer-binary", 0, false, PW_PIN_OPTION_INSTALLER},
    {"--require-hashes", 0, false, PW_PIN_OPTION_INSTALLER},
    {"--no-require-hashes", 0, false, PW_PIN_OPTION_INSTALLER},
    {"--all-releases", 0, true, PW_PIN_OPTION_INSTALLER},
    {"--only-final", 0, true, PW_PIN_OPTION_INSTALLER},
    {"--use-feature", 0, true, PW_PIN_OPTION_INSTALLER},
    {"--config-settings", 'C', true, PW_PIN_OPTION_INSTALLER},
    {"--global-option", 0, true, PW_PIN_OPTION_INSTALLER},
    {"--install-option", 0, true, PW_PIN_OPTION_INSTALLER},
};
#define SPELLINGS G_N_ELEMENTS(spellings)

/* Like pip, it takes the start of a long name if only one starts so. */
static const Spelling *find_spelling(const char *word, size_t length)
{
    const Spelling *found = NULL;
    unsigned matches = 0;
    for (const Spelling *spelling = spellings; spelling < spellings + SPELLINGS; spelling++) {
        if (length == 2 && word[1] == spelling->letter)
            return spelling;
        if (g_ascii_strncasecmp(word, spelling->name, length) != 0)
            continue;
        if (!spelling->name[length])
            return spelling;
        found = spelling;
        matches++;
    }
    return matches == 1 ? found : NULL;
}

static bool fail_unknown(const char *word, GError **error)
{
    const char *names[SPELLINGS + 1] = {NULL};
    for (size_t i = 0; i < SPELLINGS; i++)
        names[i] = spellings[i].name;
    g_autofree char *name = g_strndup(word, strcspn(word, "=:"));
    g_autofree char *excerpt = pw_scan_excerpt(name);
    return pw_fail(error, PW_ERROR_INVALID, "unknown option %s; the nearest is %s", excerpt,
                   pw_text_nearest(name, names));
}

bool pw_pin_hash_is_valid(const char *hash)
{
    static const struct {
        const char *prefix;
        size_t digits;
    } algorithms[] = {{"sha256:", 64}, {"sha384:", 96}, {"sha512:", 128},
                      {"sha224:", 56}, {"sha1:", 40},   {"md5:", 32}};
    for (size_t i = 0; i < G_N_ELEMENTS(algorithms); i++) {
        const char *hex = hash;
        if (pw_scan_text(&hex, algorithms[i].prefix))
            return strlen(hex) == algorithms[i].digits && !hex[strspn(hex, G_CSET_DIGITS "abcdef")];
    }
    return false;
}

/* Makes it lower case. Like pip, it takes nothing weaker than SHA-256. */
static bool check_hash(char *hash, GError **error)
{
    for (char *at = hash; *at; at++)
        *at = g_ascii_tolower(*at);
    return (pw_pin_hash_is_valid(hash) && strlen(strchr(hash, ':') + 1) >= 64) ||
           pw_scan_expected(
               error, "sha256: and 64 hexadecimal digits (or sha384, sha512) after --hash", hash);
}

/* Reads the option at **words, and moves *words past it and its value. */
static bool read_option(char ***words, GArray *options, GError **error)
{
    const char *word = *(*words)++;
    if (word[0] != '-' || !word[1])
        return pw_fail(error, PW_ERROR_INVALID,
                       "a word that is no option follows an option; give each pin its own line");
    bool is_long = word[1] == '-';
    size_t length = is_long ? strcspn(word, "=") : 2;
    const Spelling *spelling = find_spelling(word, length);
    if (!spelling)
        return fail_unknown(word, error);
    const char *value = word[length] ? word + length + is_long : NULL;
    if (spelling->takes_value && !value && **words)
        value = *(*words)++;
    if (spelling->takes_value ? !value || !*value : value != NULL)
        return pw_fail(error, PW_ERROR_INVALID, "%s %s", spelling->name,
                       spelling->takes_value ? "needs a value" : "takes no value");
    PwPinOption option = {spelling->kind, spelling->name, g_strdup(value)};
    g_array_append_val(options, option);
    return option.kind != PW_PIN_OPTION_HASH || check_hash(option.value, error);
}

static void clear_option(void *data)
{
    g_free(((PwPinOption *)data)->value);
}

GArray *pw_pin_options_parse(const char *text, GError **error)
{
    g_autoptr(GArray) options = g_array_new(false, false, sizeof(PwPinOption));
    g_array_set_clear_func(options, clear_option);
    g_auto(GStrv) words = NULL;
    if (*text && !g_shell_parse_argv(text, NULL, &words, NULL)) {
        pw_fail(error, PW_ERROR_INVALID, "a quote or a backslash in the options is left open");
        return NULL;
    }
    for (char **rest = words; rest && *rest;)
        if (!read_option(&rest, options, error))
            return NULL;
    return g_steal_pointer(&options);
}
