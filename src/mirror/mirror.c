#include "mirror/mirror.h"

#include "base/fs.h"
#include "db/runs.h"
#include "input/pins.h"

char *pw_mirror_state_path(const PwConfig *config, const char *name)
{
    return g_build_filename(config->state, name, NULL);
}

PwIndexRecord *pw_mirror_record(PwMirror *mirror, const char *index)
{
    PW_FOREACH(PwIndexRecord, record, mirror->records)
        if (g_str_equal(record->index->name, index))
            return record;
    PwIndexRecord *record = pw_index_record_new(index);
    g_ptr_array_add(mirror->records, record);
    return record;
}

const PwIndexConfig *pw_mirror_index_config(PwMirror *mirror, const char *index)
{
    static const char *const platforms[] = {"linux_x86_64", "linux_aarch64", "win_amd64",
                                            "macosx_15_0_arm64", NULL};
    static const char *const pythons[] = {"3.9",  "3.10",  "3.11",  "3.12", "3.13",
                                          "3.14", "3.13t", "3.14t", "3.15", NULL};
    static char *no_pins[] = {NULL};
    const PwIndexConfig *config = pw_config_index(mirror->config, index);
    if (config)
        return config;
    PW_FOREACH(const PwIndexConfig, stand_in, mirror->stand_ins)
        if (g_str_equal(stand_in->name, index))
            return stand_in;
    PwIndexConfig *stand_in = g_new(PwIndexConfig, 1);
    *stand_in = (PwIndexConfig){.name = g_strdup(index),
                                .pins = no_pins,
                                .targets = pw_targets_new(platforms, pythons, NULL),
                                .dependencies = true,
                                .policy.mirror = &mirror->config->policy};
    g_ptr_array_add(mirror->stand_ins, stand_in);
    return stand_in;
}

GPtrArray *pw_mirror_read_pins(const PwMirror *mirror, const PwIndexConfig *config,
                               PwProblems *problems)
{
    GPtrArray *lists = pw_pin_lists_new();
    for (char **path = config->pins; *path; path++) {
        PwPinList *list = pw_pins_read_for(pw_fs_read, *path, mirror->config, config);
        if (problems)
            pw_problems_add_all(problems, list->problems, config->name);
        g_ptr_array_add(lists, list);
    }
    return lists;
}

bool pw_mirror_resumes(PwMirror *mirror)
{
    g_autofree char *arguments = g_strjoinv("\n", mirror->opening.arguments);
    if (!pw_db_is_unfinished(mirror->db, mirror->opening.command, arguments))
        return false;
    pw_events_note(mirror->opening.events,
                   "this %s has been made already, by a run that did not finish; finishing it",
                   mirror->opening.command);
    return true;
}

bool pw_mirror_compares_all(const PwMirror *mirror)
{
    static const char *const thorough[] = {"sync", "publish", "verify", "gc", "purge", NULL};
    return mirror->was_rebuilt || g_strv_contains(thorough, mirror->opening.command);
}

bool pw_mirror_has_errors(const PwMirror *mirror, const char *index)
{
    return pw_problems_count(mirror->problems, PW_SEVERITY_ERROR, index) > 0;
}

bool pw_mirror_writes(const PwMirror *mirror)
{
    return mirror->opening.access == PW_ACCESS_WRITE;
}
