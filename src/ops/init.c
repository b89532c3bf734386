#include "ops/init.h"

#include "base/batch.h"
#include "base/embedded.h"

/* In a checkout the mirror is built beside config/; elsewhere it goes beside the config. */
static GString *starter_text(const char *name)
{
    g_autofree char *source = g_build_filename("config", name, NULL);
    GString *text = g_string_new(pw_embedded_text(source));
    g_string_replace(text, "= ../mirror/", "= ", 0);
    return text;
}

bool pw_init(const char *directory, GPtrArray *written, GError **error)
{
    const char *names[] = {"pinwheel.conf", "pins/starter.txt"};
    g_autoptr(PwBatch) batch = pw_batch_new(directory);
    for (unsigned i = 0; i < G_N_ELEMENTS(names); i++) {
        g_ptr_array_add(written, g_build_filename(directory, names[i], NULL));
        if (g_file_test(written->pdata[i], G_FILE_TEST_EXISTS))
            return pw_fail(error, PW_ERROR_USAGE, "%s exists already; give another folder",
                           (const char *)written->pdata[i]);
    }
    for (unsigned i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GBytes) text = g_string_free_to_bytes(starter_text(names[i]));
        if (!pw_batch_write(batch, written->pdata[i], text, error))
            return false;
    }
    return pw_batch_commit(batch, error);
}
