/* What takes the space: a strip treemap, whose tiles have areas in proportion to their bytes. */
#include "site/view.h"

#include "base/text.h"

#define MOST_TILES 12
#define LEAST_TILE_PERCENT 2
#define LEAST_STRIP_PERCENT 8
/* The picture's width over its height, in tiles of the shape that suits a label. */
#define SHAPE 2.6
/* A strip is cut a little early, since the next tile would take it well past that shape. */
#define FULL_ENOUGH 0.6
#define WHOLE 10000
/* A narrow tile leaves it out, to have room for the part of the name that differs. */
#define PREFIX "nvidia-"

typedef struct {
    const char *project; /* NULL for all the rest */
    gint64 bytes;
} Tile;

static int largest_first(const void *a, const void *b)
{
    const Tile *left = a, *right = b;
    if (left->bytes != right->bytes)
        return left->bytes > right->bytes ? -1 : 1;
    return strcmp(left->project, right->project);
}

static GArray *measure_projects(const PwIndex *index)
{
    GArray *tiles = g_array_new(false, false, sizeof(Tile));
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, index->projects);
    for (void *project, *value; g_hash_table_iter_next(&iter, &project, &value);) {
        const PwEntryArray *files = value;
        Tile tile = {project, 0};
        PW_FOREACH(PwEntry, entry, files)
            tile.bytes += entry->file->size;
        g_array_append_val(tiles, tile);
    }
    g_array_sort(tiles, largest_first);
    return tiles;
}

static gint64 sum(const Tile *tiles, unsigned start, unsigned end)
{
    gint64 bytes = 0;
    for (unsigned i = start; i < end; i++)
        bytes += tiles[i].bytes;
    return bytes;
}

static gint64 weight(gint64 bytes, gint64 total)
{
    return MAX(bytes * WHOLE / total, 1);
}

/* A strip takes tiles until they are, on average, as wide as they should be for their height. */
static unsigned strip_end(const Tile *tiles, unsigned start, unsigned count, gint64 total)
{
    unsigned end = start + 1;
    while (end < count &&
           (double)sum(tiles, start, end) / (double)total * SHAPE * (end - start) < FULL_ENOUGH)
        end++;
    /* What is left would be a sliver. */
    return sum(tiles, end, count) * 100 < total * LEAST_STRIP_PERCENT ? count : end;
}

static void add_tile(json_t *strip, const Tile *tile, unsigned rank, gint64 total)
{
    json_t *item = pw_view_append(strip, "tiles");
    gint64 percent = (tile->bytes * 100 + total / 2) / total;
    bool prefixed = tile->project && g_str_has_prefix(tile->project, PREFIX);
    pw_view_set(item, "project", tile->project);
    pw_view_set(item, "prefix", prefixed ? PREFIX : NULL);
    pw_view_set(item, "stem", prefixed ? tile->project + strlen(PREFIX) : tile->project);
    pw_view_take(item, "size", pw_text_size(tile->bytes));
    pw_view_take(item, "share", percent ? g_strdup_printf("%d%%", (int)percent) : g_strdup("<1%"));
    pw_view_set_number(item, "weight", weight(tile->bytes, total));
    pw_view_set_number(item, "rank", rank);
}

void pw_view_add_space(json_t *view, const PwIndex *index)
{
    g_autoptr(GArray) all = measure_projects(index);
    Tile *tiles = (Tile *)(void *)all->data;
    gint64 total = sum(tiles, 0, all->len);
    if (total <= 0)
        return;
    unsigned count = 1;
    while (count < MIN(all->len, MOST_TILES) &&
           tiles[count].bytes * 100 >= total * LEAST_TILE_PERCENT)
        count++;
    if (all->len > count + 1) {
        pw_view_set_count(view, "others", all->len - count, "other project");
        tiles[count] = (Tile){NULL, sum(tiles, count, all->len)};
    }
    count = MIN(count + 1, all->len);
    for (unsigned start = 0, end; start < count; start = end) {
        end = strip_end(tiles, start, count, total);
        json_t *strip = pw_view_append(view, "strips");
        pw_view_set_number(strip, "weight", weight(sum(tiles, start, end), total));
        for (unsigned i = start; i < end; i++)
            add_tile(strip, &tiles[i], i, total);
    }
}
