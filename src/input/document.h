/* A lock or a pyproject.toml while it is read: its values, their lines, and the first fault. */
#pragma once

#include "base/json.h"
#include "model/pin.h"

#define PW_DOCUMENT_MAX_SIZE (32 * 1024 * 1024)

typedef struct {
    PwPinList *list;            /* that it is read into */
    const PwConfig *mirror;     /* for url_hosts */
    const PwIndexConfig *index; /* for its targets */
    json_t *root;
    GHashTable *lines;
    GError *error; /* once it is set, the whole file gives no pins */
} PwDocument;

void pw_document_clear(PwDocument *document);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PwDocument, pw_document_clear)

/* `text` is from pw_lines_clean. Of JSON, only the objects of the first two levels have lines. */
bool pw_document_parse(PwDocument *document, const char *text, bool is_json);
/* "uv.lock:12" */
char *pw_document_place(const PwDocument *document, const json_t *value);
/* Keeps the first fault. Returns false. */
bool pw_document_fail(PwDocument *document, const json_t *value, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* A problem that is about one entry alone. */
void pw_document_report(PwDocument *document, const json_t *value, PwProblemCode code,
                        const char *subject, const char *format, ...) G_GNUC_PRINTF(5, 6);

/* These give NULL for a member that is absent, as all are in a NULL `table`. One of another type
 * is a fault. */
const char *pw_document_text(PwDocument *document, const json_t *table, const char *key);
json_t *pw_document_table(PwDocument *document, const json_t *table, const char *key);
json_t *pw_document_array(PwDocument *document, const json_t *table, const char *key,
                          json_type items);
/* Here, absence is a fault too. */
const char *pw_document_required(PwDocument *document, const json_t *table, const char *key);

/* Each `item` of an array, which may be NULL. */
#define PW_FOREACH_ITEM(item, array)                                                               \
    for (json_t *item##_array = (array), *(item) = NULL; item##_array; item##_array = NULL)        \
        for (size_t item##_at = 0; ((item) = json_array_get(item##_array, item##_at)); item##_at++)
/* Each `key` of an object, likewise. */
#define PW_FOREACH_KEY(key, object)                                                                \
    for (const char *(key) = json_object_iter_key(json_object_iter(object)); (key);                \
         (key) =                                                                                   \
             json_object_iter_key(json_object_iter_next(object, json_object_key_to_iter(key))))
