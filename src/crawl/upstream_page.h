/* From the bytes of a project's page to its files. No I/O. */
#pragma once

#include "model/project.h"

#define PW_PAGE_MAX_SIZE (64 * 1024 * 1024)
#define PW_PAGE_MAX_FILES 500000
#define PW_PAGE_MAX_WARNINGS 10

/* Fills the links and warnings of a new `project`, or of all if it has no name. The page is PEP 691
 * JSON if `content_type` says so, else HTML. `url` is where it came from, after redirects. A page
 * that is cut short, is no index or is past a limit fails with PW_ERROR_INVALID, and leaves
 * `project` empty. */
bool pw_upstream_page_read(PwProject *project, const char *data, size_t size,
                           const char *content_type, const char *url, GError **error);
/* `content_type` may be NULL. */
bool pw_upstream_page_is_json(const char *content_type);
/* The page in UTF-8, if `content_type` names another charset in which it can be read. */
GBytes *pw_upstream_page_as_utf8(GBytes *page, const char *content_type);
/* The page without whatever looks like a URL's query or credentials. */
GBytes *pw_upstream_page_without_secrets(GBytes *page);
