#include "mirror/pinned.h"

#include "db/reasons.h"
#include "resolve/pinned.h"

PwPlan *pw_mirror_pinned(PwMirror *mirror, const PwIndex *index)
{
    const PwIndexConfig *config = pw_mirror_index_config(mirror, index->name);
    g_autoptr(GPtrArray) lists = pw_mirror_read_pins(mirror, config, NULL);
    g_autoptr(GPtrArray) reasons = pw_reasons_new();
    pw_db_load_reasons(mirror->db, index->name, reasons);
    return pw_pinned_plan(config, index, lists, reasons);
}
