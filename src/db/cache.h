/* STATE/cache.db: upstream pages and metadata. Nothing here can fail a run: what cannot be read or
 * stored is fetched again. It also has the time at which each file was first seen; if that is lost,
 * the file counts as first seen now. */
#pragma once

#include "model/project.h"

typedef struct PwCache PwCache;

PwCache *pw_cache_open(const char *path);
/* Saves what was stored. */
void pw_cache_close(PwCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwCache, pw_cache_close)
void pw_cache_save(PwCache *cache);

/* `cache` is a PwCache. */
PwPageCopy *pw_cache_load_page(const char *url, void *cache);
void pw_cache_store_page(const char *url, const PwPageCopy *copy, void *cache);

/* Gives the file its metadata, or the error that rules it out, if either is known. */
bool pw_cache_load_metadata(PwCache *cache, PwLink *link);
void pw_cache_store_metadata(PwCache *cache, const PwLink *link);
/* When the link was first passed to this function, in Unix seconds; `now` if it never was. */
gint64 pw_cache_first_sight(PwCache *cache, const PwLink *link, gint64 now);
