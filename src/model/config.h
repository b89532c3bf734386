/* The settings, checked and with their defaults filled in. Paths are absolute. */
#pragma once

#include "model/target.h"

typedef struct {
    unsigned major, minor; /* 0.0 for none */
} PwCuda;

/* Reads "13.0", "cu130" and the like. */
bool pw_cuda_parse(const char *text, PwCuda *cuda, GError **error);
/* "13.0", or NULL for none. */
char *pw_cuda_text(PwCuda cuda);

typedef struct {
    char *name;      /* NULL for the one in [mirror] */
    char *url;       /* http(s), perhaps with credentials, or file; a folder is a file URL too */
    char **projects; /* normalised glob patterns; NULL for the one in [mirror] */
} PwUpstream;

typedef struct {
    char *name;
    char **pins; /* paths; never NULL */
    PwTargets *targets;
    PwCuda cuda;
    bool dependencies, sdists, frozen;
    unsigned keep; /* 0 for all */
    char *stage;
    bool inspect;
    GPtrArray *gpus; /* PwGpu, or NULL */
    char *driver;    /* or NULL */
} PwIndexConfig;

typedef struct {
    char *name;
    char *to; /* an absolute path for a folder, else an rclone destination */
} PwDestination;

typedef struct {
    unsigned jobs, retries;
    unsigned timeout;                /* seconds without progress */
    gint64 rate_limit;               /* bytes a second over all connections; 0 for none */
    char *proxy, *ca_bundle, *netrc; /* each may be NULL */
} PwNetConfig;

typedef struct {
    char *path;      /* the config file */
    char *directory; /* its folder */
    char *root, *state;
    char *block, *metrics; /* or NULL */
    char *public_url;      /* where the root is served, without a final "/"; or NULL */
    PwNetConfig net;
    PwUpstream upstream;     /* its url is NULL if neither the config nor the build gives one */
    GPtrArray *upstreams;    /* PwUpstream, in the config's order */
    GPtrArray *indexes;      /* PwIndexConfig, in the config's order */
    GHashTable *renames;     /* old name to new, normalised, with no cycles */
    GPtrArray *destinations; /* PwDestination */
} PwConfig;

/* With empty containers that own what is put in them. */
PwConfig *pw_config_new(void);
void pw_config_free(PwConfig *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwConfig, pw_config_free)

/* NULL if there is none of that name. */
const PwIndexConfig *pw_config_index(const PwConfig *config, const char *name);
/* The one upstream that owns the project. */
const PwUpstream *pw_config_upstream(const PwConfig *config, const char *project);
