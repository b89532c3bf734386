#include "ops/check.h"

#include "base/dotted.h"
#include "base/text.h"
#include "gate/gpu_support.h"
#include "gate/set_judge.h"
#include "mirror/lookup.h"
#include "resolve/closure.h"

#define MOST_WHEELS_NAMED 5

typedef struct {
    PwMachineReport *report;
    GHashTable *rows;  /* by project */
    GHashTable *seen;  /* PwEntry */
    GPtrArray *unread; /* filenames */
} ReportBuilder;

static void clear_cell(void *data)
{
    g_clear_pointer(&((PwGpuCell *)data)->weaker_libraries, g_hash_table_unref);
}

static void free_row(void *data)
{
    g_autofree PwGpuRow *row = data;
    g_array_unref(row->cells);
}

static void clear_skipped(void *data)
{
    PwSkippedLibrary *skipped = data;
    g_free(skipped->path);
    g_free(skipped->reason);
}

static PwMachineReport *new_report(const GPtrArray *gpus)
{
    PwMachineReport *report = g_new(PwMachineReport, 1);
    *report = (PwMachineReport){.gpus = gpus ? g_ptr_array_ref((GPtrArray *)gpus) : pw_gpus_usual(),
                                .are_asked = gpus != NULL,
                                .rows = g_ptr_array_new_with_free_func(free_row),
                                .supports = g_array_new(false, false, sizeof(PwGpuSupport)),
                                .skipped = g_array_new(false, false, sizeof(PwSkippedLibrary)),
                                .needs.host_libraries =
                                    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_array_set_clear_func(report->skipped, clear_skipped);
    for (PwGpuSupport native = PW_SUPPORT_NATIVE; report->supports->len < report->gpus->len;)
        g_array_append_val(report->supports, native);
    return report;
}

void pw_machine_report_free(PwMachineReport *report)
{
    g_ptr_array_unref(report->gpus);
    g_ptr_array_unref(report->rows);
    g_array_unref(report->supports);
    g_array_unref(report->skipped);
    g_free(report->needs.glibc);
    g_free(report->needs.libstdcxx);
    g_hash_table_unref(report->needs.host_libraries);
    g_free(report);
}

static PwGpuRow *row_for(ReportBuilder *builder, const char *project)
{
    PwGpuRow *row = g_hash_table_lookup(builder->rows, project);
    if (row)
        return row;
    row = g_new(PwGpuRow, 1);
    *row = (PwGpuRow){project, false, g_array_new(false, true, sizeof(PwGpuCell))};
    g_array_set_size(row->cells, builder->report->gpus->len);
    g_array_set_clear_func(row->cells, clear_cell);
    g_ptr_array_add(builder->report->rows, row);
    g_hash_table_insert(builder->rows, (char *)project, row);
    return row;
}

static void weaken_cell(PwGpuCell *cell, const PwSetWheel *wheel, unsigned chip,
                        PwGpuSupport support)
{
    if (!cell->entry)
        cell->weaker_libraries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    else if (support > cell->support)
        return;
    if (!cell->entry || support < cell->support ||
        pw_filename_compare(wheel->entry->name, cell->entry->name) > 0)
        cell->entry = wheel->entry;
    if (support < cell->support)
        g_hash_table_remove_all(cell->weaker_libraries);
    cell->support = support;
    g_autoptr(GPtrArray) weaker = pw_set_wheel_weaker_libraries(wheel, chip);
    PW_FOREACH(const char, name, weaker)
        g_hash_table_add(cell->weaker_libraries, g_strdup(name));
}

static void add_gpu_code(ReportBuilder *builder, const PwSetWheel *wheel)
{
    PwMachineReport *report = builder->report;
    PwGpuRow *row = row_for(builder, wheel->entry->name->project);
    row->is_named |= wheel->named == wheel;
    for (unsigned i = 0; i < report->gpus->len; i++) {
        const PwGpu *gpu = g_ptr_array_index(report->gpus, i);
        PwGpuSupport support = pw_architectures_support(wheel->facts->architectures, gpu->chip);
        PwGpuSupport *overall = &g_array_index(report->supports, PwGpuSupport, i);
        weaken_cell(&g_array_index(row->cells, PwGpuCell, i), wheel, gpu->chip, support);
        if (wheel->named == wheel)
            *overall = MIN(*overall, support);
    }
}

static void add_unjudged(ReportBuilder *builder, const PwSetWheel *wheel)
{
    PwEntry *entry = wheel->entry;
    if (!wheel->facts && pw_filename_is_wheel(entry->name) && entry->origin != PW_ORIGIN_ALIAS)
        g_ptr_array_add(builder->unread, entry->name->text);
    PW_FOREACH(const PwLibrary, library, wheel->facts ? wheel->facts->libraries : NULL) {
        if (!library->skipped)
            continue;
        PwSkippedLibrary skipped = {entry, g_strdup(library->path), g_strdup(library->skipped)};
        g_array_append_val(builder->report->skipped, skipped);
    }
}

static void add_set(const PwWheelSet *set, void *data)
{
    ReportBuilder *builder = data;
    bool is_linux = pw_wheel_set_linux_machine(set) != NULL;
    if (is_linux)
        builder->report->driver = pw_dotted_max(builder->report->driver, pw_wheel_set_driver(set));
    PW_FOREACH(const PwSetWheel, wheel, set->wheels) {
        if (g_hash_table_add(builder->seen, (void *)wheel->entry))
            add_unjudged(builder, wheel);
        if (is_linux && pw_set_wheel_has_gpu_code(wheel))
            add_gpu_code(builder, wheel);
    }
}

static int compare_rows(const void *a, const void *b)
{
    const PwGpuRow *left = *(PwGpuRow *const *)a, *right = *(PwGpuRow *const *)b;
    return right->is_named - left->is_named ?: strcmp(left->project, right->project);
}

/* One list of the requirements. Why the index cannot meet them goes to the mirror's problems. */
static GPtrArray *read_requirements(PwMirror *mirror, const PwMachineRequest *request,
                                    GError **error)
{
    g_autoptr(GPtrArray) lists = pw_pin_lists_new();
    PwPinList *list = pw_pin_list_new("the command line");
    g_ptr_array_add(lists, list);
    for (char **text = request->requirements; *text; text++) {
        g_autoptr(PwRequirement) requirement = NULL;
        g_autoptr(PwEntryArray) matches =
            pw_lookup_files(mirror, request->index, *text, &requirement, error);
        if (!matches)
            return NULL;
        g_autofree char *place = g_strdup_printf("argument %u", list->pins->len + 1);
        g_ptr_array_add(list->pins, pw_pin_new(requirement, place));
    }
    const PwIndexConfig *config = pw_mirror_index_config(mirror, request->index->name);
    g_autoptr(PwPlan) plan =
        pw_closure_plan(config, PW_RESOLVE_AS_PIP, request->index, lists, NULL);
    PW_FOREACH(PwProblem, problem, plan->problems)
        if (problem->code == PW_PROBLEM_CONFLICT)
            problem->severity = PW_SEVERITY_ERROR;
    pw_problems_add_all(mirror->problems, plan->problems, config->name);
    return g_steal_pointer(&lists);
}

/* `allow` counts here as in a sync. Whatever it does not name fails the check. */
static void report_problems(PwMirror *mirror, const PwIndexConfig *config, PwProblems *found,
                            GPtrArray *unread)
{
    pw_text_sort(unread);
    g_autofree char *names = pw_text_list(unread, MOST_WHEELS_NAMED);
    if (unread->len > 0)
        pw_problems_add(found, PW_PROBLEM_UNINSPECTED, config->name, NULL,
                        "%u wheel%s cannot be judged before a sync has read %s\n%s%s", unread->len,
                        pw_text_plural(unread->len), unread->len == 1 ? "it" : "them", names,
                        config->inspect ? ""
                                        : "\nthat takes `inspect = yes` in the index's section");
    PW_FOREACH(const PwProblem, problem, found)
        pw_problems_add_copy(mirror->problems, problem, config->name)->severity = PW_SEVERITY_ERROR;
    pw_config_apply_policy(mirror->config, mirror->problems);
}

PwMachineReport *pw_check_machine(PwMirror *mirror, const PwMachineRequest *request, GError **error)
{
    const PwIndex *index = request->index;
    const PwIndexConfig *config = pw_mirror_index_config(mirror, index->name);
    bool is_whole = !*request->requirements;
    g_autoptr(GPtrArray) lists = is_whole ? pw_mirror_read_pins(mirror, config, NULL)
                                          : read_requirements(mirror, request, error);
    if (!lists)
        return NULL;
    g_autoptr(GPtrArray) sets = pw_install_sets_find(config, index, lists, request->glibc);
    g_autoptr(PwEntryArray) wheels = is_whole ? pw_sets_standalone_wheels(index, sets) : NULL;
    g_autoptr(GPtrArray) wheel_lists = pw_closure_lists_for(wheels);
    g_ptr_array_extend_and_steal(sets,
                                 pw_install_sets_find(config, index, wheel_lists, request->glibc));

    const GPtrArray *gpus = request->gpus ?: config->gpus;
    g_autoptr(PwMachineReport) report = new_report(gpus);
    g_autoptr(GHashTable) rows = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) unread = g_ptr_array_new();
    g_autoptr(PwProblems) found = pw_problems_new();
    PwFactsSource source = pw_inspector_source(mirror->inspector);
    ReportBuilder builder = {report, rows, seen, unread};
    PwSetJudge judge = {config,         &source,        gpus,    request->driver ?: config->driver,
                        request->glibc, &report->needs, add_set, &builder};
    pw_sets_judge(&judge, sets, found);
    report->set_count = sets->len;
    g_ptr_array_sort(report->rows, compare_rows);
    report_problems(mirror, config, found, unread);
    return pw_db_check(mirror->db, error) ? g_steal_pointer(&report) : NULL;
}
