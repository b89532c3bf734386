/* Meets the resolver's wants: from the database, else the cache, else the upstream. */
#pragma once

#include "crawl/crawl.h"
#include "db/cache.h"
#include "ops/mirror.h"
#include "resolve/scope.h"

typedef struct {
    PwMirror *mirror;
    PwCatalogue *catalogue;
    PwCache *cache;
    PwPageCache pages;
    PwCrawler *crawler;
    GHashTable *pooled; /* upstream's PwFile that the database knows to be in the pool */
    /* Without the lock, the mirror's staging area is not ours; these stand in for it. */
    PwPool *pool;
    PwConfig scratch;
} PwSupply;

PwSupply *pw_supply_new(PwMirror *mirror, bool offline, GError **error);
void pw_supply_free(PwSupply *supply);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwSupply, pw_supply_free)

/* A scope on `index` with the mirror's catalogue, renames and block list. */
PwScope pw_supply_scope(const PwSupply *supply, const PwIndexConfig *config, const PwIndex *index);
/* One parallel batch. What cannot be had becomes the error of its project or file. */
bool pw_supply_meet_wants(PwSupply *supply, GError **error);
/* Stages those of upstream's files that the pool lacks. Says whether that taught us something that
 * a plan depends on: a failure, or other metadata than upstream had shown. */
bool pw_supply_fetch(PwSupply *supply, const GPtrArray *files);
