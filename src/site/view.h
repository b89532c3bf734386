/* What the templates in www/ are given: plain data, with nothing in it that is private. */
#pragma once

#include "base/json.h"
#include "site/overview.h"

/* `summaries` has one pw_view_summary() for each index of `status`. */
json_t *pw_view_front(const PwConfig *config, const PwStatus *status, json_t *summaries);
json_t *pw_view_index(const PwOverview *overview, json_t *summary);

/* The parts of the pages. Each adds its keys to `view`. */
void pw_view_add_install(json_t *view, const PwOverview *overview);
void pw_view_add_releases(json_t *view, const PwOverview *overview);
void pw_view_add_gpus(json_t *view, const PwIndexStatus *status);
void pw_view_add_space(json_t *view, const PwIndex *index);

/* What both pages say of an index: its name, stage, CUDA, libraries, totals and problem counts. */
json_t *pw_view_summary(const PwOverview *overview);
/* The first few problems, errors before warnings, and how many are left out. */
json_t *pw_view_problems(const PwProblems *problems);
/* null for NULL. */
json_t *pw_view_time(const char *time);
/* "3.10–3.12, 3.14": the Pythons that `set` has on the platform. */
char *pw_view_pythons(const PwTargets *targets, unsigned platform, PwTargetSet set);

/* Each sets null for NULL, so that a template does not find the key further out. */
void pw_view_set(json_t *view, const char *key, const char *text);
void pw_view_take(json_t *view, const char *key, char *text);
void pw_view_set_number(json_t *view, const char *key, gint64 number);
/* "1 file", "1,234 files" */
void pw_view_set_count(json_t *view, const char *key, unsigned count, const char *noun);
/* Appends a new object to the array under `key`, which it makes if need be. */
json_t *pw_view_append(json_t *view, const char *key);
