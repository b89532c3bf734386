/* The JSON forms that several commands share. Their fields are a promise to users' scripts. */
#pragma once

#include "base/json.h"
#include "model/status.h"

json_t *pw_document_problems(const PwProblems *problems);
json_t *pw_document_entry(PwEntry *entry);
json_t *pw_document_entries(const PwEntryArray *entries);
/* The same form, for files that are in no index. */
json_t *pw_document_files(const PwFileArray *files);
json_t *pw_document_changes(const GPtrArray *changes);
json_t *pw_document_run(const PwRun *run);
json_t *pw_document_texts(const GPtrArray *texts);
/* [{"platform": ..., "python": ...}] */
json_t *pw_document_targets(const PwTargets *targets, PwTargetSet set);
