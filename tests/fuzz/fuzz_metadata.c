/* A METADATA file, and with it requirements. What we keep of it must parse back to the same. */
#include "fuzz.h"

#include "pep/metadata.h"
#include "pep/name.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(PwMetadata) metadata = pw_metadata_parse((const char *)data, size, &error);
    if (!fuzz_parsed(metadata, error))
        return 0;
    g_assert_true(pw_name_is_valid(metadata->project));
    g_assert_true(g_utf8_validate(metadata->headers, -1, NULL));
    g_autoptr(PwMetadata) again =
        pw_metadata_parse(metadata->headers, strlen(metadata->headers), NULL);
    g_assert_nonnull(again);
    g_assert_cmpstr(again->headers, ==, metadata->headers);
    g_assert_cmpstr(again->summary, ==, metadata->summary);
    g_assert_cmpuint(again->requires->len, ==, metadata->requires->len);
    g_assert_true(again->is_static == metadata->is_static);
    return 0;
}
