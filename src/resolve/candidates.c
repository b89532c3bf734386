#include "resolve/candidates.h"

#include "base/text.h"
#include "model/alias.h"

static void free_project(void *data)
{
    g_ptr_array_unref(((PwProjectCandidates *)data)->candidates);
    g_free(data);
}

static void free_alias(void *data)
{
    PwCandidate *alias = data;
    if (alias->entry)
        pw_entry_unref(alias->entry);
    g_free(data);
}

PwCandidates *pw_candidates_new(const PwResolveContext *context)
{
    PwCandidates *known = g_new0(PwCandidates, 1);
    known->context = context;
    known->by_project = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_project);
    known->published_by_project =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_project);
    known->aliases = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_alias);
    known->texts = g_string_chunk_new(4096);
    known->warnings = pw_problems_new();
    known->warned = g_hash_table_new(g_str_hash, g_str_equal);
    return known;
}

void pw_candidates_free(PwCandidates *known)
{
    g_hash_table_unref(known->by_project);
    g_hash_table_unref(known->published_by_project);
    g_hash_table_unref(known->aliases);
    g_hash_table_unref(known->warned);
    pw_problems_unref(known->warnings);
    g_string_chunk_free(known->texts);
    g_free(known);
}

const char *pw_candidates_text(PwCandidates *known, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    return g_string_chunk_insert_const(known->texts, text);
}

PwProblem *pw_candidates_warn(PwCandidates *known, PwProblemCode code, const char *subject,
                              const char *text)
{
    if (!g_hash_table_add(known->warned, g_string_chunk_insert_const(known->texts, text)))
        return NULL;
    return pw_problems_add(known->warnings, code, known->context->config->name, subject, "%s",
                           text);
}

const GError *pw_candidate_error(const PwCandidate *candidate)
{
    return candidate->link && !candidate->entry ? candidate->link->error : NULL;
}

PwOrigin pw_candidate_origin(const PwCandidate *candidate)
{
    if (candidate->real)
        return PW_ORIGIN_ALIAS;
    return candidate->entry ? candidate->entry->origin : PW_ORIGIN_UPSTREAM;
}

const PwPin *pw_candidate_blocker(const PwCandidate *candidate, const PwBlockList *blocked)
{
    if (candidate->entry && !candidate->real)
        return pw_block_list_match_entry(blocked, candidate->entry);
    return candidate->real
               ? pw_block_list_match_alias(blocked, candidate->project, candidate->version)
               : pw_block_list_match(blocked, candidate->file);
}

static PwReadiness fail(PwCandidates *known, PwProblemCode code, const char *reason)
{
    known->failure = pw_candidates_text(known, "%s", reason);
    known->failure_code = code;
    return PW_FAILED;
}

static PwReadiness fail_with(PwCandidates *known, const GError *error)
{
    bool is_down = pw_error_is(error, PW_ERROR_UNREACHABLE);
    return fail(known, is_down ? PW_PROBLEM_UNREACHABLE : PW_PROBLEM_FETCH_FAILED, error->message);
}

static bool is_vouched_for(const PwLink *link)
{
    return link->source && pw_upstream_names_project(link->source, link->name->project);
}

static bool is_unsuitable(const PwResolveContext *context, PwFile *file)
{
    PwAccelerator wanted = pw_index_accelerator(context->config);
    return wanted.kind && pw_context_has_upstream(context) &&
           !pw_accelerator_suits(pw_accelerator_of_file(file->name, file->url), wanted);
}

static void add_candidate(const PwCandidates *known, PwProjectCandidates *available, PwEntry *entry,
                          PwLink *link)
{
    g_assert(entry || link);
    PwCandidate *candidate = g_new(PwCandidate, 1);
    /* An added wheel that took the place of upstream's is not upstream's with other bytes. */
    if (entry && entry->origin == PW_ORIGIN_LOCAL && known->context->config->replace)
        link = NULL;
    *candidate = (PwCandidate){.entry = entry,
                               .link = link,
                               .project = available->project,
                               .position = available->candidates->len};
    if (!entry)
        candidate->linked_file = pw_link_file(link);
    candidate->file = entry ? entry->file : &candidate->linked_file;
    candidate->version = (entry ? entry->name : link->name)->version;
    candidate->yanked =
        (entry && (!link || link->is_loose) ? entry->yanked_upstream : link->yanked) ||
        (available->has_own_yanks &&
         (entry ? entry->yanked_here : pw_context_yank_reason(known->context, link->name)));
    candidate->yanked &= known->context->mode != PW_RESOLVE_IGNORING_YANKS;
    candidate->is_unsuitable = is_unsuitable(known->context, candidate->file);
    candidate->is_namesake = available->namesake && !entry && !is_vouched_for(link);
    available->has_unsuitable |= candidate->is_unsuitable;
    g_ptr_array_add(available->candidates, candidate);
}

/* With an upstream, an alias is made anew by the rules of renames, and a project that upstream
 * lacks altogether is an error, though its files stay published. */
static bool outlives_listing(PwEntry *entry, const PwProject *upstream)
{
    return !upstream || entry->origin == PW_ORIGIN_LOCAL ||
           (entry->origin == PW_ORIGIN_UPSTREAM && !upstream->error);
}

/* Whether the mirror holds only added wheels of it, those of a running `add` included, and the
 * index does not allow `shadowed` for it. */
static bool is_private(const PwResolveContext *context, const char *project)
{
    unsigned origins = pw_catalogue_origins(context->catalogue, project);
    PW_FOREACH(PwEntry, entry, pw_index_project(context->published, project))
        origins |= 1U << entry->origin;
    return (origins & 1U << PW_ORIGIN_LOCAL) && !(origins & 1U << PW_ORIGIN_UPSTREAM) &&
           pw_policy_severity(&context->config->policy, PW_PROBLEM_SHADOWED, project,
                              PW_SEVERITY_ERROR) != PW_SEVERITY_ALLOWED;
}

/* A namesake of an added release is dropped, since it would be taken along with that. */
static PwLinkArray *screen_links(const PwResolveContext *context, PwProjectCandidates *available)
{
    const PwLinkArray *links = available->upstream->links;
    if (!is_private(context, available->project))
        return pw_link_array_ref(links);
    PwLinkArray *kept = pw_link_array_borrowing();
    PW_FOREACH(PwLink, link, links) {
        available->namesake = is_vouched_for(link) ? available->namesake : link;
        if (is_vouched_for(link) || !pw_index_find_release(context->published, link->name))
            pw_link_array_append(kept, link);
    }
    return kept;
}

static bool has_own_yanks(const PwIndex *index, const char *project)
{
    PW_FOREACH(PwEntry, entry, index ? pw_index_project(index, project) : NULL)
        if (entry->yanked_here)
            return true;
    return false;
}

static PwProjectCandidates *merge_candidates(PwCandidates *known, const char *project,
                                             const PwProject *upstream)
{
    PwProjectCandidates *available = g_new(PwProjectCandidates, 1);
    *available = (PwProjectCandidates){g_string_chunk_insert(known->texts, project), upstream,
                                       .candidates = g_ptr_array_new_with_free_func(g_free)};
    available->has_own_yanks = has_own_yanks(known->context->published, project) ||
                               has_own_yanks(known->context->old_yanks, project);
    g_autoptr(PwLinkArray) links = upstream ? screen_links(known->context, available) : NULL;
    unsigned next = 0, count = links ? links->len : 0;
    PW_FOREACH(PwEntry, entry, pw_index_project(known->context->published, project)) {
        while (next < count && pw_filename_compare(links->pdata[next]->name, entry->name) < 0)
            add_candidate(known, available, NULL, links->pdata[next++]);
        if (next < count && pw_filename_compare(links->pdata[next]->name, entry->name) == 0)
            add_candidate(known, available, entry, links->pdata[next++]);
        else if (outlives_listing(entry, upstream))
            add_candidate(known, available, entry, NULL);
    }
    while (next < count)
        add_candidate(known, available, NULL, links->pdata[next++]);
    return available;
}

static const PwProjectCandidates *add_project(PwCandidates *known, GHashTable *by_project,
                                              const char *project, const PwProject *upstream)
{
    PwProjectCandidates *available = merge_candidates(known, project, upstream);
    g_hash_table_insert(by_project, (char *)available->project, available);
    PW_FOREACH(const PwProblem, warning, upstream ? upstream->warnings : NULL)
        pw_candidates_warn(known, warning->code, warning->subject, warning->message);
    return available;
}

const PwProjectCandidates *pw_candidates_published(PwCandidates *known, const char *project)
{
    return g_hash_table_lookup(known->published_by_project, project)
               ?: add_project(known, known->published_by_project, project, NULL);
}

PwReadiness pw_candidates_of(PwCandidates *known, const char *project,
                             const PwProjectCandidates **available)
{
    const PwProjectCandidates *found = g_hash_table_lookup(known->by_project, project);
    if (found) {
        *available = found;
        return PW_READY;
    }
    bool asks = pw_context_has_upstream(known->context);
    const PwProject *upstream = asks ? pw_context_project(known->context, project) : NULL;
    if (asks && !upstream)
        return PW_PENDING;
    if (upstream && upstream->error && !pw_error_is(upstream->error, PW_ERROR_NOT_FOUND))
        return fail_with(known, upstream->error);
    *available = add_project(known, known->by_project, project, upstream);
    return PW_READY;
}

PwReadiness pw_candidates_fail_shadowed(PwCandidates *known, const PwLink *namesake)
{
    const char *project = known->shadowed = namesake->name->project;
    return fail(
        known, PW_PROBLEM_SHADOWED,
        pw_candidates_text(known,
                           "this mirror holds only added wheels of %s, and an upstream has a "
                           "namesake\nnot taken: %s\nif the name is yours, put it in `own`; if "
                           "that is the same project, set `allow = shadowed:%s`",
                           project, namesake->url, project));
}

unsigned pw_candidates_position(const PwProjectCandidates *available, const PwVersion *version)
{
    unsigned start = 0;
    for (unsigned end = available->candidates->len; start < end;) {
        unsigned middle = start + (end - start) / 2;
        const PwCandidate *candidate = available->candidates->pdata[middle];
        if (pw_version_compare(candidate->version, version) < 0)
            start = middle + 1;
        else
            end = middle;
    }
    return start;
}

PwCandidate *pw_candidates_alias(PwCandidates *known, const char *project,
                                 const PwProjectCandidates *real, const PwCandidate *release,
                                 const char *reason)
{
    /* "12.9.2" and "12.9.2.0" are one release, whose first spelling names the alias. */
    const PwCandidate *first =
        real->candidates->pdata[pw_candidates_position(real, release->version)];
    const char *key = pw_candidates_text(known, "%s %s", project, pw_version_text(first->version));
    PwCandidate *alias = g_hash_table_lookup(known->aliases, key);
    if (alias)
        return alias;
    alias = g_new(PwCandidate, 1);
    *alias = (PwCandidate){.project = pw_candidates_text(known, "%s", project),
                           .version = first->version,
                           .yanked = release->yanked,
                           .real = real,
                           .rename_reason = reason};
    g_hash_table_insert(known->aliases, (char *)key, alias);
    return alias;
}

/* A file that was stored without the page's facts can still be compared with them. */
static bool agrees_with_page(const PwLink *link, PwFile *published)
{
    return g_strcmp0(published->validator, "") == 0 && g_str_has_prefix(link->validator, "page=") &&
           (!link->metadata_sha256 ||
            g_strcmp0(link->metadata_sha256, published->metadata_sha256) == 0) &&
           (!link->upload_time || g_strcmp0(link->upload_time, published->upload_time) == 0);
}

PwReadiness pw_link_matches_published(const PwLink *link, PwFile *published)
{
    if (link->sha256)
        return g_str_equal(link->sha256, published->sha256) ? PW_READY : PW_FAILED;
    bool same_size = link->size < 0 || link->size == published->size;
    bool same_validator = g_strcmp0(link->validator, published->validator) == 0;
    return same_size && (same_validator || agrees_with_page(link, published)) ? PW_READY
                                                                              : PW_PENDING;
}

char *pw_link_describe_change(const PwLink *link, PwFile *published)
{
    return g_strdup_printf("%s has new bytes upstream, but a published filename never changes\n"
                           "published sha256: %s\nupstream's sha256: %s\n"
                           "ask its authors why; block it, or pin another version",
                           link->name->text, published->sha256, link->sha256);
}

static PwReadiness prepare_published(PwCandidates *known, PwFile *file, PwLink *link)
{
    PwReadiness same = pw_link_matches_published(link, file);
    if (same == PW_FAILED) {
        g_autofree char *change = pw_link_describe_change(link, file);
        return fail(known, PW_PROBLEM_CHANGED_FILE, change);
    }
    if (same == PW_PENDING && link->error)
        return fail_with(known, link->error);
    if (same == PW_PENDING)
        pw_catalogue_want_hash(known->context->catalogue, link);
    return same;
}

static PwReadiness prepare_file(PwCandidates *known, const PwCandidate *candidate)
{
    PwLink *link = candidate->link;
    if (candidate->entry)
        return link ? prepare_published(known, candidate->file, link) : PW_READY;
    if (candidate->is_namesake)
        return pw_candidates_fail_shadowed(known, link);
    if (link->error)
        return fail_with(known, link->error);
    if (link->metadata)
        return PW_READY;
    pw_catalogue_want_metadata(known->context->catalogue, link);
    return PW_PENDING;
}

/* Gathers the extras of the real release's wheels. The alias takes the earliest upload time, so
 * that a cut-off date admits both or neither. */
static PwReadiness read_real_release(PwCandidates *known, const PwCandidate *alias,
                                     GHashTable *extras, const char **upload_time)
{
    PwReadiness readiness = PW_READY;
    const GPtrArray *all = alias->real->candidates;
    for (unsigned i = pw_candidates_position(alias->real, alias->version); i < all->len; i++) {
        const PwCandidate *real = all->pdata[i];
        PwFile *file = real->file;
        if (pw_version_compare(real->version, alias->version) != 0)
            break;
        if (!pw_filename_is_wheel(file->name) ||
            pw_error_is(pw_candidate_error(real), PW_ERROR_INVALID) ||
            !pw_target_set_any(
                pw_targets_for_tags(known->context->config->targets, file->name->tags)))
            continue;
        PwReadiness one = file->metadata ? PW_READY : prepare_file(known, real);
        readiness = MAX(readiness, one);
        for (char **extra = file->metadata ? file->metadata->extras : NULL; extra && *extra;
             extra++)
            g_hash_table_add(extras, *extra);
        if (file->upload_time && (!*upload_time || strcmp(file->upload_time, *upload_time) < 0))
            *upload_time = file->upload_time;
    }
    return readiness;
}

static PwReadiness make_alias(PwCandidates *known, PwCandidate *alias)
{
    g_autoptr(GHashTable) set = g_hash_table_new(g_str_hash, g_str_equal);
    const char *upload_time = NULL;
    PwReadiness readiness = read_real_release(known, alias, set, &upload_time);
    if (readiness != PW_READY)
        return readiness;
    g_autoptr(GPtrArray) extras = pw_text_sorted_keys(set);
    g_ptr_array_add(extras, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(PwEntry) made = pw_alias_new(alias->project, alias->real->project, alias->version,
                                           (const char *const *)extras->pdata, upload_time, &error);
    if (!made)
        return fail_with(known, error);

    PwEntry *published = pw_index_find(known->context->published, made->name);
    if (published && !g_str_equal(published->file->sha256, made->file->sha256) &&
        g_strcmp0(pw_entry_alias_of(published), alias->real->project) != 0)
        return fail(known, PW_PROBLEM_CHANGED_FILE,
                    pw_candidates_text(known,
                                       "%s cannot become an alias of %s: it is published with "
                                       "another sha256, and a published filename never changes",
                                       made->name->text, alias->real->project));
    alias->entry = pw_entry_ref(published ? published : made);
    alias->file = alias->entry->file;
    return PW_READY;
}

PwReadiness pw_candidates_prepare(PwCandidates *known, PwCandidate *candidate)
{
    return candidate->file ? prepare_file(known, candidate) : make_alias(known, candidate);
}

GPtrArray *pw_candidates_release_at(const GPtrArray *ranked, unsigned position)
{
    const PwVersion *version = ((PwCandidate *)g_ptr_array_index(ranked, position))->version;
    GPtrArray *release = g_ptr_array_new();
    for (int step = 1; step >= -1; step -= 2)
        for (unsigned i = position - (step < 0); i < ranked->len; i += (unsigned)step) {
            PwCandidate *candidate = g_ptr_array_index(ranked, i);
            if (pw_version_compare(candidate->version, version) != 0)
                break;
            g_ptr_array_add(release, candidate);
        }
    return release;
}

PwReadiness pw_candidates_prepare_release(PwCandidates *known, const GPtrArray *release)
{
    PwReadiness readiness = PW_READY;
    PW_FOREACH(PwCandidate, candidate, release) {
        PwReadiness one = pw_candidates_prepare(known, candidate);
        if (one == PW_FAILED)
            return one;
        readiness = MAX(readiness, one);
    }
    return readiness;
}
