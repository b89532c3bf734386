#include "publish/rclone.h"

#include "base/array.h"
#include "base/fs.h"
#include "base/stop.h"
#include "publish/redact.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXIT_NO_DIRECTORY 3
#define STOP_POLL_MS 100
#define LONGEST_MESSAGE 600

G_GNUC_PRINTF(2, 3) static void add_argument(GPtrArray *argv, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_ptr_array_add(argv, g_strdup_vprintf(format, values));
    va_end(values);
}

/* --retries would send a whole batch again; the low-level ones repeat only the failed request. */
static GPtrArray *make_argv(const char *program, const PwNetConfig *net,
                            const char *const *arguments, bool with_paths)
{
    GPtrArray *argv = g_ptr_array_new_with_free_func(g_free);
    add_argument(argv, "%s", program);
    add_argument(argv, "%s", arguments[0]);
    add_argument(argv, "--ask-password=false");
    add_argument(argv, "--retries=1");
    add_argument(argv, "--low-level-retries=%u", net->retries + 1);
    add_argument(argv, "--transfers=%u", MAX(net->jobs, 1));
    add_argument(argv, "--contimeout=%us", net->timeout);
    add_argument(argv, "--timeout=%us", net->timeout);
    if (with_paths) {
        add_argument(argv, "--files-from-raw=-");
        add_argument(argv, "--no-traverse");
    }
    for (arguments++; *arguments; arguments++)
        add_argument(argv, "%s", *arguments);
    g_ptr_array_add(argv, NULL);
    return argv;
}

/* rclone takes any option from the environment, where it may be meant for other jobs. These would
 * make it pass over files without a word, ask questions, or change the output that we read. */
static const char *const harmful_options[] = {
    "DRY_RUN",      "MAX_DEPTH",   "IGNORE_EXISTING",      "UPDATE",
    "COMPARE_DEST", "INTERACTIVE", "ERROR_ON_NO_TRANSFER", "PROGRESS",
};

static char **make_environment(const PwNetConfig *net)
{
    char **environment = g_get_environ();
    if (net->proxy) {
        environment = g_environ_setenv(environment, "HTTP_PROXY", net->proxy, true);
        environment = g_environ_setenv(environment, "HTTPS_PROXY", net->proxy, true);
    }
    if (net->ca_bundle)
        environment = g_environ_setenv(environment, "SSL_CERT_FILE", net->ca_bundle, true);
    for (size_t i = 0; i < G_N_ELEMENTS(harmful_options); i++) {
        g_autofree char *name = g_strconcat("RCLONE_", harmful_options[i], NULL);
        environment = g_environ_unsetenv(environment, name);
    }
    return environment;
}

/* Unlike a pipe it cannot block, nor be cut short by our death; unlike a file it leaves nothing. */
static PwFd memory_file(const GPtrArray *lines, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    PW_FOREACH(const char, line, lines)
        g_string_append_printf(text, "%s\n", line);
    PwFd fd = memfd_create("rclone", MFD_CLOEXEC);
    if (fd < 0 || pwrite(fd, text->str, text->len, 0) != (ssize_t)text->len) {
        pw_fail_errno(error, "cannot prepare to run rclone");
        pw_fd_clear(&fd);
    }
    return fd;
}

static void die_with_parent(void *parent)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != *(pid_t *)parent)
        _exit(EXIT_FAILURE);
}

/* After SIGTERM, rclone gives up its unfinished multipart uploads before it ends. */
static int collect_output(GPid child, int fd, GString *output)
{
    char buffer[64 * 1024];
    bool told_to_stop = false;
    for (ssize_t size = 1; size > 0;) {
        if (!told_to_stop && pw_stop_requested())
            told_to_stop = kill(child, SIGTERM) == 0;
        if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, STOP_POLL_MS) > 0 &&
            (size = read(fd, buffer, sizeof buffer)) > 0)
            g_string_append_len(output, buffer, size);
    }
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

/* The log ends with "Failed to COMMAND: CAUSE", which may take several lines. */
static char *last_error(const PwRclone *rclone, int log_fd)
{
    char log[64 * 1024] = "";
    off_t start = MAX(lseek(log_fd, 0, SEEK_END) - (off_t)sizeof log + 1, 0);
    if (pread(log_fd, log, sizeof log - 1, start) <= 0)
        return g_strdup("it gave no reason");
    const char *summary = g_strrstr(log, "Failed to ");
    g_autofree char *safe = pw_redact_destination(summary ? summary : log, rclone->to);
    g_strstrip(g_strdelimit(safe, "\n\t", ' '));
    size_t length = strlen(safe);
    return summary ? g_strndup(safe, LONGEST_MESSAGE)
                   : g_strdup(safe + length - MIN(length, LONGEST_MESSAGE));
}

static bool check_status(const PwRclone *rclone, int status, int log_fd, GError **error)
{
    if (!pw_stop_check(error))
        return false;
    if (status == 0)
        return true;
    if (WIFSIGNALED(status))
        return pw_fail(error, PW_ERROR_FAILED, "rclone was killed by signal %d", WTERMSIG(status));
    g_autofree char *message = last_error(rclone, log_fd);
    return pw_fail(error,
                   WEXITSTATUS(status) == EXIT_NO_DIRECTORY ? PW_ERROR_NOT_FOUND : PW_ERROR_FAILED,
                   "rclone exited with %d: %s", WEXITSTATUS(status), message);
}

GBytes *pw_rclone_run(const PwRclone *rclone, const char *const *arguments, const GPtrArray *paths,
                      GError **error)
{
    g_autofree char *program = g_find_program_in_path("rclone");
    if (!program) {
        pw_fail(error, PW_ERROR_FAILED,
                "rclone is not on the PATH: install it (Debian: rclone), or publish to a folder");
        return NULL;
    }
    g_autoptr(GPtrArray) argv = make_argv(program, rclone->net, arguments, paths != NULL);
    g_auto(GStrv) environment = make_environment(rclone->net);
    g_auto(PwFd) input = memory_file(paths, error);
    g_auto(PwFd) log = input < 0 ? -1 : memory_file(NULL, error);
    g_auto(PwFd) output_pipe = -1;
    pid_t self = getpid();
    GPid child;
    if (log < 0 || !g_spawn_async_with_pipes_and_fds(
                       NULL, (const char *const *)argv->pdata, (const char *const *)environment,
                       G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, die_with_parent, &self,
                       input, -1, log, NULL, NULL, 0, &child, NULL, &output_pipe, NULL, error))
        return NULL;
    g_autoptr(GString) output = g_string_new(NULL);
    if (!check_status(rclone, collect_output(child, output_pipe, output), log, error))
        return NULL;
    return g_string_free_to_bytes(g_steal_pointer(&output));
}
