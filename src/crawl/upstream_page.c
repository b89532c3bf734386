#include "crawl/upstream_page.h"

#include "crawl/html_page.h"
#include "crawl/json_page.h"

#define UTF8_BOM "\xef\xbb\xbf"

bool pw_upstream_page_is_json(const char *content_type)
{
    const char *text = content_type ? content_type : "";
    g_autofree char *type = g_strstrip(g_ascii_strdown(text, (gssize)strcspn(text, ";")));
    return g_str_has_suffix(type, "+json") || g_str_has_suffix(type, "/json");
}

bool pw_upstream_page_read(PwProject *project, const char *data, size_t size,
                           const char *content_type, const char *url, GError **error)
{
    size_t bom = strlen(UTF8_BOM);
    if (size >= bom && memcmp(data, UTF8_BOM, bom) == 0) {
        data += bom;
        size -= bom;
    }
    if (size == 0)
        return pw_fail(error, PW_ERROR_INVALID, "the page is empty, so it may be cut short");
    g_autoptr(PwListing) listing = pw_listing_new(project->name, url, error);
    if (!listing)
        return false;
    bool parsed = pw_upstream_page_is_json(content_type)
                      ? pw_json_page_read(listing, data, size, error)
                      : pw_html_page_read(listing, data, size, error);
    return parsed && pw_listing_finish(listing, project, error);
}
