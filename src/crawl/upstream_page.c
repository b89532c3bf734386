#include "crawl/upstream_page.h"

#include "base/text.h"
#include "crawl/html_page.h"
#include "crawl/json_page.h"

bool pw_upstream_page_is_json(const char *content_type)
{
    const char *text = content_type ? content_type : "";
    g_autofree char *type = g_strstrip(g_ascii_strdown(text, (gssize)strcspn(text, ";")));
    return g_str_has_suffix(type, "+json") || g_str_has_suffix(type, "/json");
}

bool pw_upstream_page_read(PwProject *project, const char *data, size_t size,
                           const char *content_type, const char *url, GError **error)
{
    size_t bom = pw_text_bom_size(data, size);
    data += bom;
    size -= bom;
    if (size == 0)
        return pw_fail(error, PW_ERROR_INVALID, "the page is empty, so it may be cut short");
    g_autoptr(PwListing) listing = pw_listing_new(project, url, error);
    if (!listing)
        return false;
    bool parsed = pw_upstream_page_is_json(content_type)
                      ? pw_json_page_read(listing, data, size, error)
                      : pw_html_page_read(listing, data, size, error);
    if (parsed && pw_listing_finish(listing, error))
        return true;
    if (project->subpages)
        g_ptr_array_set_size(project->subpages, 0);
    if (project->skipped)
        g_ptr_array_set_size(project->skipped, 0);
    return false;
}

GBytes *pw_upstream_page_as_utf8(GBytes *page, const char *content_type)
{
    const char *name = strcasestr(content_type ?: "", "charset=");
    if (!name || pw_upstream_page_is_json(content_type))
        return g_bytes_ref(page);
    name += strlen("charset=");
    name += *name == '"';
    g_autofree char *charset = g_ascii_strdown(name, (gssize)strcspn(name, "\"; "));
    /* Python takes this spelling, and iconv does not. */
    const char *from = g_str_equal(charset, "latin-1") ? "latin1" : charset;
    size_t size;
    const char *data = g_bytes_get_data(page, &size);
    char *text = size == 0 || g_str_equal(from, "utf-8")
                     ? NULL
                     : g_convert(data, (gssize)size, "UTF-8", from, NULL, &size, NULL);
    return text ? g_bytes_new_take(text, size) : g_bytes_ref(page);
}

GBytes *pw_upstream_page_without_secrets(GBytes *page)
{
    /* A query runs on over HTML's "&#61;" and JSON's "\u0026" and "\/". */
    g_autoptr(GRegex) secret = g_regex_new("\\?(?:[^\"'\\s<>#\\\\]++|(?<=&)#|\\\\[u/])*+"
                                           "|(?<=//|/\\\\/)[^/\"'\\s<>@]*+@",
                                           G_REGEX_RAW, 0, NULL);
    size_t size;
    const char *data = g_bytes_get_data(page, &size);
    char *text = g_regex_replace_literal(secret, data, (gssize)size, 0, "", 0, NULL);
    return g_bytes_new_take(text, text ? strlen(text) : 0);
}
