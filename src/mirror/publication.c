#include "mirror/publication.h"

#include "base/stop.h"
#include "base/text.h"

GPtrArray *pw_publish_find(const PwConfig *config, char **names, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    PW_FOREACH(PwDestination, destination, config->destinations) {
        g_ptr_array_add(known, destination->name);
        if (!*names || g_strv_contains((const char *const *)names, destination->name))
            g_ptr_array_add(found, destination);
    }
    g_ptr_array_add(known, NULL);
    for (; *names; names++) {
        if (!g_strv_contains((const char *const *)known->pdata, *names)) {
            g_autofree char *nearest =
                pw_text_nearest_line(*names, (const char *const *)known->pdata);
            pw_fail(error, PW_ERROR_USAGE, "%s has no [publish %s]%s", config->path, *names,
                    nearest);
            return NULL;
        }
    }
    return g_steal_pointer(&found);
}

static void publish_one(PwMirror *mirror, const PwDestination *destination,
                        const GPtrArray *indexes)
{
    g_autoptr(GError) error = NULL;
    PwPublication *publication = g_new0(PwPublication, 1);
    publication->name = destination->name;
    publication->succeeded =
        pw_stop_check(&error) &&
        pw_publish(mirror->config, destination, indexes, !pw_mirror_writes(mirror),
                   mirror->opening.events, &publication->counts, &error);
    g_ptr_array_add(mirror->publications, publication);
    unsigned withheld = publication->counts.withheld;
    if (error)
        pw_problems_add(mirror->problems, PW_PROBLEM_PUBLISH_FAILED, NULL, NULL, "[publish %s]: %s",
                        destination->name, error->message);
    else if (withheld)
        pw_problems_add(mirror->problems, PW_PROBLEM_PAGE_WITHHELD, NULL, NULL,
                        "[publish %s]: %u page%s for people not sent: someone else's file is there",
                        destination->name, withheld, pw_text_plural(withheld));
}

void pw_publish_to(PwMirror *mirror, const GPtrArray *destinations)
{
    g_autoptr(GPtrArray) indexes = g_ptr_array_new();
    PW_FOREACH(const PwIndexRecord, record, mirror->records)
        if (record->stored && !record->retired)
            g_ptr_array_add(indexes, record->index);
    for (unsigned i = 0; i < destinations->len; i++)
        publish_one(mirror, destinations->pdata[i], indexes);
}
