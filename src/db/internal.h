#pragma once

#include "db/db.h"
#include "db/sql.h"
#include "model/entry.h"

typedef struct PwMetadataParser PwMetadataParser;

struct PwDb {
    PwSql *sql;
    GHashTable *metadata;     /* id to PwMetadata, so that each is parsed once */
    PwMetadataParser *parser; /* or NULL */
};

/* The columns that pw_db_read_entry() takes, from `files f`, `metadata m` and `entries e`. */
#define PW_FILE_COLUMNS                                                                            \
    "f.filename, f.sha256, f.size, f.requires_python, f.upload_time, f.metadata_sha256,"           \
    " f.upstream_url, f.upstream_stamp, m.id, m.headers"
#define PW_SELECT_ENTRIES                                                                          \
    "SELECT " PW_FILE_COLUMNS ", e.origin, e.yanked_upstream, e.yanked_here, e.project_status"     \
    " FROM entries e"                                                                              \
    " JOIN files f ON f.id = e.file_id JOIN metadata m ON m.id = f.metadata_id "
#define PW_INDEX_ID "(SELECT id FROM indexes WHERE name = ?1)"

/* NULL, with the failure recorded, if the row is damaged. */
PwEntry *pw_db_read_entry(PwDb *db, const PwRows *rows);
/* Inserts or updates the file's row. Returns the entry with what that row holds. */
PwEntry *pw_db_write_file(PwDb *db, PwEntry *entry, gint64 *id);
/* The id of its row. */
gint64 pw_db_write_metadata(PwDb *db, const PwMetadata *metadata);
#define PW_UNREADABLE_FILE_RECORD "the record of a file cannot be read"
void pw_db_note_damage(PwDb *db, const char *what);
/* From the columns filename, sha256 and size. NULL if they are damaged, which it notes. */
PwFile *pw_db_read_bare_file(PwDb *db, const PwRows *rows);
