/* The settings, checked and with their defaults filled in. Paths are absolute. */
#pragma once

#include "base/array.h"
#include "model/accelerator.h"
#include "model/policy.h"
#include "model/target.h"

#define PW_LONGEST_WAIT (7 * 24 * 3600)

typedef struct {
    unsigned major, minor; /* 0.0 for none */
} PwCuda;

/* Reads "13.0", "cu130" and the like. */
bool pw_cuda_parse(const char *text, PwCuda *cuda, GError **error);
/* "13.0", or NULL for none. */
char *pw_cuda_text(PwCuda cuda);

typedef struct {
    char *name;      /* NULL for one that is no section: that of [mirror] or of an index */
    char *url;       /* http(s), perhaps with credentials, or file; a folder is a file URL too */
    char **projects; /* a section's normalised glob patterns */
    char **indexes;  /* a section's glob patterns; none for every index */
    bool merge;
} PwUpstream;

void pw_upstream_free(PwUpstream *upstream);
PW_DEFINE_ARRAY(PwUpstreams, pw_upstreams, PwUpstream, pw_upstream_free)
/* Whether an upstream's URL names one page of links: ".../releases.html". */
bool pw_upstream_is_one_page(const char *url);
bool pw_upstream_serves_index(const PwUpstream *section, const char *index);
/* Whether it is a section with a pattern for the project that is more than a bare "*". */
bool pw_upstream_names_project(const PwUpstream *upstream, const char *project);

/* With both at 0, everything stays. */
typedef struct {
    unsigned versions;
    gint64 seconds;
} PwKeep;

typedef struct {
    char *name;
    char **pins; /* paths; never NULL */
    PwTargets *targets;
    char *upstream_url; /* or NULL */
    /* The sections that serve it and then its own upstream, borrowed; NULL if it has left the
     * config. */
    PwUpstreams *upstreams;
    PwCuda cuda;
    PwAccelerator accelerator; /* counts only if it has no CUDA; see pw_index_accelerator() */
    bool dependencies, sdists, universal, frozen;
    bool replace;
    char *incoming; /* a folder, or NULL */
    PwKeep keep;
    gint64 max_age;  /* seconds; 0 for none */
    char *stage;     /* NULL if the config names none */
    gint64 cooldown; /* seconds */
    bool inspect;
    GPtrArray *gpus; /* PwGpu, or NULL */
    char *driver;    /* or NULL */
    PwPolicy policy;
} PwIndexConfig;

void pw_index_config_free(PwIndexConfig *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwIndexConfig, pw_index_config_free)
PwAccelerator pw_index_accelerator(const PwIndexConfig *index);
/* Whether they are in one folder, as nightly/cu128 and nightly/cu130 are. */
bool pw_index_is_sibling(const PwIndexConfig *index, const PwIndexConfig *other);

typedef struct {
    char *name;
    char *to; /* an absolute path for a folder, else an rclone destination */
} PwDestination;

typedef struct {
    unsigned jobs, retries;
    unsigned timeout;  /* seconds without progress */
    gint64 rate_limit; /* bytes a second over all connections; 0 for none */
    char *proxy, *ca_bundle, *netrc, *client_cert, *client_key; /* each may be NULL */
} PwNetConfig;

typedef struct {
    char *path;      /* the config file */
    char *directory; /* its folder */
    char *root, *state;
    char *block, *metrics; /* or NULL */
    char *advisories;      /* a path or a URL; or NULL */
    char *public_url;      /* where the root is served, without a final "/"; or NULL */
    unsigned wait;         /* seconds to wait for the lock */
    /* Of the pages for people; each may be NULL. */
    char *title, *stylesheet;
    gint64 cooldown; /* seconds; each index has it unless it sets its own */
    PwNetConfig net;
    PwUpstream upstream;        /* its url is NULL if neither the config nor the build gives one */
    GPtrArray *upstreams;       /* PwUpstream: the sections in their order, then those of indexes */
    char **own;                 /* normalised glob patterns, or NULL */
    char **url_hosts;           /* "HOST" or "HOST:PORT", or NULL */
    PwUpstream url_source;      /* all zeros: the source of the links that pins and locks give */
    GPtrArray *indexes;         /* PwIndexConfig, in the config's order */
    GPtrArray *unused_defaults; /* the pattern of each [defaults] that matches no index */
    GHashTable *renames;        /* old name to new, normalised, with no cycles */
    GPtrArray *destinations;    /* PwDestination */
    PwPolicy policy;
} PwConfig;

/* With empty containers that own what is put in them. */
PwConfig *pw_config_new(void);
void pw_config_free(PwConfig *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwConfig, pw_config_free)

/* NULL if there is none of that name. */
const PwIndexConfig *pw_config_index(const PwConfig *config, const char *name);
/* Whether `own` names the project. */
bool pw_config_owns(const PwConfig *config, const char *project);
/* Those that the index asks for the project: its owner, and then any that are merged with that.
 * None for an `own` project. The array borrows them. */
PwUpstreams *pw_config_upstreams(const PwConfig *config, const PwIndexConfig *index,
                                 const char *project);
/* Sets each problem's severity by the policy of its index, or else by the mirror's. */
void pw_config_apply_policy(const PwConfig *config, PwProblems *problems);
