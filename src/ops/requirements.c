#include "ops/requirements.h"

#include "mirror/pinned.h"
#include "resolve/lock.h"

static void write_release(GString *out, const PwIndex *index, const PwLocked *locked,
                          const PwTargets *targets)
{
    const PwFilename *name = locked->entry->name;
    g_autofree char *marker = pw_targets_marker(targets, locked->targets);
    g_string_append_printf(out, "%s==%s%s%s", name->project, pw_version_text(name->version),
                           marker ? " ; " : "", marker ? marker : "");
    const PwEntryArray *files = pw_index_project(index, name->project);
    for (unsigned i = 0; i < files->len; i++)
        if (pw_filename_same_release(files->pdata[i]->name, locked->entry->name))
            g_string_append_printf(out, " \\\n    --hash=sha256:%s", files->pdata[i]->file->sha256);
    g_string_append_c(out, '\n');
}

void pw_requirements_write(PwMirror *mirror, const PwIndex *index, GString *out)
{
    const PwIndexConfig *config = pw_mirror_index_config(mirror, index->name);
    g_autoptr(PwPlan) pinned = pw_mirror_pinned(mirror, index);
    g_autoptr(GArray) releases = pw_lock_index(config, index, pinned, mirror->problems);
    for (unsigned i = 0; i < releases->len; i++)
        write_release(out, index, &g_array_index(releases, PwLocked, i), config->targets);
}
