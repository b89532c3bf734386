#include "gate/yanks.h"

static void set_yanks(PwIndex *index, PwEntry *entry, const char *here, const char *upstream)
{
    g_autoptr(PwEntry) updated = pw_entry_with_yanks(entry, here, upstream);
    pw_index_put(index, updated);
}

/* The alias asks for an exact version, which would slip past the real release's yank. */
static void follow_real(PwIndex *index, PwEntry *alias)
{
    g_autoptr(PwEntryArray) reals = pw_index_real_entries(index, alias);
    PwEntry *model = NULL;
    PW_FOREACH(PwEntry, real, reals)
        if (!model || !pw_entry_yanked(real))
            model = real;
    if (model)
        set_yanks(index, alias, model->yanked_here, model->yanked_upstream);
}

void pw_yanks_extend(PwIndex *next, const PwIndex *current, const PwIndex *old_yanks)
{
    g_autoptr(PwEntryArray) fresh = pw_index_entries_not_in(next, current);
    PW_FOREACH(PwEntry, entry, fresh) {
        const PwIndex *known = pw_index_find_release(current, entry->name) ? current : old_yanks;
        if (pw_index_find_release(known, entry->name))
            set_yanks(next, entry, pw_index_yank_for(known, entry->name), entry->yanked_upstream);
    }
    g_autoptr(PwEntryArray) entries = pw_index_entries(next);
    PW_FOREACH(PwEntry, entry, entries)
        if (pw_entry_alias_of(entry))
            follow_real(next, entry);
}
