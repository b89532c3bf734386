#include "ops/planning.h"

#include "base/stop.h"
#include "site/pages.h"

PwPlanning *pw_planning_new(const PwSupply *supply, const PwIndexConfig *config,
                            const PwIndex *index, GPtrArray *lists)
{
    PwPlanning *planning = g_new(PwPlanning, 1);
    *planning = (PwPlanning){
        .scope = pw_supply_scope(supply, config, index),
        .lists = g_ptr_array_ref(lists),
        .old_yanks = pw_db_load_old_yanks(supply->mirror->db, index->name),
        .vetted = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)pw_file_unref, NULL)};
    planning->scope.old_yanks = planning->old_yanks;
    planning->scope.refusals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return planning;
}

void pw_planning_free(PwPlanning *planning)
{
    g_hash_table_unref(planning->scope.refusals);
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

static char *refuse_file(const PwMirror *mirror, const PwIndex *index, const PwFile *file)
{
    const PwPin *blocker = pw_scope_blocker(&(PwScope){.blocked = mirror->blocked}, file);
    if (blocker)
        return g_strdup_printf("%s is blocked by %s", file->name->text, blocker->place);
    const PwFile *published = pw_index_find(index, file->name);
    g_autofree char *other = published && g_strcmp0(published->sha256, file->sha256) != 0
                                 ? g_strdup(published->sha256)
                                 : pw_db_other_bytes(mirror->db, index->name, file);
    if (other)
        return g_strdup_printf(
            "%s has been published in %s with other bytes, and a published "
            "filename never changes\npublished sha256: %s\nthis file's sha256: %s",
            file->name->text, index->name, other, file->sha256);
    return NULL;
}

char *pw_planning_refusal(const PwMirror *mirror, const PwIndex *index, const PwFile *file)
{
    return refuse_file(mirror, index, file) ?: refuse_place(mirror, index, file->name->project);
}

/* Drops the plan if the index cannot take one of its new files. */
static void vet(const PwMirror *mirror, PwPlanning *planning)
{
    const PwIndex *index = planning->scope.published;
    g_autoptr(GPtrArray) files = pw_index_files_not_in(planning->plan->files, index);
    const char *has_place = ""; /* a project whose page was just looked at */
    for (unsigned i = 0; i < files->len; i++) {
        const PwFile *file = files->pdata[i];
        if (g_hash_table_contains(planning->vetted, file))
            continue;
        if (file->sha256)
            g_hash_table_add(planning->vetted, pw_file_ref(file));
        char *refusal = g_str_equal(file->name->project, has_place)
                            ? refuse_file(mirror, index, file)
                            : pw_planning_refusal(mirror, index, file);
        has_place = refusal ? "" : file->name->project;
        if (refusal) {
            g_hash_table_insert(planning->scope.refusals, g_strdup(file->name->text), refusal);
            g_clear_pointer(&planning->plan, pw_plan_free);
        }
    }
}

static bool all_are_planned(const PwMirror *mirror, const GPtrArray *plannings)
{
    bool planned = true;
    for (unsigned i = 0; i < plannings->len; i++) {
        PwPlanning *planning = plannings->pdata[i];
        if (!planning->plan)
            planning->plan = pw_plan_make(&planning->scope, planning->lists);
        if (planning->plan)
            vet(mirror, planning);
        planned = planned && planning->plan;
    }
    return planned;
}

static bool settle(PwSupply *supply, const GPtrArray *plannings, GError **error)
{
    while (!all_are_planned(supply->mirror, plannings) || supply->catalogue->misses)
        if (!pw_supply_meet_wants(supply, error))
            return false;
    return true;
}

/* False if there was nothing to fetch. */
static bool fetch_new_files(PwSupply *supply, const GPtrArray *plannings, GHashTable *fetched)
{
    g_autoptr(GPtrArray) files = pw_file_array_new();
    for (unsigned i = 0; i < plannings->len; i++) {
        const PwPlanning *planning = plannings->pdata[i];
        g_assert(planning->plan);
        g_autoptr(GPtrArray) fresh =
            pw_index_files_not_in(planning->plan->files, planning->scope.published);
        for (unsigned j = 0; j < fresh->len; j++) {
            PwFile *file = fresh->pdata[j];
            if (file->origin == PW_ORIGIN_UPSTREAM && g_hash_table_add(fetched, file))
                g_ptr_array_add(files, pw_file_ref(file));
        }
    }
    if (pw_supply_fetch(supply, files))
        for (unsigned i = 0; i < plannings->len; i++)
            g_clear_pointer(&((PwPlanning *)plannings->pdata[i])->plan, pw_plan_free);
    return files->len > 0;
}

bool pw_planning_run(PwSupply *supply, const GPtrArray *plannings, GError **error)
{
    g_autoptr(GHashTable) fetched = g_hash_table_new(NULL, NULL);
    do {
        if (!pw_stop_check(error) || !settle(supply, plannings, error))
            return false;
    } while (supply->mirror->run && fetch_new_files(supply, plannings, fetched));
    return true;
}

bool pw_planning_run_one(PwSupply *supply, PwPlanning *planning, GError **error)
{
    g_autoptr(GPtrArray) plannings = g_ptr_array_new();
    g_ptr_array_add(plannings, planning);
    return pw_planning_run(supply, plannings, error);
}
