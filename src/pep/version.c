/* A version is one block: its normal form, and a key whose byte order is PEP 440's order.
 *
 *   key    = epoch release... END  phase [number]  post  dev  local...
 *   number = its count of digits, then the digits, so that no number is too long to compare */
#include "pep/version.h"

#include "pep/scan.h"

#define SEGMENTS (PW_VERSION_LOCAL + 1)
/* A count of digits is one LONG_NUMBER for each full LONG_DIGITS, then ZERO plus the rest. */
#define LONG_NUMBER 255
#define LONG_DIGITS 250
/* More than the normal form or the key can add to what was written. */
#define GROWTH 24

enum {
    END,
    ZERO
};
enum {
    PHASE_DEV_ONLY,
    PHASE_ALPHA,
    PHASE_BETA,
    PHASE_CANDIDATE,
    PHASE_FINAL
};
enum {
    LOWER,
    HIGHER
};

struct PwVersion {
    char *text;
    unsigned ends[SEGMENTS]; /* of each segment in the key */
    unsigned length;
    bool has[SEGMENTS];
    guint8 key[];
};

typedef struct {
    const char *at;
    PwVersion *version;
    char *text;
    guint8 *key;
} Writer;

static void put_text(Writer *writer, const char *text)
{
    writer->text = g_stpcpy(writer->text, text);
}

static void end_segment(Writer *writer, PwVersionSegment segment, bool present)
{
    writer->version->ends[segment] = (unsigned)(writer->key - writer->version->key);
    writer->version->has[segment] = present;
}

static size_t count_digits(const char *at)
{
    size_t count = 0;
    while (g_ascii_isdigit(at[count]))
        count++;
    return count;
}

/* No digits count as 0. Returns whether the number is above 0. */
static bool read_number(Writer *writer)
{
    while (*writer->at == '0')
        writer->at++;
    size_t digits = count_digits(writer->at), rest = digits;
    for (; rest >= LONG_DIGITS; rest -= LONG_DIGITS)
        *writer->key++ = LONG_NUMBER;
    *writer->key++ = (guint8)(ZERO + rest);
    for (size_t i = 0; i < digits; i++) {
        *writer->key++ = (guint8)*writer->at;
        *writer->text++ = *writer->at++;
    }
    if (digits == 0)
        *writer->text++ = '0';
    return digits > 0;
}

static void read_epoch(Writer *writer)
{
    size_t digits = count_digits(writer->at);
    if (digits == 0 || writer->at[digits] != '!') {
        *writer->key++ = ZERO;
        return;
    }
    if (read_number(writer))
        put_text(writer, "!");
    else
        writer->text--;
    writer->at++;
}

static bool read_release(Writer *writer)
{
    if (!g_ascii_isdigit(*writer->at))
        return false;
    guint8 *significant = writer->key; /* zeros at the end do not count */
    for (;;) {
        writer->version->length++;
        if (read_number(writer))
            significant = writer->key;
        if (writer->at[0] != '.' || !g_ascii_isdigit(writer->at[1]))
            break;
        *writer->text++ = *writer->at++;
    }
    writer->key = significant;
    *writer->key++ = END;
    end_segment(writer, PW_VERSION_RELEASE, true);
    return true;
}

/* Steps over `word` in any case, with one optional separator on each side. */
static bool read_label(Writer *writer, const char *word)
{
    const char *at = writer->at + pw_scan_is_separator(*writer->at);
    for (; *word; word++, at++)
        if ((*at | 0x20) != *word)
            return false;
    writer->at = at + pw_scan_is_separator(*at);
    return true;
}

static void put_numbered(Writer *writer, guint8 rank, const char *label)
{
    *writer->key++ = rank;
    put_text(writer, label);
    read_number(writer);
}

static bool read_pre(Writer *writer)
{
    if (read_label(writer, "alpha") || read_label(writer, "a"))
        put_numbered(writer, PHASE_ALPHA, "a");
    else if (read_label(writer, "beta") || read_label(writer, "b"))
        put_numbered(writer, PHASE_BETA, "b");
    else if (read_label(writer, "rc") || read_label(writer, "c") || read_label(writer, "preview") ||
             read_label(writer, "pre"))
        put_numbered(writer, PHASE_CANDIDATE, "rc");
    else
        return false;
    return true;
}

static bool read_post_label(Writer *writer)
{
    if (writer->at[0] == '-' && g_ascii_isdigit(writer->at[1]))
        return pw_scan_char(&writer->at, '-');
    return read_label(writer, "post") || read_label(writer, "rev") || read_label(writer, "r");
}

static void read_suffixes(Writer *writer)
{
    guint8 *phase = writer->key;
    bool pre = read_pre(writer);
    if (!pre)
        *writer->key++ = PHASE_FINAL;
    end_segment(writer, PW_VERSION_PRE, pre);

    bool post = read_post_label(writer);
    if (post)
        put_numbered(writer, HIGHER, ".post");
    else
        *writer->key++ = LOWER;
    end_segment(writer, PW_VERSION_POST, post);

    bool dev = read_label(writer, "dev");
    if (dev)
        put_numbered(writer, LOWER, ".dev");
    else
        *writer->key++ = HIGHER;
    end_segment(writer, PW_VERSION_DEV, dev);

    if (dev && !pre && !post)
        *phase = PHASE_DEV_ONLY;
}

static void read_local_part(Writer *writer, const char *separator)
{
    if (!g_ascii_isalpha(writer->at[count_digits(writer->at)])) {
        put_numbered(writer, HIGHER, separator);
        return;
    }
    put_text(writer, separator);
    *writer->key++ = LOWER;
    while (g_ascii_isalnum(*writer->at)) {
        *writer->text = g_ascii_tolower(*writer->at++);
        *writer->key++ = (guint8)*writer->text++;
    }
    *writer->key++ = END;
}

static void read_local(Writer *writer)
{
    bool present = writer->at[0] == '+' && g_ascii_isalnum(writer->at[1]);
    const char *separator = "+";
    for (bool more = present; more; separator = ".") {
        writer->at++;
        read_local_part(writer, separator);
        more = pw_scan_is_separator(writer->at[0]) && g_ascii_isalnum(writer->at[1]);
    }
    end_segment(writer, PW_VERSION_LOCAL, present);
}

static PwVersion *allocate_for(const char *text)
{
    size_t span = 0;
    while (g_ascii_isalnum(text[span]) || pw_scan_is_separator(text[span]) || text[span] == '!' ||
           text[span] == '+')
        span++;
    size_t key_room = span + span / 2 + GROWTH;
    PwVersion *version = g_malloc(sizeof *version + key_room + span + GROWTH);
    *version = (PwVersion){.text = (char *)version->key + key_room};
    return version;
}

PwVersion *pw_version_scan(const char **at)
{
    g_autoptr(PwVersion) version = allocate_for(*at);
    Writer writer = {*at + (**at == 'v' || **at == 'V'), version, version->text, version->key};
    read_epoch(&writer);
    if (!read_release(&writer))
        return NULL;
    read_suffixes(&writer);
    read_local(&writer);
    *writer.text = '\0';
    *at = writer.at;
    return g_steal_pointer(&version);
}

PwVersion *pw_version_parse(const char *text, GError **error)
{
    const char *at = text;
    pw_scan_spaces(&at);
    PwVersion *version = pw_version_scan(&at);
    pw_scan_spaces(&at);
    if (version && !*at)
        return version;
    pw_version_free(version);
    pw_scan_expected(error, "a version such as 13.0.48", text);
    return NULL;
}

PwVersion *pw_version_copy(const PwVersion *version)
{
    return pw_version_parse(version->text, NULL);
}

void pw_version_free(PwVersion *version)
{
    g_free(version);
}

const char *pw_version_text(const PwVersion *version)
{
    return version->text;
}

int pw_version_compare_through(const PwVersion *a, const PwVersion *b, PwVersionSegment last)
{
    size_t a_size = a->ends[last], b_size = b->ends[last];
    int order = memcmp(a->key, b->key, MIN(a_size, b_size));
    return order ? (order > 0) - (order < 0) : (a_size > b_size) - (a_size < b_size);
}

int pw_version_compare(const PwVersion *a, const PwVersion *b)
{
    return pw_version_compare_through(a, b, PW_VERSION_LOCAL);
}

bool pw_version_has(const PwVersion *version, PwVersionSegment segment)
{
    return version->has[segment];
}

bool pw_version_is_prerelease(const PwVersion *version)
{
    return version->has[PW_VERSION_PRE] || version->has[PW_VERSION_DEV];
}

size_t pw_version_length(const PwVersion *version)
{
    return version->length;
}

/* Steps over one number of a key and returns its count of digits, which end at the new *key.
 * At the release's END it stays, and reads zeros. */
static size_t next_number(const guint8 **key)
{
    if (**key == END)
        return 0;
    size_t digits = 0;
    for (; **key == LONG_NUMBER; (*key)++)
        digits += LONG_DIGITS;
    digits += (size_t)(**key - ZERO);
    *key += 1 + digits;
    return digits;
}

bool pw_version_same_prefix(const PwVersion *a, const PwVersion *b, size_t count)
{
    const guint8 *a_key = a->key, *b_key = b->key;
    for (size_t i = 0; i <= count; i++) {
        size_t digits = next_number(&a_key);
        if (next_number(&b_key) != digits || memcmp(a_key - digits, b_key - digits, digits) != 0)
            return false;
    }
    return true;
}

guint64 pw_version_part(const PwVersion *version, unsigned position)
{
    if (position >= version->length)
        return 0;
    const char *epoch_end = strchr(version->text, '!');
    const char *at = epoch_end ? epoch_end + 1 : version->text;
    for (; position > 0; position--)
        at += count_digits(at) + 1;
    return g_ascii_strtoull(at, NULL, 10);
}

const char *pw_version_local(const PwVersion *version)
{
    return version->has[PW_VERSION_LOCAL] ? strchr(version->text, '+') + 1 : NULL;
}

int pw_version_compare_public(const PwVersion *a, const PwVersion *b)
{
    return pw_version_compare_through(a, b, PW_VERSION_DEV);
}
