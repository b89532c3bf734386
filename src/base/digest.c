#include "base/digest.h"

#include "base/fs.h"
#include "base/stop.h"

#include <fcntl.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <pthread.h>
#include <unistd.h>

#define READ_SIZE (256 * 1024)

struct PwDigest {
    EVP_MD_CTX *context;
};

static EVP_MD *sha256_type;

/* The exit frees all memory at once, so OpenSSL need not free its tables first. */
void pw_digest_init(void)
{
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL);
}

static void fetch_sha256_type(void)
{
    sha256_type = EVP_MD_fetch(NULL, "SHA2-256", NULL);
}

/* To look the algorithm up takes longer than to hash a small file. */
static const EVP_MD *find_type(const char *algorithm)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fetch_sha256_type);
    if (g_str_equal(algorithm, "sha256"))
        return sha256_type;
    if (g_str_has_prefix(algorithm, "blake2"))
        return algorithm[strlen("blake2")] == 'b' ? EVP_blake2b512() : EVP_blake2s256();
    g_autofree char *name = g_strdelimit(g_strdup(algorithm), "_", '-');
    return EVP_get_digestbyname(name);
}

PwDigest *pw_digest_new(const char *algorithm)
{
    g_autoptr(PwDigest) digest = g_new(PwDigest, 1);
    digest->context = EVP_MD_CTX_new();
    const EVP_MD *type = find_type(algorithm);
    return type && EVP_DigestInit(digest->context, type) ? g_steal_pointer(&digest) : NULL;
}

void pw_digest_update(PwDigest *digest, const void *data, size_t size)
{
    EVP_DigestUpdate(digest->context, data, size);
}

char *pw_digest_finish(PwDigest *digest)
{
    unsigned char bytes[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    EVP_DigestFinal(digest->context, bytes, &size);
    char *hex = g_malloc0(2 * size + 1);
    for (size_t i = 0; i < size; i++) {
        hex[2 * i] = "0123456789abcdef"[bytes[i] >> 4];
        hex[2 * i + 1] = "0123456789abcdef"[bytes[i] & 15];
    }
    return hex;
}

void pw_digest_free(PwDigest *digest)
{
    EVP_MD_CTX_free(digest->context);
    g_free(digest);
}

static bool digest_stream(PwDigest *digest, int fd, const char *path, GError **error)
{
    g_autofree char *buffer = g_malloc(READ_SIZE);
    ssize_t size;
    while ((size = read(fd, buffer, READ_SIZE)) > 0) {
        if (!pw_stop_check(error))
            return false;
        pw_digest_update(digest, buffer, (size_t)size);
    }
    return size == 0 || pw_fail_errno(error, "cannot read %s", path);
}

char *pw_digest_file(const char *algorithm, const char *path, GError **error)
{
    g_autoptr(PwDigest) digest = pw_digest_new(algorithm);
    if (!digest) {
        pw_fail(error, PW_ERROR_FAILED, "unknown hash %s", algorithm);
        return NULL;
    }
    g_auto(PwFd) fd = pw_fs_open(path, O_RDONLY, error);
    return fd >= 0 && digest_stream(digest, fd, path, error) ? pw_digest_finish(digest) : NULL;
}

char *pw_sha256(const void *data, size_t size)
{
    g_autoptr(PwDigest) digest = pw_digest_new("sha256");
    pw_digest_update(digest, data, size);
    return pw_digest_finish(digest);
}

bool pw_sha256_is_valid(const char *text)
{
    return text && strspn(text, "0123456789abcdef") == 64 && !text[64];
}
