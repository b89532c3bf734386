#include "cli/documents.h"

json_t *pw_document_problems(const PwProblems *problems)
{
    json_t *array = json_array();
    PW_FOREACH(const PwProblem, problem, problems)
        if (problem->severity != PW_SEVERITY_ALLOWED)
            json_array_append_new(array, json_pack("{ss ss so so so}", "code",
                                                   pw_problem_code_name(problem->code), "severity",
                                                   pw_severity_text(problem->severity), "index",
                                                   pw_json_text(problem->index), "subject",
                                                   pw_json_text(problem->subject), "message",
                                                   pw_json_text(problem->message)));
    return array;
}

static json_t *describe_file(PwFile *file, const char *yanked)
{
    json_t *object = json_object();
    json_object_set_new(object, "filename", pw_json_text(file->name->text));
    json_object_set_new(object, "project", pw_json_text(file->name->project));
    json_object_set_new(object, "version", pw_json_text(pw_version_text(file->name->version)));
    json_object_set_new(object, "sha256", pw_json_text(file->sha256));
    json_object_set_new(object, "size", file->size < 0 ? json_null() : json_integer(file->size));
    json_object_set_new(object, "yanked", json_boolean(yanked));
    json_object_set_new(object, "yank_reason", pw_json_text(yanked));
    return object;
}

json_t *pw_document_entry(PwEntry *entry)
{
    return describe_file(entry->file, pw_entry_yanked(entry));
}

json_t *pw_document_entries(const PwEntryArray *entries)
{
    json_t *array = json_array();
    PW_FOREACH(PwEntry, entry, entries)
        json_array_append_new(array, pw_document_entry(entry));
    return array;
}

json_t *pw_document_files(const PwFileArray *files)
{
    json_t *array = json_array();
    PW_FOREACH(PwFile, file, files)
        json_array_append_new(array, describe_file(file, NULL));
    return array;
}

static json_t *release(PwEntry *entry)
{
    if (!entry)
        return json_null();
    return json_pack("{ss ss}", "project", entry->name->project, "version",
                     pw_version_text(entry->name->version));
}

json_t *pw_document_changes(const GPtrArray *changes)
{
    json_t *array = json_array();
    PW_FOREACH(const PwChange, change, changes)
        json_array_append_new(
            array, json_pack("{ss so so sb}", "change", pw_change_kind_text(change->kind), "before",
                             release(change->before), "after", release(change->after),
                             "before_stays", change->before_stays));
    return array;
}

json_t *pw_document_run(const PwRun *run)
{
    if (!run)
        return json_null();
    json_t *object = json_object();
    json_object_set_new(object, "run", json_integer(run->id));
    json_object_set_new(object, "command", pw_json_text(run->command));
    json_object_set_new(object, "user", pw_json_text(run->user));
    json_object_set_new(object, "started_at", pw_json_text(run->started_at));
    json_object_set_new(object, "finished_at", pw_json_text(run->finished_at));
    json_object_set_new(object, "exit_code",
                        run->finished_at ? json_integer(run->exit_code) : json_null());
    return object;
}

json_t *pw_document_texts(const GPtrArray *texts)
{
    json_t *array = json_array();
    PW_FOREACH(char, text, texts)
        json_array_append_new(array, pw_json_text(text));
    return array;
}

json_t *pw_document_targets(const PwTargets *targets, PwTargetSet set)
{
    json_t *array = json_array();
    for (unsigned i = 0; i < pw_targets_count(targets); i++)
        if (pw_target_set_has(set, i))
            json_array_append_new(array,
                                  json_pack("{ss ss}", "platform",
                                            pw_platform_text(pw_targets_platform(targets, i)),
                                            "python", pw_targets_python(targets, i)->text));
    return array;
}
