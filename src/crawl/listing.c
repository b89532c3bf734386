#include "crawl/listing.h"

#include "base/clock.h"
#include "base/text.h"
#include "crawl/link.h"
#include "crawl/upstream_page.h"

/* A long <base> is repeated in every link, so the page's size alone does not bound them. */
#define MOST_URL_BYTES (128 * 1024 * 1024)
#define LONGEST_QUOTE 200

struct PwListing {
    const char *project;
    GUri *page, *base;
    GPtrArray *files; /* their URLs are as written until the finish */
    GPtrArray *warnings;
    unsigned warning_count;
    bool has_distributions, quarantined;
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
    if (rank == G_N_ELEMENTS(algorithms))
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
    g_autofree char *copy = g_strdup(text);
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

PwListing *pw_listing_new(const char *project, const char *page_url, GError **error)
{
    GUri *page = pw_link_parse(NULL, page_url);
    if (!page) {
        pw_fail(error, PW_ERROR_INVALID, "the page's own address is not a URL");
        return NULL;
    }
    PwListing *listing = g_new0(PwListing, 1);
    listing->project = project;
    listing->page = page;
    listing->files = pw_file_array_new();
    listing->warnings = g_ptr_array_new_with_free_func(g_free);
    return listing;
}

void pw_listing_free(PwListing *listing)
{
    g_uri_unref(listing->page);
    g_clear_pointer(&listing->base, g_uri_unref);
    g_ptr_array_unref(listing->files);
    g_ptr_array_unref(listing->warnings);
    g_free(listing->status_reason);
    g_free(listing);
}

void pw_listing_warn(PwListing *listing, const char *format, ...)
{
    if (++listing->warning_count > PW_PAGE_MAX_WARNINGS)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(listing->warnings, g_strdup_vprintf(format, arguments));
    va_end(arguments);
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

static void refuse_path(PwListing *listing, const char *filename)
{
    /* It may be a whole URL, with a password before its host. */
    const char *at = strrchr(filename, '@');
    g_autofree char *shown = quote(at ? at + 1 : filename);
    pw_listing_warn(listing, "refused the filename \"%s\": it is a path", shown);
}

static void describe_file(PwFile *file, const PwLink *link)
{
    const PwHashes *hashes = &link->hashes;
    gint64 uploaded = link->upload_time ? pw_clock_parse(link->upload_time) : -1;
    file->url = g_strndup(link->href, strcspn(link->href, "#"));
    file->size = link->size;
    file->sha256 = sha256_of(hashes);
    if (!file->sha256)
        file->stamp = hashes->algorithm ? g_strconcat(hashes->algorithm, "=", hashes->hex, NULL)
                                        : g_strdup("");
    if (link->requires_python && *link->requires_python)
        file->requires_python = g_strdup(link->requires_python);
    file->upload_time = uploaded >= 0 ? pw_clock_format(uploaded) : NULL;
    file->yanked_upstream = g_strdup(link->yanked);
    file->offers_metadata = link->offers_metadata && !link->metadata_hashes.malformed;
    file->metadata_sha256 = file->offers_metadata ? sha256_of(&link->metadata_hashes) : NULL;
}

static PwFile *judge_link(PwListing *listing, const PwLink *link)
{
    if (strpbrk(link->filename, "/\\")) {
        refuse_path(listing, link->filename);
        return NULL;
    }
    g_autoptr(PwFile) file = pw_file_new(link->filename, NULL);
    if (!file || !g_str_equal(file->name->project, listing->project))
        return NULL;
    if (link->hashes.malformed) {
        pw_listing_warn(listing, "refused the link to %s: its %s is malformed", link->filename,
                        link->hashes.malformed);
        return NULL;
    }
    if (link->metadata_hashes.malformed)
        pw_listing_warn(listing, "refused the metadata offered for %s: its %s is malformed",
                        link->filename, link->metadata_hashes.malformed);
    describe_file(file, link);
    return g_steal_pointer(&file);
}

bool pw_listing_add(PwListing *listing, const PwLink *link, GError **error)
{
    bool wanted = is_wheel_or_sdist(link->filename);
    listing->has_distributions |= wanted || is_legacy_distribution(link->filename);
    PwFile *file = wanted ? judge_link(listing, link) : NULL;
    if (file)
        g_ptr_array_add(listing->files, file);
    return listing->files->len <= PW_PAGE_MAX_FILES ||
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
    GUri *base = pw_link_parse(listing->page, href);
    listing->base = base ? base : g_uri_ref(listing->page);
}

void pw_listing_set_status(PwListing *listing, const char *status, const char *reason)
{
    if (status)
        listing->quarantined = g_ascii_strcasecmp(status, "quarantined") == 0;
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
    if (pw_link_is_local(target))
        return pw_link_is_local(listing->page) ? NULL
                                               : "a remote page cannot name a local file (file://)";
    return pw_link_is_remote(target) ? NULL : "it is not an http or https URL";
}

static bool resolve_link(PwListing *listing, PwFile *file)
{
    g_autoptr(GUri) target =
        pw_link_parse(listing->base ? listing->base : listing->page, file->url);
    const char *objection = objection_to(listing, target);
    if (objection) {
        pw_listing_warn(listing, "refused the link to %s: %s", file->name->text, objection);
        return false;
    }
    g_free(file->url);
    file->url = pw_link_text(target);
    return true;
}

/* Of the links to one filename the first counts, unless only a later one has a SHA-256. */
static void keep_one(PwListing *listing, GPtrArray *kept, PwFile *file)
{
    PwFile *last = kept->len ? kept->pdata[kept->len - 1] : NULL;
    if (last && g_str_equal(last->name->text, file->name->text)) {
        if (last->sha256 && file->sha256 && !g_str_equal(last->sha256, file->sha256))
            pw_listing_warn(listing, "refused a second link to %s: it has another sha256",
                            file->name->text);
        if (last->sha256 || !file->sha256)
            return;
        g_ptr_array_remove_index(kept, kept->len - 1);
    }
    g_ptr_array_add(kept, pw_file_ref(file));
}

static void hand_over_warnings(const PwListing *listing, PwProject *project)
{
    const char *reason = listing->status_reason;
    if (listing->quarantined)
        g_ptr_array_add(project->warnings,
                        g_strdup_printf("upstream has quarantined %s%s%s; if it is harmful, add it "
                                        "to the `block` list",
                                        project->name, reason ? ": " : "", reason ? reason : ""));
    for (unsigned i = 0; i < listing->warnings->len; i++)
        g_ptr_array_add(project->warnings, g_strdup(listing->warnings->pdata[i]));
    if (listing->warning_count > PW_PAGE_MAX_WARNINGS)
        g_ptr_array_add(project->warnings,
                        g_strdup_printf("the page of %s has %u more such faults", project->name,
                                        listing->warning_count - PW_PAGE_MAX_WARNINGS));
}

bool pw_listing_finish(PwListing *listing, PwProject *project, GError **error)
{
    size_t url_bytes = 0;
    pw_file_array_sort(listing->files); /* stable, so the page's order decides among equals */
    for (unsigned i = 0; i < listing->files->len; i++) {
        PwFile *file = listing->files->pdata[i];
        if (resolve_link(listing, file))
            keep_one(listing, project->files, file);
        url_bytes += strlen(file->url);
        if (url_bytes > MOST_URL_BYTES) {
            g_ptr_array_set_size(project->files, 0);
            return pw_fail(error, PW_ERROR_INVALID,
                           "the page's links add up to more than the limit of 128 MiB");
        }
    }
    hand_over_warnings(listing, project);
    return true;
}

bool pw_listing_check_version(const char *version, GError **error)
{
    if (!version || g_ascii_strtoull(version, NULL, 10) <= 1)
        return true;
    g_autofree char *shown = quote(version);
    return pw_fail(error, PW_ERROR_INVALID,
                   "the page has version %s of the index API, and pinwheel reads 1.x: "
                   "look for a newer pinwheel",
                   shown);
}
