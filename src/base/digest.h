/* Message digests, as lower-case hex. */
#pragma once

#include "base/error.h"

typedef struct PwDigest PwDigest;

/* For the start of a program, before anything has used OpenSSL. */
void pw_digest_init(void);

/* `algorithm` is hashlib's name, such as "sha256" or "md5". NULL if it is unknown. */
PwDigest *pw_digest_new(const char *algorithm);
void pw_digest_update(PwDigest *digest, const void *data, size_t size);
char *pw_digest_finish(PwDigest *digest);
void pw_digest_free(PwDigest *digest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwDigest, pw_digest_free)

char *pw_digest_file(const char *algorithm, const char *path, GError **error);
char *pw_sha256(const void *data, size_t size);
/* Whether `text` is 64 lower-case hex digits, and so safe in a path. */
bool pw_sha256_is_valid(const char *text);
