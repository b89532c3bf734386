#include "mirror/planning.h"

#include "base/stop.h"
#include "site/pages.h"

PwPlanning *pw_planning_new(const PwFetcher *fetcher, const PwIndexConfig *config,
                            const PwIndex *index, GPtrArray *lists)
{
    PwPlanning *planning = g_new(PwPlanning, 1);
    *planning =
        (PwPlanning){.context = pw_fetcher_context(fetcher, config, index),
                     .lists = g_ptr_array_ref(lists),
                     .old_yanks = pw_db_load_old_yanks(fetcher->mirror->db, index->name),
                     .vetted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    planning->context.old_yanks = planning->old_yanks;
    planning->context.refusals =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)pw_problem_free);
    return planning;
}

void pw_planning_free(PwPlanning *planning)
{
    g_hash_table_unref(planning->context.refusals);
    g_hash_table_unref(planning->vetted);
    g_ptr_array_unref(planning->lists);
    g_clear_pointer(&planning->plan, pw_plan_free);
    pw_index_free(planning->old_yanks);
    g_free(planning);
}

static char *refuse_place(const PwMirror *mirror, const PwIndex *index, const char *project)
{
    if (pw_index_project(index, project))
        return NULL;
    g_autofree char *path = g_strconcat(index->name, "/", project, NULL);
    if (pw_config_index(mirror->config, path))
        return g_strdup_printf("the page of %s would be where the index %s is; rename that index",
                               project, path);
    g_autoptr(GError) error = NULL;
    pw_pages_check_place(mirror->config->root, index->name, project, &error);
    return error ? g_strdup(error->message) : NULL;
}

static char *refuse_file(const PwMirror *mirror, const PwIndex *index, PwEntry *entry)
{
    const PwPin *blocker = pw_block_list_match_entry(mirror->blocked, entry);
    if (blocker)
        return g_strdup_printf("%s is blocked by %s", entry->name->text, blocker->place);
    PwEntry *published = pw_index_find(index, entry->name);
    g_autofree char *other =
        published && g_strcmp0(published->file->sha256, entry->file->sha256) != 0
            ? g_strdup(published->file->sha256)
            : pw_db_other_bytes(mirror->db, index->name, entry);
    if (other)
        return g_strdup_printf(
            "%s has been published in %s with other bytes, and a published "
            "filename never changes\npublished sha256: %s\nthis file's sha256: %s",
            entry->name->text, index->name, other, entry->file->sha256);
    return NULL;
}

PwProblem *pw_planning_refusal(const PwMirror *mirror, const PwIndex *index, PwEntry *entry)
{
    PwProblemCode code = pw_block_list_match_entry(mirror->blocked, entry)
                             ? PW_PROBLEM_BLOCKED
                             : PW_PROBLEM_CHANGED_FILE;
    char *message = refuse_file(mirror, index, entry);
    if (!message) {
        code = PW_PROBLEM_PATH_TAKEN;
        message = refuse_place(mirror, index, entry->name->project);
    }
    PwProblem problem = {code, PW_SEVERITY_ERROR, .message = message};
    return message ? g_memdup2(&problem, sizeof problem) : NULL;
}

/* Drops the plan if the index cannot take one of its new files. */
static void vet(const PwMirror *mirror, PwPlanning *planning)
{
    const PwIndex *index = planning->context.published;
    g_autoptr(PwEntryArray) files = pw_index_entries_not_in(planning->plan->files, index);
    PW_FOREACH(PwEntry, entry, files) {
        if (g_hash_table_contains(planning->vetted, entry->name->text))
            continue;
        if (entry->file->sha256)
            g_hash_table_add(planning->vetted, g_strdup(entry->name->text));
        PwProblem *refusal = pw_planning_refusal(mirror, index, entry);
        if (refusal) {
            g_hash_table_insert(planning->context.refusals, g_strdup(entry->name->text), refusal);
            g_clear_pointer(&planning->plan, pw_plan_free);
        }
    }
}

static bool all_are_planned(const PwMirror *mirror, const GPtrArray *plannings)
{
    bool planned = true;
    PW_FOREACH(PwPlanning, planning, plannings) {
        if (!planning->plan)
            planning->plan = pw_plan_make(&planning->context, planning->lists);
        if (planning->plan)
            vet(mirror, planning);
        planned = planned && planning->plan;
    }
    return planned;
}

static bool settle(PwFetcher *fetcher, const GPtrArray *plannings, GError **error)
{
    while (!all_are_planned(fetcher->mirror, plannings) || fetcher->catalogue->misses)
        if (!pw_fetcher_fetch_wanted(fetcher, error))
            return false;
    return true;
}

/* False if there was nothing to fetch. */
static bool fetch_new_files(PwFetcher *fetcher, const GPtrArray *plannings, GHashTable *fetched)
{
    g_autoptr(PwLinkArray) links = pw_link_array_borrowing();
    PW_FOREACH(const PwPlanning, planning, plannings)
        PW_FOREACH(PwLink, link, planning->plan->links)
            if (g_hash_table_add(fetched, link))
                pw_link_array_append(links, link);
    bool must_replan = pw_fetcher_download(fetcher, links);
    PW_FOREACH(PwPlanning, planning, plannings)
        if (must_replan)
            g_clear_pointer(&planning->plan, pw_plan_free);
        else if (links->len)
            pw_plan_refresh(planning->plan);
    return links->len > 0;
}

bool pw_planning_run(PwFetcher *fetcher, const GPtrArray *plannings, GError **error)
{
    g_autoptr(GHashTable) fetched = g_hash_table_new(NULL, NULL);
    do {
        if (!pw_stop_check(error) || !settle(fetcher, plannings, error))
            return false;
    } while (pw_mirror_writes(fetcher->mirror) && fetch_new_files(fetcher, plannings, fetched));
    return true;
}

bool pw_planning_run_one(PwFetcher *fetcher, PwPlanning *planning, GError **error)
{
    g_autoptr(GPtrArray) plannings = g_ptr_array_new();
    g_ptr_array_add(plannings, planning);
    return pw_planning_run(fetcher, plannings, error);
}
