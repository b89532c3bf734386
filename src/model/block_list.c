#include "model/block_list.h"

static char *describe_cause(PwBanKind kind, const char *source, const char *reason)
{
    g_autofree char *cause = kind == PW_BAN_PURGE ? g_strdup("a purge")
                             : kind == PW_BAN_MALWARE
                                 ? g_strconcat("the malware advisory ", source, NULL)
                                 : g_strdup("upstream's quarantine");
    return reason ? g_strdup_printf("%s (%s)", cause, reason) : g_steal_pointer(&cause);
}

PwBan *pw_ban_new(PwBanKind kind, const char *requirement, const char *source, const char *reason)
{
    g_autoptr(PwRequirement) parsed = pw_requirement_parse(requirement, NULL);
    if (!parsed)
        return NULL;
    g_autofree char *place = describe_cause(kind, source, reason);
    PwBan ban = {kind, pw_pin_new(parsed, place), g_strdup(source), g_strdup(reason)};
    return g_memdup2(&ban, sizeof ban);
}

void pw_ban_free(PwBan *ban)
{
    pw_pin_free(ban->pin);
    g_free(ban->source);
    g_free(ban->reason);
    g_free(ban);
}

PwBan *pw_bans_find_purge(const PwBans *bans, const PwRequirement *requirement)
{
    PW_FOREACH(PwBan, ban, bans)
        if (ban->kind == PW_BAN_PURGE &&
            g_str_equal(ban->pin->requirement->text, requirement->text))
            return ban;
    return NULL;
}

PwBlockList *pw_block_list_new(const PwConfig *config, PwPinList *listed)
{
    PwBlockList blocked = {listed, pw_bans_new(), .config = config,
                           .malware = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                            (GDestroyNotify)pw_ban_free)};
    return g_memdup2(&blocked, sizeof blocked);
}

void pw_block_list_free(PwBlockList *blocked)
{
    g_clear_pointer(&blocked->listed, pw_pin_list_free);
    pw_bans_unref(blocked->bans);
    g_hash_table_unref(blocked->malware);
    g_free(blocked);
}

bool pw_block_list_is_empty(const PwBlockList *blocked)
{
    return !blocked || (!blocked->listed && !blocked->bans->len && !blocked->advisories);
}

static bool covers(const PwPin *pin, const char *project, const PwVersion *version)
{
    const char *pattern = pin->requirement->project;
    return project &&
           (strchr(pattern, '*') ? g_pattern_match_simple(pattern, project)
                                 : g_str_equal(pattern, project)) &&
           pw_specifier_contains(pin->requirement->specifier, version);
}

/* What is asked about. */
typedef struct {
    PwFile *file;
    PwOrigin origin;
    const char *alias_of; /* or NULL */
} Subject;

static bool is_named_by(const PwPin *pin, const Subject *subject)
{
    const PwFilename *name = subject->file->name;
    return (covers(pin, name->project, name->version) ||
            covers(pin, subject->alias_of, name->version)) &&
           pw_hashes_allow(pin->hashes, subject->file);
}

static const PwBan *find_malware(const PwBlockList *blocked, const char *project,
                                 const PwVersion *version)
{
    const char *id = pw_advisories_malware(blocked->advisories, project, version);
    if (!id)
        return NULL;
    g_autofree char *release = g_strconcat(project, "==", pw_version_text(version), NULL);
    if (!g_hash_table_contains(blocked->malware, release))
        g_hash_table_insert(blocked->malware, g_strdup(release),
                            pw_ban_new(PW_BAN_MALWARE, release, id, NULL));
    return g_hash_table_lookup(blocked->malware, release);
}

/* Advisories and quarantines are about upstream's files. They spare an alias and an `own` project,
 * so that a malicious namesake cannot take ours down. A
 * quarantine spares every added wheel too. */
static const PwBan *find_ban(const PwBlockList *blocked, const Subject *subject)
{
    const PwFilename *name = subject->file->name;
    const char *project = subject->origin == PW_ORIGIN_ALIAS ? subject->alias_of : name->project;
    if (project && blocked->config && pw_config_owns(blocked->config, project))
        project = NULL;
    PW_FOREACH(const PwBan, ban, blocked->bans) {
        bool is_spared = ban->kind == PW_BAN_QUARANTINE && subject->origin == PW_ORIGIN_LOCAL;
        if (ban->kind == PW_BAN_PURGE ? is_named_by(ban->pin, subject)
                                      : !is_spared && covers(ban->pin, project, name->version))
            return ban;
    }
    return project ? find_malware(blocked, project, name->version) : NULL;
}

static const PwPin *find_blocker(const PwBlockList *blocked, const Subject *subject)
{
    if (pw_block_list_is_empty(blocked))
        return NULL;
    PW_FOREACH(const PwPin, pin, blocked->listed ? blocked->listed->pins : NULL)
        if (is_named_by(pin, subject))
            return pin;
    const PwBan *ban = find_ban(blocked, subject);
    return ban ? ban->pin : NULL;
}

const PwPin *pw_block_list_match(const PwBlockList *blocked, PwFile *file)
{
    return find_blocker(blocked, &(Subject){file, PW_ORIGIN_UPSTREAM, NULL});
}

const PwPin *pw_block_list_match_alias(const PwBlockList *blocked, const char *project,
                                       const PwVersion *version)
{
    PwFilename name = {.project = (char *)project, .version = (PwVersion *)version};
    return find_blocker(blocked, &(Subject){&(PwFile){.name = &name}, PW_ORIGIN_ALIAS, NULL});
}

const PwPin *pw_block_list_match_entry(const PwBlockList *blocked, PwEntry *entry)
{
    return find_blocker(blocked, &(Subject){entry->file, entry->origin, pw_entry_alias_of(entry)});
}

PwEntryArray *pw_block_list_match_index(const PwBlockList *blocked, const PwIndex *index)
{
    PwEntryArray *matches = pw_entry_array_new();
    if (pw_block_list_is_empty(blocked))
        return matches;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, index->projects);
    for (const PwEntryArray *entries; g_hash_table_iter_next(&iter, NULL, (void **)&entries);)
        PW_FOREACH(PwEntry, entry, entries)
            if (pw_block_list_match_entry(blocked, entry))
                pw_entry_array_add(matches, entry);
    return matches;
}

const PwBan *pw_block_list_find_ban(const PwBlockList *blocked, PwEntry *entry)
{
    Subject subject = {entry->file, entry->origin, pw_entry_alias_of(entry)};
    return pw_block_list_is_empty(blocked) ? NULL : find_ban(blocked, &subject);
}

/* Whether the advisories under its name are about a malicious copy of an `own` project. */
static bool is_namesake(const PwBlockList *blocked, PwEntry *entry)
{
    const PwFilename *name = entry->name;
    return pw_config_owns(blocked->config, name->project) &&
           pw_advisories_malware(blocked->advisories, name->project, name->version);
}

const PwFlaws *pw_block_list_flaws(const PwBlockList *blocked, PwEntry *entry)
{
    return blocked && blocked->advisories && entry->origin != PW_ORIGIN_ALIAS &&
                   !is_namesake(blocked, entry)
               ? pw_advisories_find(blocked->advisories, entry->name->project, entry->name->version)
               : NULL;
}
