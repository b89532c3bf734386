#include "input/pin_url.h"

#include "base/digest.h"
#include "input/pin_options.h"
#include "model/url_hosts.h"

char *pw_pin_url_filename(const char *url)
{
    const char *end = url + strcspn(url, "?#");
    const char *slash = memrchr(url, '/', (size_t)(end - url));
    return g_uri_unescape_segment(slash ? slash + 1 : url, end, NULL);
}

/* Parsing each of a lock's URLs whole would take longer than all the rest. */
static GUri *parse_origin(const char *url)
{
    const char *slashes = strstr(url, "://");
    g_autofree char *origin =
        slashes ? g_strndup(url, (size_t)(slashes + 3 - url) + strcspn(slashes + 3, "/?#")) : NULL;
    return origin ? pw_url_hosts_parse(origin) : NULL;
}

char *pw_pin_url_locate(PwLink *link, const char *url, const PwConfig *mirror)
{
    g_autoptr(GUri) origin = parse_origin(url);
    if (!origin)
        return NULL;
    g_autoptr(GUri) whole =
        mirror && pw_url_hosts_allow(mirror, origin) ? pw_url_hosts_parse(url) : NULL;
    if (whole) {
        link->source = &mirror->url_source;
        link->url = g_uri_to_string_partial(whole, G_URI_HIDE_FRAGMENT | G_URI_HIDE_USERINFO |
                                                       G_URI_HIDE_QUERY);
        if (g_uri_get_userinfo(whole) || g_uri_get_query(whole))
            link->secret_url = g_uri_to_string_partial(whole, G_URI_HIDE_FRAGMENT);
    }
    /* With no hash, only another URL can show that the bytes may be others. */
    if (whole && !link->sha256 && !link->validator) {
        g_autofree char *digest = pw_sha256(link->url, strlen(link->url));
        link->validator = g_strconcat("page=,", digest, NULL);
    }
    return pw_url_hosts_name(origin);
}

/* From "#sha256=HEX", which may stand among other parameters. */
static bool read_fragment(PwLink *link, const char *url, GError **error)
{
    const char *fragment = strchr(url, '#');
    g_auto(GStrv) parameters = g_strsplit(fragment ? fragment + 1 : "", "&", -1);
    for (char **parameter = parameters; *parameter; parameter++) {
        g_autofree char *hash = g_strdelimit(g_ascii_strdown(*parameter, -1), "=", ':');
        if (!g_str_has_prefix(hash, "sha") && !g_str_has_prefix(hash, "md5"))
            continue;
        if (!pw_pin_hash_is_valid(hash))
            return pw_fail(error, PW_ERROR_INVALID,
                           "the URL ends in a malformed hash; write #sha256= and 64 digits");
        pw_link_set_hash(link, hash);
        break;
    }
    return true;
}

static PwLink *link_for(const PwRequirement *requirement, const PwConfig *mirror, GError **error)
{
    g_autofree char *filename = pw_pin_url_filename(requirement->url);
    g_autoptr(PwLink) link = filename ? pw_link_new(filename, NULL) : NULL;
    if (link && !read_fragment(link, requirement->url, error))
        return NULL;
    g_autofree char *host = link ? pw_pin_url_locate(link, requirement->url, mirror) : NULL;
    if (!host)
        pw_fail(error, PW_ERROR_INVALID,
                "a URL or a path is mirrored only if it is the http or https URL of a wheel or an "
                "sdist\npin NAME==VERSION, or publish the wheel with `pinwheel add`");
    else if (!g_str_equal(link->name->project, requirement->project))
        pw_fail(error, PW_ERROR_INVALID, "the URL names a file of %s, and not of %s",
                link->name->project, requirement->project);
    else if (!link->url)
        pw_fail(error, PW_ERROR_INVALID,
                "the URL of %s is on %s, which is no upstream's host\n"
                "to fetch from there, add it to url_hosts in [mirror]",
                requirement->project, host);
    else
        return g_steal_pointer(&link);
    return NULL;
}

PwPin *pw_pin_for_url(const PwRequirement *requirement, const char *place, const PwConfig *mirror,
                      GError **error)
{
    PwLink *link = link_for(requirement, mirror, error);
    if (!link)
        return NULL;
    g_autofree char *text =
        g_strconcat(requirement->text, "==", pw_version_text(link->name->version),
                    requirement->marker ? " ; " : NULL,
                    requirement->marker ? pw_marker_text(requirement->marker) : NULL, NULL);
    g_autoptr(PwRequirement) exact = pw_requirement_parse(text, NULL);
    PwPin *pin = pw_pin_new(exact, place);
    pin->marker = exact->marker ? g_strdup(pw_marker_text(exact->marker)) : NULL;
    pin->files = pw_link_array_new();
    pw_link_array_append(pin->files, link);
    return pin;
}

bool pw_pin_url_take_hashes(PwPin *pin, GError **error)
{
    PwLink *link = pin->files->pdata[0];
    if (!pin->hashes || pw_hashes_allow(pin->hashes, &(PwFile){.sha256 = link->sha256,
                                                               .validator = link->validator}))
        return true;
    if (pin->hashes[1] || link->sha256)
        return pw_fail(error, PW_ERROR_INVALID,
                       "a URL names one file, so give it one hash, at its end or with --hash");
    g_clear_pointer(&link->validator, g_free);
    pw_link_set_hash(link, pin->hashes[0]);
    return true;
}
