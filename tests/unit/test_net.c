/* The network's policies, which need no socket. */
#include "net/credentials.h"
#include "net/headers.h"
#include "net/host.h"
#include "net/netrc.h"

static void test_retry_delay(void)
{
    static const struct {
        PwFailure failure;
        unsigned retries;
        double least, most;
    } rows[] = {
        {{PW_FAULT_CUT, 1, 0}, 5, 0.125, 0.25},
        {{PW_FAULT_STALLED, 2, 0}, 5, 0.25, 0.5},
        {{PW_FAULT_NO_CONNECTION, 5, 0}, 5, 2, 4},
        {{PW_FAULT_BUSY, 1, 0}, 5, 0.25, 0.5},
        {{PW_FAULT_BUSY, 5, 0}, 5, 4, 8},
        {{PW_FAULT_BUSY, 900, 0}, 1000, 15, 30},
        {{PW_FAULT_BUSY, 1, 7}, 5, 7, 7},
        {{PW_FAULT_BUSY, 5, 1}, 5, 4, 8},
        {{PW_FAULT_BUSY, 1, 300}, 5, 300, 300},
        {{PW_FAULT_BUSY, 1, 301}, 5, PW_RETRY_NEVER, PW_RETRY_NEVER},
        {{PW_FAULT_BUSY, 6, 0}, 5, PW_RETRY_NEVER, PW_RETRY_NEVER},
        {{PW_FAULT_CUT, 1, 0}, 0, PW_RETRY_NEVER, PW_RETRY_NEVER},
        {{PW_FAULT_NOT_FOUND, 1, 0}, 5, PW_RETRY_NEVER, PW_RETRY_NEVER},
        {{PW_FAULT_REFUSED, 1, 0}, 5, PW_RETRY_NEVER, PW_RETRY_NEVER},
        {{PW_FAULT_BLOCKED, 1, 0}, 5, PW_RETRY_NEVER, PW_RETRY_NEVER},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_assert_cmpfloat(pw_retry_delay(&rows[i].failure, rows[i].retries, 0), ==, rows[i].least);
        g_assert_cmpfloat(pw_retry_delay(&rows[i].failure, rows[i].retries, 1), ==, rows[i].most);
    }
}

static void test_statuses(void)
{
    static const struct {
        long status;
        PwFault fault;
    } rows[] = {
        {200, PW_FAULT_NONE},    {206, PW_FAULT_NONE},      {304, PW_FAULT_NONE},
        {204, PW_FAULT_REFUSED}, {401, PW_FAULT_REFUSED},   {403, PW_FAULT_REFUSED},
        {408, PW_FAULT_BUSY},    {404, PW_FAULT_NOT_FOUND}, {410, PW_FAULT_NOT_FOUND},
        {429, PW_FAULT_BUSY},    {500, PW_FAULT_BUSY},      {503, PW_FAULT_BUSY},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        g_assert_cmpint(pw_fault_of_status(rows[i].status), ==, rows[i].fault);
}

/* How many requests fail for good, one after another, until the host is given up on. */
static unsigned requests_until_down(bool has_answered, PwFault fault, unsigned answer_every)
{
    PwHost *host = pw_host_new("https://index.example");
    if (has_answered)
        pw_host_note_answer(host);
    unsigned count = 1;
    while (count < 100 &&
           !pw_host_note_failure(host, &(PwRequestFailures){0}, &(PwFailure){fault, 1, 0}, true))
        if (count++ % answer_every == 0)
            pw_host_note_answer(host);
    pw_host_free(host);
    return count;
}

static void test_host_down(void)
{
    g_assert_cmpuint(requests_until_down(true, PW_FAULT_NO_CONNECTION, 100), ==, 1);
    g_assert_cmpuint(requests_until_down(true, PW_FAULT_BLOCKED, 100), ==, 1);
    g_assert_cmpuint(requests_until_down(false, PW_FAULT_BUSY, 100), ==, 3);
    g_assert_cmpuint(requests_until_down(true, PW_FAULT_BUSY, 100), ==, 16);
    g_assert_cmpuint(requests_until_down(true, PW_FAULT_BUSY, 15), ==, 100);
}

static void test_one_bad_file_is_not_the_host(void)
{
    PwHost *host = pw_host_new("https://index.example");
    PwRequestFailures share = {0};
    for (unsigned count = 1; count <= 50; count++)
        g_assert_false(
            pw_host_note_failure(host, &share, &(PwFailure){PW_FAULT_STALLED, count, 0}, true));
    pw_host_free(host);
}

static void test_a_429_narrows_and_successes_widen(void)
{
    PwHost *host = pw_host_new("https://index.example");
    pw_host_slow_down(host, 20);
    g_assert_true(host->window == 10 && host->interval == 0);
    for (unsigned concurrency = 2; concurrency <= 40; concurrency++)
        pw_host_slow_down(host, concurrency);
    gint64 after_burst = host->interval;
    g_assert_true(host->window == 1 && after_burst > 0 && after_burst < G_TIME_SPAN_SECOND / 2);
    for (unsigned i = 0; i < 100; i++)
        pw_host_slow_down(host, 1);
    g_assert_cmpint(host->interval, ==, G_TIME_SPAN_SECOND);
    for (unsigned i = 0; i < 200; i++)
        pw_host_note_success(host);
    g_assert_true(host->window > 8 && host->interval == 0);
    pw_host_free(host);
}

static const PwUpstream *add_upstream(PwConfig *config, const char *url)
{
    PwUpstream *upstream = g_new0(PwUpstream, 1);
    upstream->url = g_strdup(url);
    g_ptr_array_add(config->upstreams, upstream);
    return upstream;
}

static void test_credentials(void)
{
    g_autoptr(PwConfig) config = pw_config_new();
    const PwUpstream *open = add_upstream(config, "https://index.example/open/simple/");
    add_upstream(config, "https://ann:p%40ss@index.example/a/simple/");
    const PwUpstream *bob = add_upstream(config, "https://bob:token@index.example/b/simple/");
    add_upstream(config, "http://cy:word@plain.example/simple/");
    const struct {
        const PwUpstream *asker;
        const char *url, *user, *password;
    } rows[] = {
        {NULL, "https://index.example/a/simple/six/", "ann", "p@ss"},
        {NULL, "https://INDEX.example:443/a/files/six.whl", "ann", "p@ss"},
        {NULL, "https://index.example/b/files/six.whl", "bob", "token"},
        {NULL, "https://index.example/open/simple/six/", "net", "rc"},
        {NULL, "https://index.example/files/six.whl", "ann", "p@ss"},
        {NULL, "http://index.example/a/simple/six/", NULL, NULL},
        {NULL, "https://index.example:8443/a/simple/six/", NULL, NULL},
        {NULL, "https://index.example.other.example/a/simple/", "net", "rc"},
        {NULL, "https://index.example@other.example/a/simple/", "index.example", ""},
        {bob, "https://index.example/a1b2/six.whl", "bob", "token"},
        {bob, "https://index.example/a/files/six.whl", "bob", "token"},
        {bob, "https://files.example/b/six.whl", "net", "rc"},
        {bob, "https://eve:own@index.example/b/six.whl", "eve", "own"},
        {open, "https://index.example/a1b2/six.whl", "net", "rc"},
        {open, "https://index.example/a/files/six.whl", "ann", "p@ss"},
        {NULL, "https://plain.example/simple/six/", "cy", "word"},
        {NULL, "https://plain.example:8443/simple/six/", NULL, NULL},
    };
    g_autoptr(PwCredentials) all = pw_credentials_new(config, "default login net password rc");
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(PwUrl) url = pw_url_parse(rows[i].url);
        PwLogin login = pw_credentials_for(all, rows[i].asker, url);
        g_assert_null(strchr(url->text, '@'));
        g_assert_cmpstr(login.user, ==, rows[i].user);
        g_assert_cmpstr(login.password, ==, rows[i].password);
    }
    g_assert_null(pw_url_parse("file:///srv/wheels/six.whl"));
    g_assert_null(pw_url_parse("ftp://index.example/six.whl"));
}

static void test_netrc(void)
{
    static const char *const rows[][3] = {
        {"machine h login u password p", "u", "p"},
        {"\xef\xbb\xbfmachine H\r\n\tuser u\r\n\tpassword p\r\n", "u", "p"},
        {"# machine h login no\nmachine h password #p login u # login no", "u", "#p"},
        {"machine h login \"a b\" password \"c\\\"d\\\\\"", "a b", "c\"d\\"},
        {"machine h login machine password default", "machine", "default"},
        {"machine h account u password p", "u", "p"},
        {"machine h login u account no password p", "u", "p"},
        {"macdef init\nmachine h login no\n\r\nmachine h login u", "u", NULL},
        {"default login no machine g login no machine h login u password p", "u", "p"},
        {"password no machine g login no default login u password \"p", "u", "p"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GPtrArray) entries = pw_netrc_parse(rows[i][0]);
        const PwNetrcEntry *entry = pw_netrc_find(entries, "h", NULL);
        g_assert_cmpstr(entry->user, ==, rows[i][1]);
        g_assert_cmpstr(entry->password, ==, rows[i][2]);
    }
    g_autoptr(GPtrArray) two = pw_netrc_parse("machine h login a password 1 machine h login b "
                                              "password 2 machine");
    g_assert_cmpstr(pw_netrc_find(two, "h", "b")->password, ==, "2");
    g_assert_null(pw_netrc_find(two, "g", NULL));
}

static void test_content_range(void)
{
    static const struct {
        const char *line;
        bool is_valid;
        gint64 start, total;
    } rows[] = {
        {"Content-Range: bytes 10-19/100\r\n", true, 10, 100},
        {"content-range:bytes 5000000000-5000000001/5000000002\n", true, 5000000000, 5000000002},
        {"Content-Range: bytes 10-19/*\r\n", true, 10, -1},
        {"Content-Range: bytes */100\r\n", false, 0, 0},
        {"Content-Range: bytes 19-10/100\r\n", false, 0, 0},
        {"Content-Range: bytes 10-100/100\r\n", false, 0, 0},
        {"Content-Range: bytes 0-1/99999999999999999999\r\n", false, 0, 0},
        {"Content-Type: text/html\r\n", false, 0, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        PwHeaders headers = {0};
        gint64 start = 0, total = 0;
        pw_headers_read_line(&headers, rows[i].line, strlen(rows[i].line));
        g_assert_cmpint(pw_headers_range(&headers, &start, &total), ==, rows[i].is_valid);
        g_assert_true(!rows[i].is_valid || (start == rows[i].start && total == rows[i].total));
        pw_headers_clear(&headers);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/net/retry-delay", test_retry_delay);
    g_test_add_func("/net/statuses", test_statuses);
    g_test_add_func("/net/host-down", test_host_down);
    g_test_add_func("/net/one-bad-file", test_one_bad_file_is_not_the_host);
    g_test_add_func("/net/credentials", test_credentials);
    g_test_add_func("/net/429", test_a_429_narrows_and_successes_widen);
    g_test_add_func("/net/netrc", test_netrc);
    g_test_add_func("/net/content-range", test_content_range);
    return g_test_run();
}
