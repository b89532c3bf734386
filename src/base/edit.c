#include "base/edit.h"

#define CONTEXT_LINES 3

/* Whole lines of the original, and the edits that lie in them. */
typedef struct {
    const char *start, *end;
    const PwEdit *first, *last;
} Block;

typedef struct {
    const char *start, *end; /* of the original */
    const char *counted;     /* the start of line number `line` */
    unsigned line;
    int growth; /* in lines, by the hunks so far */
} Walk;

static void clear_edit(void *data)
{
    g_free(((PwEdit *)data)->text);
}

GArray *pw_edits_new(void)
{
    GArray *edits = g_array_new(false, false, sizeof(PwEdit));
    g_array_set_clear_func(edits, clear_edit);
    return edits;
}

void pw_edits_add(GArray *edits, size_t start, size_t end, char *text)
{
    PwEdit edit = {start, end, NULL};
    edit.text = text;
    g_array_append_val(edits, edit);
}

static int compare_edits(const void *left, const void *right)
{
    const PwEdit *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static GString *edited_text(const char *original, const Block *block)
{
    GString *text = g_string_new(NULL);
    const char *copied = block->start;
    for (const PwEdit *edit = block->first; edit <= block->last; edit++) {
        g_string_append_len(text, copied, original + edit->start - copied);
        g_string_append(text, edit->text);
        copied = original + edit->end;
    }
    return g_string_append_len(text, copied, block->end - copied);
}

GString *pw_edits_apply(GArray *edits, GBytes *original)
{
    size_t size;
    const char *text = g_bytes_get_data(original, &size);
    if (!edits->len)
        return g_string_new_len(text, (gssize)size);
    g_array_sort(edits, compare_edits);
    const PwEdit *first = &g_array_index(edits, PwEdit, 0);
    return edited_text(text, &(Block){text, text + size, first, first + edits->len - 1});
}

/* The start of the line that has `at`, or of the one `more` lines before it. */
static const char *line_start(const Walk *walk, const char *at, unsigned more)
{
    while (at > walk->start && (at[-1] != '\n' || more-- > 0))
        at--;
    return at;
}

/* The start of the line `count` lines after the one that has `at`. */
static const char *skip_lines(const Walk *walk, const char *at, unsigned count)
{
    while (at < walk->end && count > 0)
        count -= *at++ == '\n';
    return at;
}

static GArray *find_blocks(const Walk *walk, const GArray *edits)
{
    GArray *blocks = g_array_new(false, false, sizeof(Block));
    Block *open = NULL;
    PW_FOREACH_VALUE(const PwEdit, edit, edits) {
        const char *start = walk->start + edit->start, *end = walk->start + edit->end;
        if (!open || (start >= open->end && line_start(walk, start, 0) > open->end)) {
            Block block = {line_start(walk, start, 0), start, edit, edit};
            g_array_append_val(blocks, block);
            open = &g_array_index(blocks, Block, blocks->len - 1);
        }
        open->end = end < open->end ? open->end : skip_lines(walk, end, 1);
        open->last = edit;
    }
    return blocks;
}

/* Returns the number of lines. */
static int append_lines(GString *out, char sign, const char *start, const char *end)
{
    int count = 0;
    for (const char *next; start < end; start = next, count++) {
        const char *newline = memchr(start, '\n', (size_t)(end - start));
        next = newline ? newline + 1 : end;
        g_string_append_len(g_string_append_c(out, sign), start, next - start);
        if (!newline)
            g_string_append(out, "\n\\ No newline at end of file\n");
    }
    return count;
}

static void write_hunk(Walk *walk, const Block *first, const Block *last, GString *diff)
{
    const char *shown = line_start(walk, first->start, CONTEXT_LINES);
    for (; walk->counted < shown; walk->counted++)
        walk->line += *walk->counted == '\n';
    g_autoptr(GString) body = g_string_new(NULL);
    int kept = 0, removed = 0, added = 0;
    for (const Block *block = first; block <= last; block++) {
        g_autoptr(GString) text = edited_text(walk->start, block);
        kept += append_lines(body, ' ', shown, block->start);
        removed += append_lines(body, '-', block->start, block->end);
        added += append_lines(body, '+', text->str, text->str + text->len);
        shown = block->end;
    }
    kept += append_lines(body, ' ', shown, skip_lines(walk, shown, CONTEXT_LINES));
    g_string_append_printf(diff, "@@ -%u,%d +%d,%d @@\n%s", walk->line, kept + removed,
                           (int)walk->line + walk->growth, kept + added, body->str);
    walk->growth += added - removed;
}

void pw_edits_write_diff(GArray *edits, GBytes *original, const char *name, GString *diff)
{
    if (!edits->len)
        return;
    size_t size;
    const char *text = g_bytes_get_data(original, &size);
    Walk walk = {text, text + size, text, .line = 1};
    g_array_sort(edits, compare_edits);
    g_autoptr(GArray) blocks = find_blocks(&walk, edits);
    /* Without the tab, patch ends a name at its first space. */
    const char *tab = strchr(name, ' ') ? "\t" : "";
    g_string_append_printf(diff, "--- a/%s%s\n+++ b/%s%s\n", name, tab, name, tab);
    const Block *first = &g_array_index(blocks, Block, 0), *end = first + blocks->len;
    for (const Block *block = first; block < end; block++) {
        if (block + 1 < end && block[1].start <= skip_lines(&walk, block->end, 2 * CONTEXT_LINES))
            continue;
        write_hunk(&walk, first, block, diff);
        first = block + 1;
    }
}
