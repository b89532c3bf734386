#include "crawl/listing.h"

#include "base/clock.h"
#include "base/text.h"
#include "crawl/href.h"
#include "crawl/upstream_page.h"
#include "pep/name.h"

/* A long <base> is repeated in every link, so the page's size alone does not bound them. */
#define MOST_URL_BYTES (128 * 1024 * 1024)
#define LONGEST_QUOTE 200
#define NEWEST_API_MINOR 4

struct PwListing {
    PwProject *project;
    GUri *page, *base;
    PwLinkArray *links; /* their URLs are as written until the finish */
    PwProblems *warnings;
    GPtrArray *bare_subpages; /* linked without a final "/", as a plain file would be */
    unsigned warning_count;
    bool has_distributions, has_secrets;
    bool describes_files; /* unlike a web server's listing of a folder, which only names them */
    const char *status;   /* NULL if it is active, or unknown to us */
    char *status_reason;
};

/* Those that the API allows a client to count on. The one that we prefer comes first. */
static const struct {
    const char *name;
    size_t digits;
    bool varies; /* in length, so that another one is no fault, though we cannot check it */
} algorithms[] = {
    {"sha256", 64, false},   {"sha512", 128, false},   {"sha384", 96, false},
    {"sha224", 56, false},   {"sha1", 40, false},      {"md5", 32, false},
    {"sha3_256", 64, false}, {"sha3_512", 128, false}, {"sha3_384", 96, false},
    {"sha3_224", 56, false}, {"blake2b", 128, true},   {"blake2s", 64, true},
};

static size_t algorithm_rank(const char *name)
{
    size_t rank = 0;
    while (rank < G_N_ELEMENTS(algorithms) && g_ascii_strcasecmp(name, algorithms[rank].name) != 0)
        rank++;
    return rank;
}

void pw_hashes_add(PwHashes *hashes, const char *algorithm, const char *value)
{
    size_t rank = algorithm_rank(algorithm);
    if (rank == G_N_ELEMENTS(algorithms) || (value && !*value))
        return;
    size_t digits = algorithms[rank].digits;
    if (!value || strspn(value, "0123456789abcdefABCDEF") != digits || value[digits]) {
        hashes->malformed = algorithms[rank].varies ? hashes->malformed : algorithms[rank].name;
    } else if (!hashes->algorithm || rank < algorithm_rank(hashes->algorithm)) {
        hashes->algorithm = algorithms[rank].name;
        for (size_t i = 0; i <= digits; i++)
            hashes->hex[i] = g_ascii_tolower(value[i]);
    }
}

void pw_hashes_add_text(PwHashes *hashes, const char *text)
{
    g_autofree char *copy = g_uri_unescape_string(text, NULL) ?: g_strdup(text);
    for (char *rest = copy, *value; (value = strsep(&rest, "&"));) {
        const char *algorithm = strsep(&value, "=");
        if (value)
            pw_hashes_add(hashes, algorithm, value);
    }
}

static char *sha256_of(const PwHashes *hashes)
{
    return g_strcmp0(hashes->algorithm, "sha256") == 0 ? g_strdup(hashes->hex) : NULL;
}

PwListing *pw_listing_new(PwProject *project, const char *page_url, GError **error)
{
    GUri *page = pw_href_parse(NULL, page_url);
    if (!page) {
        pw_fail(error, PW_ERROR_INVALID, "the page's own address is not a URL");
        return NULL;
    }
    PwListing *listing = g_new0(PwListing, 1);
    listing->project = project;
    listing->page = page;
    listing->links = pw_link_array_new();
    listing->warnings = pw_problems_new();
    listing->bare_subpages = g_ptr_array_new_with_free_func(g_free);
    return listing;
}

void pw_listing_free(PwListing *listing)
{
    g_uri_unref(listing->page);
    g_clear_pointer(&listing->base, g_uri_unref);
    pw_link_array_unref(listing->links);
    pw_problems_unref(listing->warnings);
    g_ptr_array_unref(listing->bare_subpages);
    g_free(listing->status_reason);
    g_free(listing);
}

G_GNUC_PRINTF(3, 4)
static void warn(PwListing *listing, const char *project, const char *format, ...)
{
    if (++listing->warning_count > PW_PAGE_MAX_WARNINGS)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    pw_problems_add(listing->warnings, PW_PROBLEM_BAD_LINK, NULL, project, "%s", text);
}

void pw_listing_warn(PwListing *listing, const char *text)
{
    warn(listing, listing->project->name, "%s", text);
}

/* Upstream's text, fit for one line of a message. */
static char *quote(const char *text)
{
    g_autofree char *start = g_strndup(text, LONGEST_QUOTE);
    return pw_text_printable(g_strdelimit(start, "\n", ' '));
}

static bool has_any_suffix(const char *text, const char *const *suffixes)
{
    while (*suffixes && !g_str_has_suffix(text, *suffixes))
        suffixes++;
    return *suffixes != NULL;
}

static bool is_wheel_or_sdist(const char *filename)
{
    return has_any_suffix(filename, (const char *[]){".whl", ".tar.gz", ".zip", NULL});
}

static bool is_legacy_distribution(const char *filename)
{
    return has_any_suffix(filename, (const char *[]){".egg", ".tar.bz2", ".tgz", NULL});
}

bool pw_listing_is_distribution(const char *filename)
{
    return is_wheel_or_sdist(filename) || is_legacy_distribution(filename);
}

static void refuse_path(PwListing *listing, const char *filename)
{
    /* It may be a whole URL, with a password before its host. */
    const char *at = strrchr(filename, '@');
    g_autofree char *shown = quote(at ? at + 1 : filename);
    warn(listing, listing->project->name, "refused the filename \"%s\": it is a path", shown);
}

static void describe_file(PwLink *link, const PwRawLink *raw)
{
    const PwHashes *hashes = &raw->hashes;
    gint64 uploaded = raw->upload_time ? pw_clock_parse(raw->upload_time) : -1;
    link->url = g_strndup(raw->href, strcspn(raw->href, "#"));
    link->size = raw->size > 0 ? raw->size : -1;
    link->sha256 = sha256_of(hashes);
    if (!link->sha256 && hashes->algorithm)
        link->validator = g_strconcat(hashes->algorithm, "=", hashes->hex, NULL);
    if (raw->requires_python && *raw->requires_python)
        link->requires_python = g_strdup(raw->requires_python);
    link->upload_time = uploaded >= 0 ? pw_clock_format(uploaded) : NULL;
    link->yanked = g_strdup(raw->yanked);
    link->offers_metadata = raw->offers_metadata && !raw->metadata_hashes.malformed;
    link->metadata_sha256 = link->offers_metadata ? sha256_of(&raw->metadata_hashes) : NULL;
    if (!hashes->algorithm)
        pw_link_set_page_validator(link);
}

static PwLink *judge_link(PwListing *listing, const PwRawLink *raw)
{
    if (strpbrk(raw->filename, "/\\")) {
        refuse_path(listing, raw->filename);
        return NULL;
    }
    g_autoptr(PwLink) link = pw_link_new(raw->filename, NULL);
    const char *wanted = listing->project->name;
    if (!link || (wanted && !g_str_equal(link->name->project, wanted)))
        return NULL;
    if (raw->hashes.malformed) {
        warn(listing, link->name->project, "refused the link to %s: its %s is malformed",
             raw->filename, raw->hashes.malformed);
        return NULL;
    }
    if (raw->metadata_hashes.malformed)
        warn(listing, link->name->project,
             "refused the metadata offered for %s: its %s is malformed", raw->filename,
             raw->metadata_hashes.malformed);
    link->source = listing->project->source;
    describe_file(link, raw);
    return g_steal_pointer(&link);
}

/* As browsers and both installers read it: without line breaks, tabs and the spaces around it. */
static char *clean_href(const char *href)
{
    char *clean = g_strstrip(g_strdup(href)), *end = clean;
    for (const char *at = clean; *at; at++)
        if (*at != '\n' && *at != '\r' && *at != '\t')
            *end++ = *at;
    *end = '\0';
    return clean;
}

static void note_subpage(PwListing *listing, const char *href)
{
    g_autoptr(GUri) target = pw_href_parse(listing->base ?: listing->page, href);
    bool is_folder = false;
    g_autofree char *name = target ? pw_href_subpage(listing->page, target, &is_folder) : NULL;
    if (name && pw_name_is_valid(name) && (is_folder || !listing->project->name))
        g_ptr_array_add(is_folder ? listing->project->subpages : listing->bare_subpages,
                        g_steal_pointer(&name));
}

bool pw_listing_wants_projects(const PwListing *listing)
{
    return listing->project->subpages != NULL;
}

void pw_listing_add_project(PwListing *listing, const char *name)
{
    if (name && pw_name_is_valid(name))
        g_ptr_array_add(listing->project->subpages, pw_name_normalize(name));
    else
        pw_listing_warn(listing, "refused an entry of the list of projects: it has no valid name");
}

bool pw_listing_has_projects(const PwListing *listing)
{
    return pw_listing_wants_projects(listing) &&
           listing->project->subpages->len + listing->bare_subpages->len > 0;
}

bool pw_listing_add(PwListing *listing, const PwRawLink *written, GError **error)
{
    g_autofree char *href = clean_href(written->href);
    g_autofree char *in_href = written->filename ? NULL : pw_href_filename(href);
    PwRawLink raw = *written;
    raw.href = href;
    raw.filename = written->filename ?: in_href ?: "";
    const char *fragment = raw.hashes.algorithm ? NULL : strchr(href, '#');
    pw_hashes_add_text(&raw.hashes, fragment ? fragment + 1 : NULL);

    bool wanted = is_wheel_or_sdist(raw.filename);
    bool is_distribution = wanted || is_legacy_distribution(raw.filename);
    listing->has_distributions |= is_distribution;
    listing->describes_files |= raw.hashes.algorithm || raw.offers_metadata || raw.yanked ||
                                raw.requires_python || raw.upload_time || written->filename;
    listing->has_secrets |= is_distribution && pw_href_has_secrets(href);
    PwLink *link = wanted ? judge_link(listing, &raw) : NULL;
    if (link)
        pw_link_array_append(listing->links, link);
    else if (is_distribution && listing->project->skipped)
        g_ptr_array_add(listing->project->skipped, quote(raw.filename));
    else if (pw_listing_wants_projects(listing))
        note_subpage(listing, href);
    return listing->links->len <= PW_PAGE_MAX_FILES ||
           pw_fail(error, PW_ERROR_INVALID, "the page lists more than the limit of %d files",
                   PW_PAGE_MAX_FILES);
}

bool pw_listing_has_distributions(const PwListing *listing)
{
    return listing->has_distributions;
}

void pw_listing_set_base(PwListing *listing, const char *href)
{
    if (listing->base)
        return;
    listing->has_secrets |= pw_href_has_secrets(href);
    GUri *base = pw_href_parse(listing->page, href);
    listing->base = base ? base : g_uri_ref(listing->page);
}

void pw_listing_set_status(PwListing *listing, const char *status, const char *reason)
{
    static const char *const known[] = {"archived", "deprecated", "quarantined"};
    for (size_t i = 0; status && i < G_N_ELEMENTS(known); i++)
        if (g_ascii_strcasecmp(status, known[i]) == 0)
            listing->status = known[i];
    if (reason && *reason) {
        g_free(listing->status_reason);
        listing->status_reason = quote(reason);
    }
}

/* Whether a link may name a local file depends on the page's own URL, never on its <base>. */
static const char *objection_to(const PwListing *listing, GUri *target)
{
    if (!target)
        return "it is not a URL, or is longer than the limit of 8 KiB";
    if (pw_href_is_local(target))
        return pw_href_is_local(listing->page) ? NULL
                                               : "a remote page cannot name a local file (file://)";
    return pw_href_is_remote(target) ? NULL : "it is not an http or https URL";
}

static bool resolve_link(PwListing *listing, PwLink *link)
{
    g_autoptr(GUri) target =
        pw_href_parse(listing->base ? listing->base : listing->page, link->url);
    const char *objection = objection_to(listing, target);
    if (objection) {
        warn(listing, link->name->project, "refused the link to %s: %s", link->name->text,
             objection);
        return false;
    }
    g_free(link->url);
    link->url = pw_href_text(target, false);
    link->is_loose = !listing->describes_files;
    if (pw_href_is_remote(target) && (g_uri_get_userinfo(target) || g_uri_get_query(target)))
        link->secret_url = pw_href_text(target, true);
    return true;
}

static void hand_over_status(const PwListing *listing, PwProject *project)
{
    const char *reason = listing->status_reason;
    if (!listing->status || !project->name)
        return;
    project->is_quarantined = g_str_equal(listing->status, "quarantined");
    pw_text_set(&project->status_reason, reason);
    PW_FOREACH(PwLink, link, project->is_quarantined ? NULL : listing->links)
        link->project_status = g_strjoin(": ", listing->status, reason, NULL);
    if (project->is_quarantined)
        pw_problems_add(
            project->warnings, PW_PROBLEM_QUARANTINED, NULL, project->name,
            "upstream has quarantined %s%s%s\nno index publishes its files while that lasts",
            project->name, reason ? ": " : "", reason ? reason : "");
}

static void hand_over_warnings(const PwListing *listing, PwProject *project)
{
    pw_problems_add_all(project->warnings, listing->warnings, NULL);
    if (listing->warning_count > PW_PAGE_MAX_WARNINGS)
        pw_problems_add(project->warnings, PW_PROBLEM_BAD_LINK, NULL, project->name,
                        "the page of %s has %u more such faults", project->name ?: "links",
                        listing->warning_count - PW_PAGE_MAX_WARNINGS);
}

bool pw_listing_finish(PwListing *listing, GError **error)
{
    PwProject *project = listing->project;
    size_t url_bytes = 0;
    pw_link_array_sort(listing->links); /* stable, so the page's order decides among equals */
    PW_FOREACH(PwLink, link, listing->links) {
        if (resolve_link(listing, link) && !pw_project_add_link(project, link))
            warn(listing, link->name->project, "refused a second link to %s: it has another sha256",
                 link->name->text);
        url_bytes += strlen(pw_link_address(link));
        if (url_bytes > MOST_URL_BYTES) {
            g_ptr_array_set_size(&project->links->untyped, 0);
            g_ptr_array_set_size(&project->variants->untyped, 0);
            return pw_fail(error, PW_ERROR_INVALID,
                           "the page's links add up to more than the limit of 128 MiB");
        }
    }
    bool has_only_bare =
        project->subpages && !project->subpages->len && !listing->has_distributions;
    PW_FOREACH(const char, name, has_only_bare ? listing->bare_subpages : NULL)
        g_ptr_array_add(project->subpages, g_strdup(name));
    project->has_secrets = listing->has_secrets;
    hand_over_status(listing, project);
    hand_over_warnings(listing, project);
    return true;
}

bool pw_listing_check_version(PwListing *listing, const char *version, GError **error)
{
    char *rest = NULL;
    guint64 major = version ? g_ascii_strtoull(version, &rest, 10) : 0;
    if (major == 0 ||
        (major == 1 && (*rest != '.' || g_ascii_strtoull(rest + 1, NULL, 10) <= NEWEST_API_MINOR)))
        return true;
    g_autofree char *shown = quote(version);
    if (major == 1) {
        pw_problems_add(listing->warnings, PW_PROBLEM_NEWER_API, NULL, NULL,
                        "upstream %s has version %s of the index API, and pinwheel knows 1.%d\n"
                        "what is new in it is ignored; look for a newer pinwheel",
                        listing->project->upstream, shown, NEWEST_API_MINOR);
        return true;
    }
    return pw_fail(error, PW_ERROR_INVALID,
                   "the page has version %s of the index API, and pinwheel reads 1.x: "
                   "look for a newer pinwheel",
                   shown);
}
