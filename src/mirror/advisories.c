#include "mirror/advisories.h"

#include "base/clock.h"
#include "base/digest.h"
#include "base/fs.h"
#include "base/text.h"
#include "db/reasons.h"
#include "gate/check.h"
#include "input/osv_dump.h"
#include "net/url.h"

#include <sys/stat.h>
#include <time.h>
#include <utime.h>

#define OLDEST_DAYS 7

struct PwAdvisorySource {
    PwMirror *mirror;
    const char *location;
    bool is_remote;
    char *shown, *digest; /* of the location */
    char *path;           /* of our copy */
    PwAdvisoryCopy *copy; /* or NULL */
    PwAdvisories *advisories;
    gint64 confirmed; /* when the dump's server last gave or confirmed our copy */
    GError *error;    /* why the dump cannot be read */
};

static bool is_old(gint64 modified)
{
    return modified && pw_clock_seconds() - modified > OLDEST_DAYS * PW_SECONDS_A_DAY;
}

/* NULL unless our copy is of the dump that the config names. */
static const PwDumpFacts *own_facts(const PwAdvisorySource *source)
{
    const PwDumpFacts *facts = source->copy ? pw_advisory_copy_facts(source->copy) : NULL;
    return facts && g_strcmp0(facts->source, source->digest) == 0 ? facts : NULL;
}

static char *identify(const PwAdvisory *advisory)
{
    return g_strjoin("\n", advisory->id, advisory->project, advisory->versions, advisory->ranges,
                     NULL);
}

/* Neither a malformed record nor an old dump is evidence that an advisory has ended. */
static void keep_earlier_records(PwAdvisoryCopy *earlier, PwOsvDump *dump, bool keeps_malware)
{
    if (!earlier || (!keeps_malware && !dump->first_skipped))
        return;
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    PW_FOREACH(const PwAdvisory, advisory, dump->advisories)
        g_hash_table_add(known, identify(advisory));
    g_autoptr(PwAdvisoryArray) all = pw_advisory_array_borrowing();
    pw_advisory_copy_load(earlier, NULL, all);
    PW_FOREACH(PwAdvisory, advisory, all)
        if ((g_hash_table_contains(dump->skipped, advisory->file) ||
             (keeps_malware && pw_advisory_is_malware(advisory->id))) &&
            g_hash_table_add(known, identify(advisory)))
            pw_advisory_array_append(dump->advisories, advisory);
        else
            pw_advisory_free(advisory);
}

static void replace_copy(PwAdvisorySource *source, PwOsvDump *dump, PwDumpFacts facts)
{
    facts.source = source->digest;
    facts.records = dump->records;
    facts.skipped = g_hash_table_size(dump->skipped);
    facts.first_skipped = dump->first_skipped;
    keep_earlier_records(source->copy, dump, is_old(facts.modified));
    g_clear_pointer(&source->copy, pw_advisory_copy_free);
    source->copy = pw_advisory_copy_new(&facts, dump->advisories);
    /* A user who only reads may not be able to write there, and then reads the dump each time. */
    g_autoptr(GError) error = NULL;
    if (source->copy && !pw_advisory_copy_save(source->copy, source->path, &error) &&
        pw_mirror_writes(source->mirror))
        pw_problems_add_error(source->mirror->problems, error);
}

static void refresh_from_disk(PwAdvisorySource *source)
{
    PwDumpFacts facts = {0};
    g_autofree char *validator =
        pw_osv_dump_validator(source->location, &facts.modified, &source->error);
    const PwDumpFacts *ours = own_facts(source);
    if (!validator || (ours && g_strcmp0(ours->validator, validator) == 0))
        return;
    facts.validator = validator;
    g_autoptr(PwOsvDump) dump = pw_osv_dump_read(source->location, &source->error);
    if (dump)
        replace_copy(source, dump, facts);
}

static gint64 parse_http_date(const char *text)
{
    struct tm parts = {0};
    return text && strptime(text, "%a, %d %b %Y %H:%M:%S", &parts) ? timegm(&parts) : 0;
}

static void take_zip(PwAdvisorySource *source, const PwReply *reply)
{
    g_autofree char *sha256 =
        pw_sha256(g_bytes_get_data(reply->body, NULL), g_bytes_get_size(reply->body));
    const PwDumpFacts *ours = own_facts(source);
    if (ours && g_strcmp0(ours->validator, sha256) == 0 &&
        g_strcmp0(ours->etag, reply->etag) == 0 &&
        g_strcmp0(ours->last_modified, reply->last_modified) == 0)
        return;
    g_autoptr(PwOsvDump) dump = pw_osv_dump_read_zip(reply->body, &source->error);
    if (dump)
        replace_copy(source, dump,
                     (PwDumpFacts){.validator = sha256,
                                   .etag = (char *)reply->etag,
                                   .last_modified = (char *)reply->last_modified,
                                   .modified = parse_http_date(reply->last_modified)});
}

static void on_reply(const PwReply *reply, void *data)
{
    PwAdvisorySource *source = data;
    if (reply->error)
        source->error = g_error_copy(reply->error);
    else if (!reply->not_modified)
        take_zip(source, reply);
    if (source->error)
        return;
    source->confirmed = pw_clock_seconds();
    utime(source->path, NULL);
}

static void refresh_from_server(PwAdvisorySource *source)
{
    const PwDumpFacts *ours = own_facts(source);
    PwRequest request = {.url = source->location,
                         .etag = ours ? ours->etag : NULL,
                         .last_modified = ours && !ours->etag ? ours->last_modified : NULL,
                         .limit = (size_t)PW_OSV_MAX_ZIP_SIZE,
                         .freshness = PW_FRESHNESS_REVALIDATED};
    pw_net_get(source->mirror->net, &request, on_reply, source);
    pw_net_run(source->mirror->net);
}

static gint64 time_of_dump(const PwAdvisorySource *source)
{
    return pw_advisory_copy_facts(source->copy)->modified ?: source->confirmed;
}

static bool denies_flaws(const PwConfig *config)
{
    PW_FOREACH(const PwIndexConfig, index, config->indexes)
        if (pw_policy_may_deny(&index->policy, PW_PROBLEM_VULNERABLE))
            return true;
    return false;
}

static void report_unreadable(const PwAdvisorySource *source)
{
    PwMirror *mirror = source->mirror;
    g_autofree char *time = source->copy ? pw_clock_format(time_of_dump(source)) : NULL;
    PwProblem *problem = pw_problems_add(
        mirror->problems, PW_PROBLEM_UNREADABLE_ADVISORIES, NULL, NULL,
        "cannot read the advisories at %s: %s\n%s%.10s; fetch the dump again", source->shown,
        source->error->message,
        time ? "pinwheel goes by its copy from " : "no release can be checked", time ?: "");
    if (!source->copy && denies_flaws(mirror->config))
        problem->severity = PW_SEVERITY_ERROR;
}

static void report_flawed_copy(const PwAdvisorySource *source)
{
    PwProblems *problems = source->mirror->problems;
    const PwDumpFacts *facts = pw_advisory_copy_facts(source->copy);
    g_autofree char *time = pw_clock_format(time_of_dump(source));
    if (is_old(time_of_dump(source)))
        pw_problems_add(problems, PW_PROBLEM_OLD_ADVISORIES, NULL, NULL,
                        "the advisories at %s are from %.10s, more than a week ago\n"
                        "flaws that were found since then are not known; fetch a newer dump",
                        source->shown, time);
    if (facts->skipped)
        pw_problems_add(problems, PW_PROBLEM_BAD_ADVISORY, NULL, NULL,
                        "%u malformed record%s skipped in the advisories at %s\n%s%s",
                        facts->skipped, facts->skipped == 1 ? " is" : "s are", source->shown,
                        facts->skipped == 1 ? "" : "the first is ", facts->first_skipped ?: "");
}

/* Damage deep in our copy shows only now. A worker may be asking, so the network is left alone. */
static void load(const char *project, PwAdvisoryArray *found, void *data)
{
    PwAdvisorySource *source = data;
    if (!source->copy || pw_advisory_copy_load(source->copy, project, found))
        return;
    g_clear_pointer(&source->copy, pw_advisory_copy_free);
    g_clear_error(&source->error);
    pw_fs_remove_tree(source->path, NULL);
    if (!source->is_remote)
        refresh_from_disk(source);
    g_ptr_array_set_size(&found->untyped, 0);
    if (!source->copy || !pw_advisory_copy_load(source->copy, project, found))
        pw_problems_add(source->mirror->problems, PW_PROBLEM_UNREADABLE_ADVISORIES, NULL, NULL,
                        "%s was damaged, so not every release was checked\nrun this again",
                        source->path)
            ->severity = PW_SEVERITY_ERROR;
}

/* The database remembers malware that has left, in case both the dump and our copy get lost. */
static void lift_ended_bans(const PwBlockList *blocked)
{
    for (unsigned i = blocked->bans->len; i-- > 0;) {
        const PwBan *ban = blocked->bans->pdata[i];
        const PwVersion *version = pw_specifier_exact(ban->pin->requirement->specifier);
        if (ban->kind == PW_BAN_MALWARE && version &&
            !pw_advisories_malware(blocked->advisories, ban->pin->requirement->project, version))
            g_ptr_array_remove_index(&blocked->bans->untyped, i);
    }
}

static PwAdvisorySource *new_source(PwMirror *mirror)
{
    const char *location = mirror->config->advisories;
    g_autoptr(PwUrl) url = g_path_is_absolute(location) ? NULL : pw_url_parse(location);
    PwAdvisorySource *source = g_new(PwAdvisorySource, 1);
    *source = (PwAdvisorySource){mirror,
                                 location,
                                 url != NULL,
                                 g_strdup(url ? url->shown : location),
                                 pw_sha256(location, strlen(location)),
                                 .path = pw_mirror_state_path(mirror->config, "advisories.db")};
    source->copy = pw_advisory_copy_open(source->path);
    struct stat info;
    source->confirmed = stat(source->path, &info) == 0 ? info.st_mtime : 0;
    return source;
}

/* When the server of a dump is asked. */
typedef enum {
    ASKS_NEVER,
    ASKS_WITHOUT_COPY,
    ASKS_ALWAYS,
} Asking;

static void open_source(PwMirror *mirror, Asking asking)
{
    if (!mirror->config->advisories)
        lift_ended_bans(mirror->blocked);
    if (!mirror->config->advisories || mirror->advisory_source)
        return;
    PwAdvisorySource *source = mirror->advisory_source = new_source(mirror);
    if (!source->is_remote)
        refresh_from_disk(source);
    else if (asking == ASKS_ALWAYS || (asking == ASKS_WITHOUT_COPY && !own_facts(source)))
        refresh_from_server(source);
    if (source->error && !pw_error_is(source->error, PW_ERROR_STOPPED))
        report_unreadable(source);
    if (!source->copy)
        return;
    report_flawed_copy(source);
    mirror->blocked->advisories = source->advisories = pw_advisories_new(load, source);
    if (!source->error && !is_old(time_of_dump(source)))
        lift_ended_bans(mirror->blocked);
}

void pw_advisory_source_open(PwMirror *mirror, bool refetch)
{
    open_source(mirror, refetch && !mirror->opening.offline ? ASKS_ALWAYS : ASKS_WITHOUT_COPY);
}

void pw_advisory_source_free(PwAdvisorySource *source)
{
    g_clear_pointer(&source->advisories, pw_advisories_free);
    g_clear_pointer(&source->copy, pw_advisory_copy_free);
    g_clear_error(&source->error);
    g_free(source->shown);
    g_free(source->digest);
    g_free(source->path);
    g_free(source);
}

const PwDumpFacts *pw_advisory_source_facts(const PwMirror *mirror, gint64 *modified)
{
    const PwAdvisorySource *source = mirror->advisory_source;
    if (!source || !source->copy)
        return NULL;
    *modified = time_of_dump(source);
    return pw_advisory_copy_facts(source->copy);
}

static void judge_again(PwMirror *mirror, PwIndexStatus *index)
{
    const char *name = index->index->name;
    g_autoptr(PwEvidence) evidence = pw_evidence_new(pw_mirror_index_config(mirror, name));
    evidence->blocked = mirror->blocked;
    pw_db_load_reasons(mirror->db, name, evidence->reasons);
    g_autoptr(PwProblems) found = pw_problems_new();
    pw_check_vulnerable(&(PwCheck){.evidence = evidence, .next = index->index, .problems = found});
    pw_policy_apply(&evidence->config->policy, found);
    pw_problems_remove(index->problems, PW_PROBLEM_VULNERABLE);
    PW_FOREACH(const PwProblem, problem, found)
        if (problem->severity != PW_SEVERITY_ALLOWED)
            pw_problems_add_copy(index->problems, problem, name);
}

void pw_advisory_source_update_status(PwMirror *mirror, PwStatus *status)
{
    const char *location = mirror->config->advisories;
    bool is_local = location && g_path_is_absolute(location);
    /* `status` asks no server, so what the last sync heard from that one stands. */
    if (!location)
        return;
    open_source(mirror, ASKS_NEVER);
    if (is_local)
        pw_problems_remove(status->problems, PW_PROBLEM_UNREADABLE_ADVISORIES);
    pw_problems_remove(status->problems, PW_PROBLEM_OLD_ADVISORIES);
    pw_problems_remove(status->problems, PW_PROBLEM_BAD_ADVISORY);
    PW_FOREACH(PwIndexStatus, index, mirror->blocked->advisories ? status->indexes : NULL)
        judge_again(mirror, index);
}
