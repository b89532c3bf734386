#include "mirror/incoming.h"

#include "base/fs.h"
#include "base/groups.h"
#include "base/text.h"
#include "gate/waiting.h"
#include "mirror/addition.h"
#include "mirror/incoming_folder.h"

#define MOST_NAMED 3
#define STILL_COPYING "it is still being copied"
#define TRIED_AGAIN "it met an error that may pass, so the next sync tries again"

/* One index's folder in this run. */
typedef struct {
    const PwIndexConfig *config;
    PwDroppedFiles *files;
    PwOffers *offers;     /* those that do not wait */
    GHashTable *by_offer; /* to its PwDroppedFile */
    GHashTable *waiting;  /* a reason to the PwDroppedFile that wait for it */
    GHashTable *waiters;  /* all of those, as a set */
    PwCommit *commit;     /* or NULL */
} Intake;

static void free_intake(void *data)
{
    g_autofree Intake *intake = data;
    g_clear_pointer(&intake->files, pw_dropped_files_unref);
    pw_offers_unref(intake->offers);
    g_hash_table_unref(intake->by_offer);
    g_hash_table_unref(intake->waiting);
    g_hash_table_unref(intake->waiters);
}

static Intake *new_intake(const PwIndexConfig *config)
{
    Intake intake = {config, .offers = pw_offers_new(), .by_offer = g_hash_table_new(NULL, NULL),
                     .waiting = pw_groups_new(), .waiters = g_hash_table_new(NULL, NULL)};
    return g_memdup2(&intake, sizeof intake);
}

static void let_wait(Intake *intake, const PwDroppedFile *file, const char *reason)
{
    pw_groups_add(intake->waiting, reason, file);
    g_hash_table_add(intake->waiters, (void *)file);
}

/* A folder that cannot be used is an error of its index, and the others go on. */
static void report_failure(PwMirror *mirror, const Intake *intake, GError **failure)
{
    pw_problems_add(mirror->problems, PW_PROBLEM_INCOMING_FAILED, intake->config->name, NULL, "%s",
                    (*failure)->message);
    g_clear_error(failure);
}

static void add_offer(Intake *intake, PwOffer *offer, PwDroppedFile *file)
{
    pw_offers_append(intake->offers, offer);
    g_hash_table_insert(intake->by_offer, offer, file);
}

static bool stage_wheels(PwAdder *adder, Intake *intake, GError **error)
{
    PW_FOREACH(PwDroppedFile, file, intake->files) {
        if (g_hash_table_contains(intake->waiters, file))
            continue;
        PwOffer *offer = pw_adder_stage(adder, file->path, error);
        if (!offer)
            return false;
        if (pw_dropped_file_has_changed(file)) {
            let_wait(intake, file, STILL_COPYING);
            pw_offer_free(offer);
            continue;
        }
        add_offer(intake, offer, file);
    }
    return true;
}

static bool is_accepted(const PwProposal *proposal, const PwOffer *offer)
{
    if (!offer->is_planned)
        return false;
    PwEntry *entry = pw_index_find(proposal->next, offer->wheel->name);
    return entry && g_strcmp0(entry->file->sha256, offer->wheel->file->sha256) == 0;
}

/* Takes out the wheels that were refused only because others have yet to arrive. False if none. */
static bool withdraw_early_wheels(Intake *intake)
{
    const PwCommit *commit = intake->commit;
    unsigned count = intake->offers->len;
    for (unsigned i = 0; i < intake->offers->len;) {
        const PwOffer *offer = intake->offers->pdata[i];
        g_autofree char *reason =
            offer->is_planned && !is_accepted(commit->proposal, offer)
                ? pw_waiting_reason(commit->proposal, commit->evidence, offer->wheel)
                : NULL;
        if (reason) {
            let_wait(intake, g_hash_table_lookup(intake->by_offer, offer), reason);
            g_ptr_array_remove_index(&intake->offers->untyped, i);
        } else {
            i++;
        }
    }
    return intake->offers->len < count;
}

/* A wheel that waits is no error, so the others are proposed again without it. */
static bool propose(PwAdder *adder, Intake *intake, GError **error)
{
    PwMirror *mirror = adder->mirror;
    PwIndexRecord *record = pw_mirror_record(mirror, intake->config->name);
    while (intake->offers->len) {
        intake->commit = pw_adder_propose(adder, record, intake->offers, error);
        if (!intake->commit)
            return false;
        if (!withdraw_early_wheels(intake))
            return true;
        g_ptr_array_remove(mirror->commits, g_steal_pointer(&intake->commit));
    }
    return true;
}

/* A trial on metadata alone, so that a wheel is not copied by each sync that it waits through. */
static bool find_waiting_wheels(PwAdder *adder, Intake *intake, GError **error)
{
    PW_FOREACH(PwDroppedFile, file, intake->files) {
        if (pw_dropped_file_is_unfinished(file)) {
            let_wait(intake, file, STILL_COPYING);
            continue;
        }
        /* A dry run would warn that it cannot judge the wheels of the trial. */
        PwOffer *offer = pw_mirror_writes(adder->mirror) ? pw_offer_peek(file->path) : NULL;
        if (offer)
            add_offer(intake, offer, file);
    }
    if (!propose(adder, intake, error))
        return false;
    g_ptr_array_remove(adder->mirror->commits, g_steal_pointer(&intake->commit));
    g_ptr_array_set_size(&intake->offers->untyped, 0);
    return true;
}

static bool take_wheels(PwAdder *adder, Intake *intake, GError **error)
{
    return find_waiting_wheels(adder, intake, error) && stage_wheels(adder, intake, error) &&
           propose(adder, intake, error) &&
           (!intake->commit || pw_adder_admit(adder, intake->commit, intake->offers, error));
}

/* Whether the index's folder is free. If it is not, the rest of the sync reports that. */
static bool has_place(PwMirror *mirror, const PwIndexConfig *config)
{
    if (pw_commit_has_place(mirror, pw_mirror_record(mirror, config->name)))
        return true;
    g_ptr_array_remove_index(&mirror->problems->untyped, mirror->problems->len - 1);
    return false;
}

static bool start_intake(PwAdder *adder, Intake *intake, const char *obstacle, GError **error)
{
    PwMirror *mirror = adder->mirror;
    const PwIndexConfig *config = intake->config;
    g_autoptr(GError) failure = NULL;
    if (!pw_mirror_writes(mirror) || pw_fs_make_dirs(config->incoming, &failure))
        intake->files = pw_incoming_list(config->incoming, NULL, &failure);
    if (failure) {
        report_failure(mirror, intake, &failure);
        return true;
    }
    if (!obstacle)
        return !has_place(mirror, config) || take_wheels(adder, intake, error);
    g_autofree char *reason = g_strdup_printf("%s is %s", config->name, obstacle);
    PW_FOREACH(const PwDroppedFile, file, intake->files)
        let_wait(intake, file, reason);
    return true;
}

/* The text for its file of reasons; NULL if the fault is not the wheel's. */
static char *explain_refusal(const PwProposal *proposal, const PwOffer *offer)
{
    if (offer->wheel)
        return pw_waiting_explain_refusal(proposal, offer->wheel);
    return pw_error_is(offer->failure, PW_ERROR_INVALID)
               ? g_strdup_printf("[%s] %s\n", pw_problem_code_name(PW_PROBLEM_BAD_WHEEL),
                                 offer->failure->message)
               : NULL;
}

static void clear_folder(PwMirror *mirror, Intake *intake)
{
    PW_FOREACH(const PwOffer, offer, intake->commit ? intake->offers : NULL) {
        const PwProposal *proposal = intake->commit->proposal;
        const PwDroppedFile *file = g_hash_table_lookup(intake->by_offer, offer);
        bool is_done = is_accepted(proposal, offer);
        g_autofree char *refusal = is_done ? NULL : explain_refusal(proposal, offer);
        g_autofree char *reason = refusal ? pw_text_printable(refusal) : NULL;
        g_autoptr(GError) failure = NULL;
        if (!is_done && !reason)
            let_wait(intake, file, TRIED_AGAIN);
        else if (pw_mirror_writes(mirror) &&
                 !(is_done ? pw_dropped_file_remove(file, &failure)
                           : pw_dropped_file_set_aside(file, reason, &failure)))
            report_failure(mirror, intake, &failure);
    }
}

static void report_waiting(PwMirror *mirror, const Intake *intake)
{
    g_autoptr(GPtrArray) reasons = pw_text_sorted_keys(intake->waiting);
    PW_FOREACH(const char, reason, reasons) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        PW_FOREACH(const PwDroppedFile, file,
                   (const GPtrArray *)g_hash_table_lookup(intake->waiting, reason))
            g_ptr_array_add(names, (char *)file->name);
        g_autofree char *list = pw_text_list(names, MOST_NAMED);
        pw_problems_add(mirror->problems, PW_PROBLEM_WAITING, intake->config->name, NULL,
                        "%u wheel%s for %s: %s\n%s", names->len,
                        names->len == 1 ? " waits" : "s wait", intake->config->name, reason, list);
    }
}

static void report_leftovers(PwMirror *mirror, const Intake *intake)
{
    const char *folder = intake->config->incoming;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) failure = NULL;
    G_GNUC_UNUSED g_autoptr(PwDroppedFiles) wheels =
        intake->files ? pw_incoming_list(folder, names, &failure) : NULL;
    g_autofree char *list = pw_text_list(names, MOST_NAMED);
    if (failure)
        report_failure(mirror, intake, &failure);
    else if (names->len)
        pw_problems_add(mirror->problems, PW_PROBLEM_NOT_TAKEN, intake->config->name, NULL,
                        "%s holds what no sync will take: %s\n"
                        "only files named *.whl at its top are taken, and each refused wheel has "
                        "its reason beside it\nmove or delete them",
                        folder, list);
}

/* The rest of the sync judges the index and its pins again, and would say these twice. */
static void drop_problems_to_come(PwProblems *problems, unsigned first)
{
    for (unsigned i = problems->len; i-- > first;)
        if (problems->pdata[i]->is_from_gate || problems->pdata[i]->code == PW_PROBLEM_CONFLICT)
            g_ptr_array_remove_index(&problems->untyped, i);
}

bool pw_incoming_take(PwMirror *mirror, const GArray *indexes, GPtrArray *commits, GError **error)
{
    if (!indexes->len)
        return true;
    g_autoptr(PwAdder) adder = pw_adder_new(mirror, error);
    if (!adder)
        return false;
    g_autoptr(GPtrArray) intakes = g_ptr_array_new_with_free_func(free_intake);
    PW_FOREACH_VALUE(const PwIncomingIndex, index, indexes) {
        Intake *intake = new_intake(index->config);
        g_ptr_array_add(intakes, intake);
        if (!start_intake(adder, intake, index->obstacle, error))
            return false;
    }
    unsigned first_problem = mirror->problems->len;
    if (mirror->commits->len && !pw_commit_all(mirror, error))
        return false;
    drop_problems_to_come(mirror->problems, first_problem);
    PW_FOREACH(Intake, intake, intakes) {
        clear_folder(mirror, intake);
        report_waiting(mirror, intake);
        report_leftovers(mirror, intake);
    }
    while (mirror->commits->len)
        g_ptr_array_add(commits, g_ptr_array_steal_index(mirror->commits, 0));
    return true;
}

/* Afterwards `later` describes both changes. Frees `earlier`. */
static void merge_into(PwCommit *later, PwCommit *earlier)
{
    PwIndex *between = later->before;
    later->before = earlier->before;
    earlier->before = between;
    g_ptr_array_extend_and_steal(later->proposal->missed, pw_proposal_missed(earlier->proposal));
    g_autoptr(GPtrArray) renames = pw_proposal_renames(earlier->proposal);
    PW_FOREACH(const PwRename, rename, renames)
        pw_renames_add(later->proposal->renames, rename->requested, rename->resolved,
                       rename->version, rename->reason);
    pw_commit_free(earlier);
}

void pw_incoming_merge_commits(PwMirror *mirror, GPtrArray *commits)
{
    PW_FOREACH(PwCommit, earlier, commits) {
        PwCommit *later = NULL;
        PW_FOREACH(PwCommit, commit, mirror->commits)
            later = commit->record == earlier->record && commit->before ? commit : later;
        if (later)
            merge_into(later, earlier);
        else
            g_ptr_array_add(mirror->commits, earlier);
    }
    g_ptr_array_set_size(commits, 0);
}
