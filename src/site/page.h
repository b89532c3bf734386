/* One installer page: the four files of a project's directory, or of an index's. */
#pragma once

#include "base/batch.h"
#include "model/index.h"
#include "model/layout.h"

typedef struct {
    char *paths[PW_PAGE_FILES];
    char *mark;
    GBytes *pending[PW_PAGE_FILES]; /* what is to be written; NULL where the disk is right */
} PwPage;

/* With a NULL `project`, the index's own page. */
PwPage *pw_page_new(const char *root, const char *index, const char *project);
void pw_page_free(PwPage *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwPage, pw_page_free)

/* Each fills `pending` by comparing with the disk. Pages can do so on several threads at once. */
void pw_page_plan_project(PwPage *page, const char *index, const PwEntryArray *entries);
void pw_page_plan_index(PwPage *page, const PwIndex *index);

/* Fails rather than replace the page of another index. */
bool pw_page_write(const PwPage *page, PwBatch *batch, GError **error);
/* Removes the files that have the page's mark and, if it is `known` to be ours, damaged ones. */
void pw_page_remove(const PwPage *page, bool known, PwBatch *batch);
/* Whether any of its files is on disk with its mark. */
bool pw_page_exists(const PwPage *page);
/* Whether `name` in the index's directory is a project's, with a page of ours. */
bool pw_page_project_exists(const char *root, const char *index, const char *name);

/* ROOT/browse/INDEX/state.json */
char *pw_page_state_path(const char *root, const char *index);
