/* The names that are pinwheel's own under the root. docs/tree.md has the whole tree. */
#pragma once

#define PW_POOL_FOLDER "packages"
#define PW_BROWSE_FOLDER "browse"
#define PW_STATE_FILE "state.json" /* in browse/INDEX */
#define PW_PURGED_FILE PW_BROWSE_FOLDER "/purged.json"
#define PW_ID_FILE ".pinwheel-id"

/* The files of an installer's page, in the order in which they are written. They go in its reverse,
 * so the JSON, from which a lost database is rebuilt, is there whenever any is. */
typedef enum {
    PW_PAGE_JSON,
    PW_PAGE_JSON_GZ,
    PW_PAGE_HTML,
    PW_PAGE_HTML_GZ,
    PW_PAGE_FILES,
} PwPageFile;

/* By PwPageFile, with a NULL after the last. */
extern const char *const pw_layout_page_files[];
/* The two folders above, with a NULL after them. */
extern const char *const pw_layout_own_folders[];
