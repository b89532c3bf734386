#include "cli/documents.h"

json_t *pw_document_problems(const GPtrArray *problems)
{
    json_t *array = json_array();
    for (unsigned i = 0; i < problems->len; i++) {
        const PwProblem *problem = problems->pdata[i];
        json_array_append_new(array, json_pack("{ss so so}", "severity",
                                               pw_severity_text(problem->severity), "index",
                                               pw_json_text(problem->index), "message",
                                               pw_json_text(problem->message)));
    }
    return array;
}

json_t *pw_document_file(const PwFile *file)
{
    json_t *object = json_object();
    json_object_set_new(object, "filename", pw_json_text(file->name->text));
    json_object_set_new(object, "project", pw_json_text(file->name->project));
    json_object_set_new(object, "version", pw_json_text(pw_version_text(file->name->version)));
    json_object_set_new(object, "sha256", pw_json_text(file->sha256));
    json_object_set_new(object, "size", file->size < 0 ? json_null() : json_integer(file->size));
    json_object_set_new(object, "yanked", json_boolean(pw_file_yanked(file)));
    json_object_set_new(object, "yank_reason", pw_json_text(pw_file_yanked(file)));
    return object;
}

json_t *pw_document_files(const GPtrArray *files)
{
    json_t *array = json_array();
    for (unsigned i = 0; i < files->len; i++)
        json_array_append_new(array, pw_document_file(files->pdata[i]));
    return array;
}

static json_t *release(const PwFile *file)
{
    if (!file)
        return json_null();
    return json_pack("{ss ss}", "project", file->name->project, "version",
                     pw_version_text(file->name->version));
}

json_t *pw_document_changes(const GPtrArray *changes)
{
    json_t *array = json_array();
    for (unsigned i = 0; i < changes->len; i++) {
        const PwChange *change = changes->pdata[i];
        json_array_append_new(
            array, json_pack("{ss so so sb}", "change", pw_change_kind_text(change->kind), "before",
                             release(change->before), "after", release(change->after),
                             "before_stays", change->before_stays));
    }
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
    for (unsigned i = 0; i < texts->len; i++)
        json_array_append_new(array, pw_json_text(texts->pdata[i]));
    return array;
}

json_t *pw_document_targets(const PwTargets *targets, PwTargetSet set)
{
    json_t *array = json_array();
    for (unsigned i = 0; i < pw_targets_count(targets); i++)
        if (set & PW_TARGET(i))
            json_array_append_new(array,
                                  json_pack("{ss ss}", "platform",
                                            pw_platform_text(pw_targets_platform(targets, i)),
                                            "python", pw_targets_python(targets, i)->text));
    return array;
}
