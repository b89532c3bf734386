/* The JSON forms that several commands share. Their fields are a promise to users' scripts. */
#pragma once

#include "base/json.h"
#include "model/status.h"

json_t *pw_document_problems(const GPtrArray *problems);
json_t *pw_document_file(const PwFile *file);
json_t *pw_document_files(const GPtrArray *files);
json_t *pw_document_changes(const GPtrArray *changes);
json_t *pw_document_run(const PwRun *run);
json_t *pw_document_texts(const GPtrArray *texts);
/* [{"platform": ..., "python": ...}] */
json_t *pw_document_targets(const PwTargets *targets, PwTargetSet set);
