/* SAX, because libxml2's tree loses links under deep nesting, and pulled, because its push mode
 * loses those after </html>. */
#include "crawl/html_page.h"

#include "base/clock.h"

#include <libxml/HTMLparser.h>

/* libxml2 takes quadratic time over odd markup, such as stray end tags under deep nesting, and its
 * versions differ in where. So we stop feeding it when it falls far behind any honest page. */
#define GRACE G_USEC_PER_SEC
#define MICROSECONDS_PER_BYTE 2
/* These two can be counted, which ends such a page sooner and bounds the parser's memory. */
#define MOST_NAMES 4096
#define MOST_DEPTH 1000000

typedef struct {
    PwListing *listing;
    htmlParserCtxt *parser;
    const char *unread, *end;
    GError *error;
    gint64 depth;
    gint64 deadline; /* by pw_clock_of_thread() */
    bool in_title;
    bool declares_api; /* it has PEP 629's <meta> */
    bool has_content;  /* text, a link or a script: more than an empty frame */
} Reader;

static Reader *reader_of(void *parser)
{
    return ((htmlParserCtxt *)parser)->_private;
}

/* "" for an attribute with no value, NULL for none. */
static const char *attribute(const xmlChar **attributes, const char *name)
{
    for (; attributes && attributes[0]; attributes += 2)
        if (g_str_equal(attributes[0], name))
            return attributes[1] ? (const char *)attributes[1] : "";
    return NULL;
}

/* libxml2 2.9 knows only HTML 4's entities, and some generators write these of HTML 5 in a link. */
static char *expand_entities(const char *href)
{
    static const char *const entities[][2] = {
        {"&plus;", "+"},   {"&sol;", "/"},    {"&lowbar;", "_"}, {"&period;", "."}, {"&num;", "#"},
        {"&equals;", "="}, {"&percnt;", "%"}, {"&colon;", ":"},  {"&quest;", "?"},
    };
    GString *text = g_string_new(NULL);
    while (*href) {
        size_t i = *href == '&' ? 0 : G_N_ELEMENTS(entities);
        while (i < G_N_ELEMENTS(entities) &&
               strncmp(href, entities[i][0], strlen(entities[i][0])) != 0)
            i++;
        bool is_entity = i < G_N_ELEMENTS(entities);
        g_string_append_c(text, is_entity ? *entities[i][1] : *href);
        href += is_entity ? strlen(entities[i][0]) : 1;
    }
    return g_string_free(text, false);
}

static void read_anchor(Reader *reader, const xmlChar **attributes)
{
    const char *href = attribute(attributes, "href");
    if (!href)
        return;
    g_autofree char *expanded = strchr(href, '&') ? expand_entities(href) : NULL;
    const char *metadata = attribute(attributes, "data-core-metadata");
    if (!metadata)
        metadata = attribute(attributes, "data-dist-info-metadata");
    PwRawLink link = {
        .href = expanded ?: href,
        .requires_python = attribute(attributes, "data-requires-python"),
        .upload_time = attribute(attributes, "data-upload-time"),
        .yanked = attribute(attributes, "data-yanked"),
        .size = -1,
        .offers_metadata = metadata && *metadata && g_ascii_strcasecmp(metadata, "false") != 0,
    };
    pw_hashes_add_text(&link.metadata_hashes, metadata);
    pw_listing_add(reader->listing, &link, &reader->error);
}

static void read_meta(Reader *reader, const char *name, const char *content)
{
    if (g_strcmp0(name, "pypi:repository-version") == 0)
        reader->declares_api = pw_listing_check_version(reader->listing, content, &reader->error);
    else if (g_strcmp0(name, "pypi:project-status") == 0)
        pw_listing_set_status(reader->listing, content, NULL);
    else if (g_strcmp0(name, "pypi:project-status-reason") == 0)
        pw_listing_set_status(reader->listing, NULL, content);
}

static void on_start(void *parser, const xmlChar *name, const xmlChar **attributes)
{
    Reader *reader = reader_of(parser);
    reader->depth++;
    reader->in_title = g_str_equal(name, "title");
    reader->has_content |= g_str_equal(name, "a") || g_str_equal(name, "script");
    if (reader->error)
        return;
    if (g_str_equal(name, "a"))
        read_anchor(reader, attributes);
    else if (g_str_equal(name, "meta"))
        read_meta(reader, attribute(attributes, "name"), attribute(attributes, "content"));
    else if (g_str_equal(name, "base") && attribute(attributes, "href"))
        pw_listing_set_base(reader->listing, attribute(attributes, "href"));
}

static void on_end(void *parser, const xmlChar *name G_GNUC_UNUSED)
{
    reader_of(parser)->depth--;
    reader_of(parser)->in_title = false;
}

static void on_text(void *parser, const xmlChar *text, int length)
{
    Reader *reader = reader_of(parser);
    for (int i = 0; i < length && !reader->has_content && !reader->in_title; i++)
        reader->has_content = !g_ascii_isspace(text[i]);
}

static int feed(void *data, char *buffer, int room)
{
    Reader *reader = data;
    gint64 now = pw_clock_of_thread();
    if (!reader->error && (now > reader->deadline || reader->depth > MOST_DEPTH ||
                           xmlDictSize(reader->parser->dict) > MOST_NAMES))
        pw_fail(&reader->error, PW_ERROR_INVALID,
                "the page's markup is past the limit on nesting, names or the time to read it");
    size_t size = reader->error ? 0 : (size_t)MIN(room, reader->end - reader->unread);
    memcpy(buffer, reader->unread, size);
    reader->unread += size;
    reader->deadline = MIN(reader->deadline + (gint64)size * MICROSECONDS_PER_BYTE, now + GRACE);
    return (int)size;
}

static void parse(Reader *reader)
{
    htmlParserCtxt *parser = reader->parser = htmlNewParserCtxt();
    parser->_private = reader;
    *parser->sax =
        (htmlSAXHandler){.startElement = on_start, .endElement = on_end, .characters = on_text};
    reader->deadline = pw_clock_of_thread() + GRACE;
    xmlFreeDoc(htmlCtxtReadIO(parser, feed, NULL, reader, NULL, "UTF-8",
                              HTML_PARSE_NONET | HTML_PARSE_IGNORE_ENC | HTML_PARSE_NOERROR |
                                  HTML_PARSE_NOWARNING));
    htmlFreeParserCtxt(parser);
}

static bool ends_inside_tag(const char *text)
{
    const char *open = strrchr(text, '<');
    return open && !strchr(open, '>');
}

static bool is_left_open(const char *text)
{
    return (strcasestr(text, "<html") || strcasestr(text, "<body") ||
            strcasestr(text, "<!doctype")) &&
           !strcasestr(text, "</html") && !strcasestr(text, "</body");
}

/* Tells a project with no files from a proxy's sign-in or maintenance page. */
static bool is_empty_index(const Reader *reader, const char *text)
{
    return reader->declares_api || strcasestr(text, "links for ") || strstr(text, "Index of ") ||
           strstr(text, "Directory listing for ") || (!reader->has_content && strstr(text, "</"));
}

/* HTML may leave out its end tags, so a page that has files is given the benefit of the doubt. */
static bool check_whole(const Reader *reader, const char *text, GError **error)
{
    bool has_files =
        pw_listing_has_distributions(reader->listing) || pw_listing_has_projects(reader->listing);
    bool left_open = is_left_open(text);
    if (reader->unread < reader->end)
        return pw_fail(error, PW_ERROR_INVALID, "the page cannot be read as HTML to its end");
    if (ends_inside_tag(text) || (left_open && !has_files))
        return pw_fail(error, PW_ERROR_INVALID, "the page is cut short");
    if (!has_files && !is_empty_index(reader, text))
        return pw_fail(error, PW_ERROR_INVALID,
                       "the page is not a package index: check the URL, and whether a proxy or a "
                       "sign-in page answers in its place");
    if (left_open)
        pw_listing_warn(reader->listing, "the page has no </html>, so it may be cut short");
    return true;
}

bool pw_html_page_read(PwListing *listing, const char *data, size_t size, GError **error)
{
    g_autofree char *text = g_utf8_make_valid(data, (gssize)size);
    Reader reader = {.listing = listing, .unread = text, .end = text + strlen(text)};
    parse(&reader);
    return reader.error ? pw_fail_with(error, reader.error) : check_whole(&reader, text, error);
}
