#include "resolve/shelf.h"

#include "base/text.h"
#include "model/alias.h"

static void free_offer(void *data)
{
    g_ptr_array_unref(((PwOffer *)data)->candidates);
    g_free(data);
}

static void free_alias(void *data)
{
    g_clear_pointer(&((PwCandidate *)data)->file, pw_file_unref);
    g_free(data);
}

PwShelf *pw_shelf_new(const PwScope *scope)
{
    PwShelf *shelf = g_new0(PwShelf, 1);
    shelf->scope = scope;
    shelf->offers = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_offer);
    shelf->published_offers = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_offer);
    shelf->aliases = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_alias);
    shelf->texts = g_string_chunk_new(4096);
    shelf->warnings = g_hash_table_new(g_str_hash, g_str_equal);
    return shelf;
}

void pw_shelf_free(PwShelf *shelf)
{
    g_hash_table_unref(shelf->offers);
    g_hash_table_unref(shelf->published_offers);
    g_hash_table_unref(shelf->aliases);
    g_hash_table_unref(shelf->warnings);
    g_string_chunk_free(shelf->texts);
    g_free(shelf);
}

const char *pw_shelf_text(PwShelf *shelf, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    return g_string_chunk_insert_const(shelf->texts, text);
}

void pw_shelf_warn(PwShelf *shelf, const char *text)
{
    g_hash_table_add(shelf->warnings, g_string_chunk_insert_const(shelf->texts, text));
}

static PwReadiness fail(PwShelf *shelf, const char *reason)
{
    shelf->failure = pw_shelf_text(shelf, "%s", reason);
    shelf->upstream_is_down = false;
    return PW_FAILED;
}

static PwReadiness fail_with(PwShelf *shelf, const GError *error)
{
    fail(shelf, error->message);
    shelf->upstream_is_down = pw_error_is(error, PW_ERROR_UNREACHABLE);
    return PW_FAILED;
}

static void add_candidate(const PwShelf *shelf, PwOffer *offer, PwFile *published, PwFile *listed)
{
    PwFile *file = published ? published : listed;
    PwCandidate *candidate = g_new(PwCandidate, 1);
    *candidate = (PwCandidate){
        .file = file,
        .listed = listed,
        .project = offer->project,
        .version = file->name->version,
        .yanked = (listed ? listed : file)->yanked_upstream ||
                  (published ? file->yanked_here : pw_scope_yank_reason(shelf->scope, file)),
    };
    g_ptr_array_add(offer->candidates, candidate);
}

/* With an upstream, an alias is made anew by the rules of renames, and a project that upstream
 * lacks altogether is an error, though its files stay published. */
static bool outlives_listing(const PwFile *file, const PwProject *upstream)
{
    return !upstream || file->origin == PW_ORIGIN_LOCAL ||
           (file->origin == PW_ORIGIN_UPSTREAM && !upstream->error);
}

static PwOffer *make_offer(PwShelf *shelf, const char *project, const PwProject *upstream)
{
    PwOffer *offer = g_new(PwOffer, 1);
    *offer = (PwOffer){g_string_chunk_insert(shelf->texts, project), upstream,
                       g_ptr_array_new_with_free_func(g_free)};
    PwFileMerge merge = {.lefts = pw_index_project(shelf->scope->published, project),
                         .rights = upstream ? upstream->files : NULL};
    while (pw_file_merge_next(&merge))
        if (merge.right || (merge.left && outlives_listing(merge.left, upstream)))
            add_candidate(shelf, offer, merge.left, merge.right);
    return offer;
}

static const PwOffer *find_offer(PwShelf *shelf, GHashTable *offers, const char *project,
                                 const PwProject *upstream)
{
    PwOffer *offer = g_hash_table_lookup(offers, project);
    if (offer)
        return offer;
    offer = make_offer(shelf, project, upstream);
    g_hash_table_insert(offers, (char *)offer->project, offer);
    for (unsigned i = 0; upstream && i < upstream->warnings->len; i++)
        pw_shelf_warn(shelf, upstream->warnings->pdata[i]);
    return offer;
}

const PwOffer *pw_shelf_published(PwShelf *shelf, const char *project)
{
    return find_offer(shelf, shelf->published_offers, project, NULL);
}

PwReadiness pw_shelf_offer(PwShelf *shelf, const char *project, const PwOffer **offer)
{
    PwCatalogue *catalogue = shelf->scope->catalogue;
    const PwProject *upstream = catalogue ? pw_catalogue_project(catalogue, project) : NULL;
    if (catalogue && !upstream)
        return PW_PENDING;
    if (upstream && upstream->error && !pw_error_is(upstream->error, PW_ERROR_NOT_FOUND))
        return fail_with(shelf, upstream->error);
    *offer = find_offer(shelf, shelf->offers, project, upstream);
    return PW_READY;
}

unsigned pw_offer_position(const PwOffer *offer, const PwVersion *version)
{
    unsigned start = 0;
    for (unsigned end = offer->candidates->len; start < end;) {
        unsigned middle = start + (end - start) / 2;
        const PwCandidate *candidate = offer->candidates->pdata[middle];
        if (pw_version_compare(candidate->version, version) < 0)
            start = middle + 1;
        else
            end = middle;
    }
    return start;
}

PwCandidate *pw_shelf_alias(PwShelf *shelf, const char *project, const PwOffer *real,
                            const PwCandidate *release, const char *reason)
{
    /* "12.9.2" and "12.9.2.0" are one release, whose first spelling names the alias. */
    const PwCandidate *first = real->candidates->pdata[pw_offer_position(real, release->version)];
    const char *key = pw_shelf_text(shelf, "%s %s", project, pw_version_text(first->version));
    PwCandidate *alias = g_hash_table_lookup(shelf->aliases, key);
    if (alias)
        return alias;
    alias = g_new(PwCandidate, 1);
    *alias = (PwCandidate){.project = pw_shelf_text(shelf, "%s", project),
                           .version = first->version,
                           .yanked = release->yanked,
                           .real = real,
                           .rename_reason = reason};
    g_hash_table_insert(shelf->aliases, (char *)key, alias);
    return alias;
}

PwReadiness pw_listed_is_published(const PwFile *listed, const PwFile *published)
{
    if (listed->sha256)
        return g_str_equal(listed->sha256, published->sha256) ? PW_READY : PW_FAILED;
    bool same_size = listed->size < 0 || listed->size == published->size;
    return same_size && g_strcmp0(listed->stamp, published->stamp) == 0 ? PW_READY : PW_PENDING;
}

char *pw_listed_describe_change(const PwFile *listed, const PwFile *published)
{
    return g_strdup_printf("%s has new bytes upstream, but a published filename never changes\n"
                           "published sha256: %s\nupstream's sha256: %s\n"
                           "ask its authors why; block it, or pin another version",
                           listed->name->text, published->sha256, listed->sha256);
}

static PwReadiness prepare_published(PwShelf *shelf, const PwFile *file, PwFile *listed)
{
    PwReadiness same = pw_listed_is_published(listed, file);
    if (same == PW_FAILED) {
        g_autofree char *change = pw_listed_describe_change(listed, file);
        return fail(shelf, change);
    }
    if (same == PW_PENDING && listed->error)
        return fail_with(shelf, listed->error);
    if (same == PW_PENDING)
        pw_catalogue_want_hash(shelf->scope->catalogue, listed);
    return same;
}

static PwReadiness prepare_file(PwShelf *shelf, const PwCandidate *candidate)
{
    if (candidate->listed && candidate->listed != candidate->file)
        return prepare_published(shelf, candidate->file, candidate->listed);
    if (candidate->file->error)
        return fail_with(shelf, candidate->file->error);
    if (candidate->file->metadata)
        return PW_READY;
    pw_catalogue_want_metadata(shelf->scope->catalogue, candidate->file);
    return PW_PENDING;
}

/* Gathers the extras of the real release's wheels. The alias takes the earliest upload time, so
 * that a cut-off date admits both or neither. */
static PwReadiness read_real_release(PwShelf *shelf, const PwCandidate *alias, GHashTable *extras,
                                     const char **upload_time)
{
    PwReadiness readiness = PW_READY;
    const GPtrArray *all = alias->real->candidates;
    for (unsigned i = pw_offer_position(alias->real, alias->version); i < all->len; i++) {
        const PwCandidate *real = all->pdata[i];
        const PwFile *file = real->file;
        if (pw_version_compare(real->version, alias->version) != 0)
            break;
        if (!pw_file_is_wheel(file) || pw_error_is(file->error, PW_ERROR_INVALID) ||
            !pw_targets_for_tags(shelf->scope->config->targets, file->name->tags))
            continue;
        PwReadiness one = file->metadata ? PW_READY : prepare_file(shelf, real);
        readiness = MAX(readiness, one);
        for (char **extra = file->metadata ? file->metadata->extras : NULL; extra && *extra;
             extra++)
            g_hash_table_add(extras, *extra);
        if (file->upload_time && (!*upload_time || strcmp(file->upload_time, *upload_time) < 0))
            *upload_time = file->upload_time;
    }
    return readiness;
}

static PwReadiness make_alias(PwShelf *shelf, PwCandidate *alias)
{
    g_autoptr(GHashTable) set = g_hash_table_new(g_str_hash, g_str_equal);
    const char *upload_time = NULL;
    PwReadiness readiness = read_real_release(shelf, alias, set, &upload_time);
    if (readiness != PW_READY)
        return readiness;
    g_autoptr(GPtrArray) extras = pw_text_sorted_keys(set);
    g_ptr_array_add(extras, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(PwFile) made = pw_alias_new(alias->project, alias->real->project, alias->version,
                                          (const char *const *)extras->pdata, &error);
    if (!made)
        return fail_with(shelf, error);
    made->upload_time = g_strdup(upload_time);

    const PwFile *published = pw_index_find(shelf->scope->published, made->name);
    if (published && !g_str_equal(published->sha256, made->sha256) &&
        g_strcmp0(pw_file_alias_of(published), alias->real->project) != 0)
        return fail(shelf, pw_shelf_text(shelf,
                                         "%s cannot become an alias of %s: it is published with "
                                         "another sha256, and a published filename never changes",
                                         made->name->text, alias->real->project));
    alias->file = pw_file_ref(published ? published : made);
    return PW_READY;
}

PwReadiness pw_shelf_prepare(PwShelf *shelf, PwCandidate *candidate)
{
    PwReadiness readiness =
        candidate->file ? prepare_file(shelf, candidate) : make_alias(shelf, candidate);
    GHashTable *refusals = shelf->scope->refusals;
    const char *refusal = refusals && candidate->file
                              ? g_hash_table_lookup(refusals, candidate->file->name->text)
                              : NULL;
    return refusal ? fail(shelf, refusal) : readiness;
}
