#include "model/layout.h"

#include <stddef.h>

const char *const pw_layout_page_files[] = {"index.json", "index.json.gz", "index.html",
                                            "index.html.gz", NULL};
const char *const pw_layout_own_folders[] = {PW_POOL_FOLDER, PW_BROWSE_FOLDER, NULL};
