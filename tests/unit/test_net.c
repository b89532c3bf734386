/* The network's policies, which need no socket. */
#include "net/credentials.h"
#include "net/headers.h"
#include "net/host.h"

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
        {{PW_FAULT_BARRED, 1, 0}, 5, PW_RETRY_NEVER, PW_RETRY_NEVER},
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
           !pw_host_note_failure(host, &(PwStreakShare){0}, &(PwFailure){fault, 1, 0}, true))
        if (count++ % answer_every == 0)
            pw_host_note_answer(host);
    pw_host_free(host);
    return count;
}

static void test_host_down(void)
{
    g_assert_cmpuint(requests_until_down(true, PW_FAULT_NO_CONNECTION, 100), ==, 1);
    g_assert_cmpuint(requests_until_down(true, PW_FAULT_BARRED, 100), ==, 1);
    g_assert_cmpuint(requests_until_down(false, PW_FAULT_BUSY, 100), ==, 3);
    g_assert_cmpuint(requests_until_down(true, PW_FAULT_BUSY, 100), ==, 16);
    g_assert_cmpuint(requests_until_down(true, PW_FAULT_BUSY, 15), ==, 100);
}

static void test_one_bad_file_is_not_the_host(void)
{
    PwHost *host = pw_host_new("https://index.example");
    PwStreakShare share = {0};
    for (unsigned count = 1; count <= 50; count++)
        g_assert_false(
            pw_host_note_failure(host, &share, &(PwFailure){PW_FAULT_STALLED, count, 0}, true));
    pw_host_free(host);
}

static void test_credentials(void)
{
    static const struct {
        const char *url, *user, *password;
        bool may_use_netrc;
    } rows[] = {
        {"https://index.example/a/simple/six/", "ann", "p@ss", false},
        {"https://INDEX.example:443/a/files/six.whl", "ann", "p@ss", false},
        {"https://index.example/b/files/six.whl", "bob", "token", false},
        {"https://index.example/open/simple/six/", NULL, NULL, true},
        {"https://index.example/files/six.whl", "ann", "p@ss", false},
        {"http://index.example/a/simple/six/", NULL, NULL, false},
        {"https://index.example:8443/a/simple/six/", NULL, NULL, false},
        {"https://index.example.other.example/a/simple/", NULL, NULL, true},
        {"https://index.example@other.example/a/simple/", NULL, NULL, true},
    };
    g_autoptr(GPtrArray) upstreams = g_ptr_array_new_with_free_func((GDestroyNotify)pw_url_free);
    g_ptr_array_add(upstreams, pw_url_parse("https://index.example/open/simple/"));
    g_ptr_array_add(upstreams, pw_url_parse("https://ann:p%40ss@index.example/a/simple/"));
    g_ptr_array_add(upstreams, pw_url_parse("https://bob:token@index.example/b/simple/"));
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(PwUrl) url = pw_url_parse(rows[i].url);
        PwLogin login = pw_credentials_for(upstreams, url);
        g_assert_null(strchr(url->text, '@'));
        g_assert_cmpstr(login.user, ==, rows[i].user);
        g_assert_cmpstr(login.password, ==, rows[i].password);
        g_assert_cmpint(login.may_use_netrc, ==, rows[i].may_use_netrc);
    }
    g_assert_null(pw_url_parse("file:///srv/wheels/six.whl"));
    g_assert_null(pw_url_parse("ftp://index.example/six.whl"));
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
    g_test_add_func("/net/content-range", test_content_range);
    return g_test_run();
}
