#include "model/advisory.h"

#include "base/groups.h"
#include "base/text.h"

typedef struct {
    PwRangeEvent kind;
    PwVersion *version; /* NULL for "introduced: 0", which is before every version */
    bool starts_range;
} Event;

typedef struct {
    const PwAdvisory *advisory;
    GArray *events;
} Record;

/* The records that name each other, or the same alias. */
typedef struct {
    GPtrArray *records; /* Record, which the project owns */
    char **names;       /* their ids and aliases, sorted */
} Group;

typedef struct {
    PwAdvisoryArray *advisories;
    GPtrArray *records, *groups;
    GHashTable *flaws; /* a version's text to its PwFlaws */
} Project;

struct PwAdvisories {
    PwAdvisoryLoad *load;
    void *data;
    GHashTable *projects; /* name to Project, or to NULL if it has no advisory */
};

void pw_advisory_free(PwAdvisory *advisory)
{
    char *texts[] = {advisory->id,       advisory->project, advisory->aliases, advisory->summary,
                     advisory->versions, advisory->ranges,  advisory->file};
    for (unsigned i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_free(advisory);
}

void pw_advisory_version_key(GString *key, const PwVersion *version)
{
    const char *text = pw_version_text(version);
    size_t end = strspn(text, "0123456789.!");
    end -= text[end - 1] == '.';
    size_t kept = end;
    while (kept > 2 && text[kept - 1] == '0' && text[kept - 2] == '.')
        kept -= 2;
    g_string_append(g_string_append_len(key, text, (gssize)kept), text + end);
}

bool pw_advisory_is_malware(const char *id)
{
    return g_ascii_strncasecmp(id, "MAL-", strlen("MAL-")) == 0;
}

void pw_flaw_free(PwFlaw *flaw)
{
    g_strfreev(flaw->ids);
    g_free(flaw->fixed);
    g_free(flaw);
}

PwSeverity pw_flaw_severity(const PwFlaw *flaw, const char *project, const PwPolicy *policy)
{
    g_autofree char *ids = g_strjoinv(" ", flaw->ids);
    PwProblem problem = {PW_PROBLEM_VULNERABLE, PW_SEVERITY_WARNING, .subject = (char *)project,
                         .other_subjects = ids};
    return pw_policy_judge(policy, &problem);
}

static void clear_event(void *event)
{
    g_clear_pointer(&((Event *)event)->version, pw_version_free);
}

static Record *new_record(const PwAdvisory *advisory)
{
    Record *record = g_new(Record, 1);
    *record = (Record){advisory, g_array_new(false, false, sizeof(Event))};
    g_array_set_clear_func(record->events, clear_event);
    for (const char *at = advisory->ranges; *at; at += *at != '\0') {
        Event event = {*at, .starts_range = at == advisory->ranges || at[-1] == ';'};
        size_t length = strcspn(++at, " ;");
        g_autofree char *text = g_strndup(at, length);
        if (event.kind != PW_RANGE_INTRODUCED || !g_str_equal(text, "0"))
            event.version = pw_version_parse(text, NULL);
        g_array_append_val(record->events, event);
        at += length;
    }
    return record;
}

static void free_record(void *record)
{
    g_array_unref(((Record *)record)->events);
    g_free(record);
}

/* Advisories know no local labels: 2.1+cu121 has the flaws of 2.1. NULL is the lowest. */
static int compare_public(const PwVersion *a, const PwVersion *b)
{
    return a && b ? pw_version_compare_public(a, b) : (a != NULL) - (b != NULL);
}

/* In each range, the latest event that the version has passed decides. */
static bool is_in_ranges(const Record *record, const PwVersion *version)
{
    const Event *latest = NULL;
    PW_FOREACH_VALUE(const Event, event, record->events) {
        if (event->starts_range && latest && latest->kind == PW_RANGE_INTRODUCED)
            return true;
        latest = event->starts_range ? NULL : latest;
        int order = compare_public(version, event->version);
        bool is_passed = event->kind == PW_RANGE_LAST_AFFECTED ? order > 0 : order >= 0;
        if (is_passed && (!latest || compare_public(event->version, latest->version) >= 0))
            latest = event;
    }
    return latest && latest->kind == PW_RANGE_INTRODUCED;
}

static bool is_listed(const char *versions, const PwVersion *version)
{
    if (!versions[0] || !versions[1])
        return false;
    g_autoptr(GString) key = g_string_new(" ");
    pw_advisory_version_key(key, version);
    if (strstr(versions, g_string_append_c(key, ' ')->str))
        return true;
    const char *label = strchr(key->str, '+');
    return label &&
           strstr(versions, g_string_append_c(g_string_truncate(key, label - key->str), ' ')->str);
}

static bool affects(const Record *record, const PwVersion *version)
{
    return is_in_ranges(record, version) || is_listed(record->advisory->versions, version);
}

static char **names_of(const Record *record)
{
    const PwAdvisory *advisory = record->advisory;
    g_autofree char *names = g_strjoin(" ", advisory->id, advisory->aliases, NULL);
    return g_strsplit(g_strchomp(names), " ", -1);
}

/* Takes the records that it reaches out of `by_name`, and adds them to `placed`. */
static Group *gather_group(Record *first, GHashTable *by_name, GHashTable *placed)
{
    GPtrArray *records = g_ptr_array_new(), *all_names = g_ptr_array_new();
    g_ptr_array_add(records, first);
    PW_FOREACH(const Record, record, records) {
        g_autofree char **names = names_of(record);
        for (char **name = names; *name; name++) {
            PW_FOREACH(Record, other, (const GPtrArray *)g_hash_table_lookup(by_name, *name))
                if (g_hash_table_add(placed, other))
                    g_ptr_array_add(records, other);
            g_hash_table_remove(by_name, *name);
            g_ptr_array_add(all_names, *name);
        }
    }
    return g_memdup2(&(Group){records, pw_text_sorted_set(all_names)}, sizeof(Group));
}

static void free_group(void *data)
{
    Group *group = data;
    g_ptr_array_unref(group->records);
    g_strfreev(group->names);
    g_free(group);
}

static GPtrArray *group_records(const GPtrArray *records)
{
    g_autoptr(GHashTable) by_name = pw_groups_new();
    PW_FOREACH(const Record, record, records) {
        g_auto(GStrv) names = names_of(record);
        for (char **name = names; *name; name++)
            pw_groups_add(by_name, *name, record);
    }
    GPtrArray *groups = g_ptr_array_new_with_free_func(free_group);
    g_autoptr(GHashTable) placed = g_hash_table_new(NULL, NULL);
    PW_FOREACH(Record, record, records)
        if (g_hash_table_add(placed, record))
            g_ptr_array_add(groups, gather_group(record, by_name, placed));
    return groups;
}

/* Malware's id says the most. The Python advisory database's is the one that pip-audit shows. */
static int compare_ids(const char *a, const char *b)
{
    int order = pw_advisory_is_malware(b) - pw_advisory_is_malware(a);
    order = order ?: g_str_has_prefix(b, "PYSEC-") - g_str_has_prefix(a, "PYSEC-");
    return order ?: strcmp(a, b);
}

/* The first by id among those that affect the version, or NULL. */
static const PwAdvisory *first_affecting(const GPtrArray *records, const PwVersion *version)
{
    const PwAdvisory *first = NULL;
    PW_FOREACH(const Record, record, records)
        if ((!first || compare_ids(record->advisory->id, first->id) < 0) &&
            affects(record, version))
            first = record->advisory;
    return first;
}

static char *find_fix(const Group *group, const PwVersion *version)
{
    const PwVersion *fix = NULL;
    PW_FOREACH(const Record, record, group->records)
        PW_FOREACH_VALUE(const Event, event, record->events)
            if (event->kind == PW_RANGE_FIXED && compare_public(event->version, version) > 0 &&
                (!fix || compare_public(event->version, fix) < 0) &&
                !first_affecting(group->records, event->version))
                fix = event->version;
    return fix ? g_strdup(pw_version_text(fix)) : NULL;
}

static PwFlaw *new_flaw(const Group *group, const PwAdvisory *first, const PwVersion *version)
{
    g_autoptr(GStrvBuilder) ids = g_strv_builder_new();
    g_strv_builder_add(ids, first->id);
    for (char **name = group->names; *name; name++)
        if (!g_str_equal(*name, first->id))
            g_strv_builder_add(ids, *name);
    PwFlaw flaw = {g_strv_builder_end(ids), find_fix(group, version), first->summary};
    return g_memdup2(&flaw, sizeof flaw);
}

static void free_project(void *data)
{
    Project *project = data;
    if (!project)
        return;
    g_clear_pointer(&project->flaws, g_hash_table_unref);
    g_clear_pointer(&project->groups, g_ptr_array_unref);
    g_ptr_array_unref(project->records);
    pw_advisory_array_unref(project->advisories);
    g_free(project);
}

PwAdvisories *pw_advisories_new(PwAdvisoryLoad *load, void *data)
{
    PwAdvisories advisories = {
        load, data, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_project)};
    return g_memdup2(&advisories, sizeof advisories);
}

void pw_advisories_free(PwAdvisories *advisories)
{
    g_hash_table_unref(advisories->projects);
    g_free(advisories);
}

static Project *find_project(PwAdvisories *advisories, const char *name)
{
    Project *project = NULL;
    if (!advisories ||
        g_hash_table_lookup_extended(advisories->projects, name, NULL, (void **)&project))
        return project;
    g_autoptr(PwAdvisoryArray) found = pw_advisory_array_new();
    advisories->load(name, found, advisories->data);
    if (found->len) {
        project = g_new0(Project, 1);
        project->advisories = pw_advisory_array_ref(found);
        project->records = g_ptr_array_new_with_free_func(free_record);
        PW_FOREACH(const PwAdvisory, advisory, found)
            g_ptr_array_add(project->records, new_record(advisory));
    }
    g_hash_table_insert(advisories->projects, g_strdup(name), project);
    return project;
}

bool pw_advisories_mention(PwAdvisories *advisories, const char *name)
{
    return find_project(advisories, name) != NULL;
}

static int compare_flaws(const void *a, const void *b)
{
    return compare_ids((*(PwFlaw *const *)a)->ids[0], (*(PwFlaw *const *)b)->ids[0]);
}

static PwFlaws *make_flaws(const Project *project, const PwVersion *version)
{
    PwFlaws *flaws = pw_flaws_new();
    PW_FOREACH(const Group, group, project->groups) {
        const PwAdvisory *first = first_affecting(group->records, version);
        if (first)
            pw_flaws_append(flaws, new_flaw(group, first, version));
    }
    g_ptr_array_sort(&flaws->untyped, compare_flaws);
    return flaws;
}

const PwFlaws *pw_advisories_find(PwAdvisories *advisories, const char *name,
                                  const PwVersion *version)
{
    Project *project = find_project(advisories, name);
    if (!project || !first_affecting(project->records, version))
        return NULL;
    if (!project->groups) {
        project->groups = group_records(project->records);
        project->flaws = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                               (GDestroyNotify)g_ptr_array_unref);
    }
    PwFlaws *flaws = g_hash_table_lookup(project->flaws, pw_version_text(version));
    if (!flaws) {
        flaws = make_flaws(project, version);
        g_hash_table_insert(project->flaws, g_strdup(pw_version_text(version)), flaws);
    }
    return flaws;
}

const char *pw_advisories_first_new(PwAdvisories *advisories, const char *name,
                                    const PwVersion *from, const PwVersion *to)
{
    if (!pw_advisories_find(advisories, name, to))
        return NULL;
    PW_FOREACH(const Group, group, find_project(advisories, name)->groups) {
        const PwAdvisory *first = first_affecting(group->records, to);
        if (first && !first_affecting(group->records, from))
            return first->id;
    }
    return NULL;
}

const char *pw_advisories_malware(PwAdvisories *advisories, const char *name,
                                  const PwVersion *version)
{
    const Project *project = find_project(advisories, name);
    PW_FOREACH(const Record, record, project ? project->records : NULL)
        if (pw_advisory_is_malware(record->advisory->id) && affects(record, version))
            return record->advisory->id;
    return NULL;
}
