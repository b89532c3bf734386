/* All that no index may publish: the admin's list, purges, malware and quarantined projects. */
#pragma once

#include "model/advisory.h"
#include "model/index.h"
#include "model/pin.h"

typedef enum {
    PW_BAN_PURGE,
    PW_BAN_MALWARE,
    PW_BAN_QUARANTINE,
} PwBanKind;

/* A block that the database keeps. It is no line of the admin's list. */
typedef struct {
    PwBanKind kind;
    PwPin *pin;   /* its place says, for messages, what imposed it */
    char *source; /* the advisory's id, the upstream, or "" for a purge */
    char *reason; /* or NULL */
} PwBan;

/* NULL if `requirement` is none. */
PwBan *pw_ban_new(PwBanKind kind, const char *requirement, const char *source, const char *reason);
void pw_ban_free(PwBan *ban);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwBan, pw_ban_free)
PW_DEFINE_ARRAY(PwBans, pw_bans, PwBan, pw_ban_free)
/* The purge of that very requirement, or NULL. */
PwBan *pw_bans_find_purge(const PwBans *bans, const PwRequirement *requirement);

typedef struct {
    PwPinList *listed; /* the file of `block`, whose names may have wildcards; or NULL */
    PwBans *bans;
    PwAdvisories *advisories; /* borrowed, for their "MAL-" records; or NULL */
    const PwConfig *config;   /* for `own`; or NULL */
    GHashTable *malware;      /* a release's text to the PwBan that the advisories gave for it */
} PwBlockList;

/* Takes `listed`. */
PwBlockList *pw_block_list_new(const PwConfig *config, PwPinList *listed);
void pw_block_list_free(PwBlockList *blocked);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwBlockList, pw_block_list_free)

/* In all of these, `blocked` may be NULL. */
bool pw_block_list_is_empty(const PwBlockList *blocked);
/* What forbids the file, which comes from an upstream; or NULL. */
const PwPin *pw_block_list_match(const PwBlockList *blocked, PwFile *file);
/* What forbids an alias by that name and version. What it stands for is not looked at. */
const PwPin *pw_block_list_match_alias(const PwBlockList *blocked, const char *project,
                                       const PwVersion *version);
/* Likewise. An alias is also blocked with the project that it stands for. */
const PwPin *pw_block_list_match_entry(const PwBlockList *blocked, PwEntry *entry);
/* The entries of the index that it forbids, in no order. */
PwEntryArray *pw_block_list_match_index(const PwBlockList *blocked, const PwIndex *index);
/* The ban that forbids the entry, whether or not the admin's list does too; or NULL. */
const PwBan *pw_block_list_find_ban(const PwBlockList *blocked, PwEntry *entry);

/* The flaws of the entry's release, or NULL. An alias has none: it holds no code. */
const PwFlaws *pw_block_list_flaws(const PwBlockList *blocked, PwEntry *entry);
