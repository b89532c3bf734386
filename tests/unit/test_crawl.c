/* Upstreams that cannot be asked. The network is off throughout. */
#include "crawl/crawl.h"

static void assert_unusable(const char *url, const char *words)
{
    g_autoptr(PwConfig) config = pw_config_new();
    config->upstream.url = g_strdup(url);
    config->net.jobs = 1;
    g_autoptr(PwNet) net = pw_net_new(config, true, NULL);
    g_autoptr(PwCrawler) crawler = pw_crawler_new(net, NULL, true);
    PwProjectKey key = {&config->upstream, "a"};
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_ptr_array_add(keys, &key);
    g_autoptr(GPtrArray) projects = pw_crawler_read(crawler, keys);
    g_autoptr(PwProject) project = projects->pdata[0];
    g_assert_error(project->error, PW_ERROR, PW_ERROR_FAILED);
    g_assert_nonnull(strstr(project->error->message, words));
    g_assert_null(strstr(project->error->message, "secret"));
    g_assert_null(strstr(project->upstream, "secret"));
}

static void test_unusable_upstreams(void)
{
    assert_unusable(NULL, "set `upstream`");
    assert_unusable("ftp://me:secret@index.example/", "not an http, https or file URL");
    assert_unusable("https://me:secret@index.example/simple", "--offline");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/crawl/unusable-upstreams", test_unusable_upstreams);
    return g_test_run();
}
