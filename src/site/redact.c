#include "site/redact.h"

#include "base/text.h"

#define LONGEST_TEXT 2000

/* A word, less the punctuation of the sentence around it. */
#define REST "(?:[^\\s]*[^\\s:;,.'\"`)>])?"
#define URL "(?<url>(?<![\\w+.-])(?!file:)[\\w+.-]++://" REST ")"
/* A folder's name may have spaces in it, so a word that is no file name and ends no clause joins
 * up with a word soon after it that goes on with a slash. */
#define SPACED "(?:[^\\s]*/[^\\s/.:;,]++(?: [^\\s/:;,]++){1,4}+(?=/[^/]))*"
#define ROOTED                                                                                     \
    "(?:(?<![^\\s'\"`(<\\[=@,:])|(?<=\\B-[rcef]))(?:file:|~\\w*|\\.\\.?)?(?=/[^\\s])" SPACED REST
#define PLACE "(?<![^\\s'\"`(])(?=[^\\s/]*+/)[^\\s:]++:\\d++"
#define PATTERN URL "|" ROOTED "|" PLACE

static void append_host(GString *result, const char *url)
{
    g_autofree char *host = NULL;
    g_uri_split_network(url, G_URI_FLAGS_ENCODED, NULL, &host, NULL, NULL);
    g_string_append(result, host && *host ? host : "[a URL]");
}

/* A folder's name can be a person's, so only what looks like a file's is kept. */
static void append_file_name(GString *result, const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : "";
    g_string_append(result, *name != '.' && strpbrk(name, ".:") ? name : "[a local path]");
}

static gboolean reduce(const GMatchInfo *match, GString *result, void *data G_GNUC_UNUSED)
{
    g_autofree char *found = g_match_info_fetch(match, 0);
    g_autofree char *url = g_match_info_fetch_named(match, "url");
    if (url && *url)
        append_host(result, url);
    else
        append_file_name(result, found);
    return false;
}

static void *compile_pattern(void *data G_GNUC_UNUSED)
{
    return g_regex_new(PATTERN, G_REGEX_CASELESS, 0, NULL);
}

/* Between words, since half a URL could pass its password off as its host. */
static char *shorten(const char *text)
{
    size_t size = strnlen(text, LONGEST_TEXT);
    if (!text[size])
        return g_strdup(text);
    while (size > 0 && !g_ascii_isspace(text[size]))
        size--;
    return g_strdup_printf("%.*s …", (int)size, text);
}

char *pw_redact(const char *text)
{
    static GOnce pattern = G_ONCE_INIT;
    g_autofree char *start = shorten(text);
    g_autofree char *printable = pw_text_printable(start);
    if (!strchr(printable, '/'))
        return g_steal_pointer(&printable);
    char *reduced = g_regex_replace_eval(g_once(&pattern, compile_pattern, NULL), printable, -1, 0,
                                         0, reduce, NULL, NULL);
    return reduced ? reduced : g_strdup("(too long to show)");
}
