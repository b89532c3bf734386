/* All that bears on the resolver's answers for one index. Only the first two are required. */
#pragma once

#include "model/config.h"
#include "model/index.h"
#include "model/pin.h"
#include "resolve/catalogue.h"

typedef struct {
    const PwIndexConfig *config;
    const PwIndex *published;
    /* Without one, the resolver sees `published` alone, as an installer would. */
    PwCatalogue *catalogue;
    GHashTable *renames;      /* from [renames] */
    const PwPinList *blocked; /* the block list */
    const PwIndex *old_yanks; /* files that were yanked here and have since left the index */
    GHashTable *refusals;     /* filename to the reason that this index cannot take it */
    const PwIndex *preferred; /* releases to take where the pins leave a choice */
    const GPtrArray *guides;  /* PwPinList that steer choices, if not the ones being planned */
    bool gaps_fail, mixed_cuda_fails;
} PwScope;

/* Grows whenever an answer has to wait for the catalogue. */
unsigned pw_scope_misses(const PwScope *scope);
/* The line of the block list that forbids the file, or what an alias stands for; or NULL. */
const PwPin *pw_scope_blocker(const PwScope *scope, const PwFile *file);
/* The admin's reason for yanking the file's release, or NULL. It covers files that come later. */
const char *pw_scope_yank_reason(const PwScope *scope, const PwFile *file);
/* Whether --hash lets the file through. `hashes` may be NULL. */
bool pw_hashes_allow(char *const *hashes, const PwFile *file);
