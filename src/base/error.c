#include "base/error.h"

#include <errno.h>

G_DEFINE_QUARK(pinwheel, pw_error)

bool pw_fail(GError **error, PwErrorCode code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(PW_ERROR, (int)code, format, args));
    va_end(args);
    return false;
}

bool pw_fail_errno(GError **error, const char *format, ...)
{
    int cause = errno;
    va_list args;
    va_start(args, format);
    g_autofree char *action = g_strdup_vprintf(format, args);
    va_end(args);
    return pw_fail(error, cause == ENOENT ? PW_ERROR_NOT_FOUND : PW_ERROR_FAILED, "%s: %s", action,
                   g_strerror(cause));
}

bool pw_fail_prefix(GError **error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *prefix = g_strdup_vprintf(format, args);
    va_end(args);
    g_prefix_error(error, "%s: ", prefix);
    return false;
}

bool pw_fail_with(GError **error, GError *cause)
{
    g_propagate_error(error, cause);
    return false;
}

bool pw_error_is(const GError *error, PwErrorCode code)
{
    return g_error_matches(error, PW_ERROR, (int)code);
}
