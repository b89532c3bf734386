#include "db/metadata_rows.h"

#include "base/workers.h"
#include "db/internal.h"

#define ROWS_PER_BATCH 128

typedef struct {
    PwDb *db;
    unsigned count;
    PwMetadata *metadata[ROWS_PER_BATCH];
    char *headers[ROWS_PER_BATCH];
    bool is_damaged;
} Batch;

struct PwMetadataParser {
    PwWorkers *workers;
    Batch *batch; /* that no worker has been given yet */
};

static Batch *new_batch(PwDb *db)
{
    Batch *batch = g_new0(Batch, 1);
    batch->db = db;
    return batch;
}

static void parse_batch(void *data)
{
    Batch *batch = data;
    for (unsigned i = 0; i < batch->count; i++) {
        g_autofree char *headers = batch->headers[i];
        batch->is_damaged |= !pw_metadata_fill(batch->metadata[i], headers, strlen(headers), NULL);
    }
}

static void on_batch_parsed(void *data)
{
    g_autofree Batch *batch = data;
    if (batch->is_damaged)
        pw_db_note_damage(batch->db, PW_UNREADABLE_FILE_RECORD);
}

static PwMetadata *parse_later(PwDb *db, const char *headers)
{
    PwMetadataParser *parser = db->parser;
    if (parser->batch->count == ROWS_PER_BATCH) {
        pw_workers_submit(parser->workers,
                          (PwTask){parse_batch, on_batch_parsed, .data = parser->batch});
        parser->batch = new_batch(db);
    }
    Batch *batch = parser->batch;
    batch->headers[batch->count] = g_strdup(headers);
    return batch->metadata[batch->count++] = pw_metadata_new();
}

PwMetadata *pw_db_parse_metadata(PwDb *db, gint64 id, const char *headers)
{
    PwMetadata *metadata = g_hash_table_lookup(db->metadata, GSIZE_TO_POINTER(id));
    if (metadata || !headers)
        return metadata;
    metadata =
        db->parser ? parse_later(db, headers) : pw_metadata_parse(headers, strlen(headers), NULL);
    if (metadata)
        g_hash_table_insert(db->metadata, GSIZE_TO_POINTER(id), metadata);
    return metadata;
}

void pw_db_begin_parsing(PwDb *db)
{
    db->parser = g_new(PwMetadataParser, 1);
    *db->parser = (PwMetadataParser){pw_workers_new(NULL, NULL), new_batch(db)};
}

void pw_db_end_parsing(PwDb *db)
{
    g_autofree PwMetadataParser *parser = g_steal_pointer(&db->parser);
    parse_batch(parser->batch);
    on_batch_parsed(parser->batch);
    pw_workers_free(parser->workers);
}
