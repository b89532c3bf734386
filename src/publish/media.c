#include "publish/media.h"

#include "model/layout.h"

#include <glib.h>

#define FOR_EVER "public, max-age=31536000, immutable"
#define BRIEFLY "public, max-age=60"

/* The first row that fits counts, and the last of each part fits all. A .gz is sent as a file in
 * its own right: with a Content-Encoding, stores and clients differ on whether to unpack it. */
static const struct {
    PwPart part;
    const char *suffix;
    PwMedia media;
} kinds[] = {
    {PW_PART_POOL, ".metadata", {"text/plain; charset=utf-8", FOR_EVER}},
    {PW_PART_POOL, "", {"application/octet-stream", FOR_EVER}},
    {PW_PART_INSTALLER_PAGE, ".json", {"application/vnd.pypi.simple.v1+json", BRIEFLY}},
    {PW_PART_INSTALLER_PAGE, ".html", {"text/html; charset=utf-8", BRIEFLY}},
    {PW_PART_INSTALLER_PAGE, "", {"application/gzip", BRIEFLY}},
    {PW_PART_PEOPLE_PAGE, ".css", {"text/css; charset=utf-8", BRIEFLY}},
    {PW_PART_PEOPLE_PAGE, ".js", {"text/javascript; charset=utf-8", BRIEFLY}},
    {PW_PART_PEOPLE_PAGE, ".svg", {"image/svg+xml", BRIEFLY}},
    {PW_PART_PEOPLE_PAGE, ".json", {"application/json", BRIEFLY}},
    {PW_PART_PEOPLE_PAGE, ".html", {"text/html; charset=utf-8", BRIEFLY}},
    {PW_PART_PEOPLE_PAGE, ".gz", {"application/gzip", BRIEFLY}},
    {PW_PART_PEOPLE_PAGE, "", {"application/octet-stream", BRIEFLY}},
    {PW_PART_RECORD, "", {"application/json", "no-store"}},
};

PwPart pw_media_part(const char *path)
{
    if (g_str_has_prefix(path, PW_POOL_FOLDER "/"))
        return PW_PART_POOL;
    if (g_str_has_prefix(path, PW_BROWSE_FOLDER "/"))
        return PW_PART_PEOPLE_PAGE;
    if (strchr(path, '/'))
        return PW_PART_INSTALLER_PAGE;
    return path[0] == '.' ? PW_PART_RECORD : PW_PART_PEOPLE_PAGE;
}

const PwMedia *pw_media_of(const char *path)
{
    PwPart part = pw_media_part(path);
    unsigned row = 0;
    while (kinds[row].part != part || !g_str_has_suffix(path, kinds[row].suffix))
        row++;
    return &kinds[row].media;
}
