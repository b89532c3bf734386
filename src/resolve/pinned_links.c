#include "resolve/pinned_links.h"

/* What the pins of one index name of one project. */
typedef struct {
    GPtrArray *given;     /* PwLinkArray of URL pins, which go before upstream's links */
    GPtrArray *fallbacks; /* PwLinkArray of locks, which go after them */
    PwProject view;       /* borrows all but `links` from the upstream's project */
    bool is_current;
} Offer;

static void free_offer(void *data)
{
    Offer *offer = data;
    g_ptr_array_unref(offer->given);
    g_ptr_array_unref(offer->fallbacks);
    pw_link_array_unref(offer->view.links);
    g_free(offer);
}

static char *offer_key(const char *index, const char *project)
{
    return g_strconcat(index, "/", project, NULL);
}

static bool has_label(const PwLink *link)
{
    return pw_version_local(link->name->version) != NULL;
}

static bool changes_upstreams_list(const PwLinkArray *files)
{
    PW_FOREACH(const PwLink, link, files)
        if (link->url || has_label(link))
            return true;
    return false;
}

static void offer_files(PwCatalogue *catalogue, const char *index, const PwPin *pin)
{
    if (!catalogue->offers)
        catalogue->offers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_offer);
    g_autofree char *key = offer_key(index, pin->requirement->project);
    Offer *offer = g_hash_table_lookup(catalogue->offers, key);
    if (!offer) {
        offer = g_new(Offer, 1);
        *offer = (Offer){g_ptr_array_new_with_free_func((GDestroyNotify)pw_link_array_unref),
                         g_ptr_array_new_with_free_func((GDestroyNotify)pw_link_array_unref),
                         .view.links = pw_link_array_borrowing()};
        g_hash_table_insert(catalogue->offers, g_steal_pointer(&key), offer);
    }
    GPtrArray *sets = pin->is_locked ? offer->fallbacks : offer->given;
    if (!g_ptr_array_find(sets, pin->files, NULL))
        g_ptr_array_add(sets, pw_link_array_ref(pin->files));
    /* A download since the last plan may have shown that upstream's file is not the locked one. */
    offer->is_current = false;
}

void pw_pinned_links_offer(PwCatalogue *catalogue, const char *index, const GPtrArray *lists)
{
    PW_FOREACH(const PwPinList, list, lists)
        PW_FOREACH(const PwPin, pin, list->pins)
            if (changes_upstreams_list(pin->files))
                offer_files(catalogue, index, pin);
}

static bool can_stand_for(const PwLink *listed, const PwLink *locked)
{
    return !pw_error_is(listed->error, PW_ERROR_NOT_FOUND) &&
           (!listed->sha256 || !locked->sha256 || g_str_equal(listed->sha256, locked->sha256));
}

static void choose_links(GHashTable *chosen, const GPtrArray *sets, const PwLinkArray *listed)
{
    PW_FOREACH(const PwLinkArray, files, sets)
        PW_FOREACH(PwLink, link, files) {
            PwLink *upstreams = listed ? pw_link_array_find(listed, link->name) : NULL;
            PwLink *taken = upstreams && can_stand_for(upstreams, link) ? upstreams : link;
            taken->may_lack_label |= has_label(link);
            if (taken == link && link->url && !g_hash_table_contains(chosen, link->name->text))
                g_hash_table_insert(chosen, link->name->text, link);
        }
}

static void update_view(Offer *offer, const PwProject *listed)
{
    g_autoptr(GHashTable) chosen = g_hash_table_new(g_str_hash, g_str_equal);
    choose_links(chosen, offer->given, NULL);
    choose_links(chosen, offer->fallbacks, listed->links);
    PwLinkArray *links = offer->view.links;
    g_ptr_array_set_size(&links->untyped, 0);
    offer->view = *listed;
    offer->view.links = links;
    offer->view.error = NULL;
    offer->is_current = true;
    if (!g_hash_table_size(chosen))
        return;
    PW_FOREACH(PwLink, link, listed->links)
        if (!g_hash_table_contains(chosen, link->name->text))
            pw_link_array_append(links, link);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, chosen);
    for (void *link; g_hash_table_iter_next(&iter, NULL, &link);)
        pw_link_array_append(links, link);
    pw_link_array_sort(links);
}

const PwProject *pw_pinned_links_merge(PwCatalogue *catalogue, const char *index,
                                       const PwProject *listed)
{
    /* An `own` project has no source, and takes nothing from outside. */
    if (!listed || !listed->source || !catalogue->offers ||
        (listed->error && !pw_error_is(listed->error, PW_ERROR_NOT_FOUND)))
        return listed;
    g_autofree char *key = offer_key(index, listed->name);
    Offer *offer = g_hash_table_lookup(catalogue->offers, key);
    if (offer && !offer->is_current)
        update_view(offer, listed);
    return offer && offer->view.links->len ? &offer->view : listed;
}
