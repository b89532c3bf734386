/* Reads a member of a zip file at any offset, in a few megabytes of memory. */
#pragma once

#include "base/zip.h"
#include "inspect/bytes.h"

typedef struct PwMemberReader PwMemberReader;

/* Here and in its views, PW_ERROR_INVALID means that the member is at fault. */
PwMemberReader *pw_member_reader_open(zip_t *zip, const zip_stat_t *member, GError **error);
void pw_member_reader_close(PwMemberReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwMemberReader, pw_member_reader_close)

PwByteSource pw_member_reader_source(PwMemberReader *reader);
