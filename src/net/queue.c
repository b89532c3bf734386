#include "base/stop.h"
#include "net/credentials.h"
#include "net/internal.h"

/* What HTTP/2 asks every server to allow on one connection. */
#define MOST_STREAMS 100
#define LONGEST_WAIT_MS 100

PwNet *pw_net_new(const PwConfig *config, bool offline, const PwEvents *events)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    PwNet *net = g_new0(PwNet, 1);
    net->config = &config->net;
    net->events = events;
    net->offline = offline;
    net->upstreams = pw_credentials_collect(config);
    net->hosts = g_ptr_array_new_with_free_func((GDestroyNotify)pw_host_free);
    net->throttle.rate = config->net.rate_limit;
    net->multi = curl_multi_init();
    /* libcurl counts idle connections too, and closes one when it needs another. */
    curl_multi_setopt(net->multi, CURLMOPT_MAX_TOTAL_CONNECTIONS, (long)config->net.jobs);
    curl_multi_setopt(net->multi, CURLMOPT_MAXCONNECTS, (long)config->net.jobs);
    return net;
}

void pw_net_check(CURLMcode code)
{
    if (code != CURLM_OK)
        g_error("libcurl cannot go on: %s", curl_multi_strerror(code));
}

PwHost *pw_net_host(PwNet *net, const char *origin)
{
    for (unsigned i = 0; i < net->hosts->len; i++) {
        PwHost *host = net->hosts->pdata[i];
        if (g_str_equal(host->origin, origin))
            return host;
    }
    g_ptr_array_add(net->hosts, pw_host_new(origin));
    return net->hosts->pdata[net->hosts->len - 1];
}

static PwTransfer *pop(GQueue *queue)
{
    GList *link = g_queue_pop_head_link(queue);
    return link ? link->data : NULL;
}

static bool try_to_start(PwNet *net, GQueue *queue)
{
    PwTransfer *transfer = g_queue_peek_head(queue);
    if (!transfer)
        return false;
    if (!transfer->sink) {
        pw_transfer_end(pop(queue), NULL);
        return true;
    }
    PwHost *host = transfer->host;
    bool shares = transfer->load == PW_LOAD_LIGHT && host->multiplexes;
    bool needs_connection = !shares || host->streams == 0;
    if (needs_connection ? net->connections >= net->config->jobs : host->streams >= MOST_STREAMS)
        return false;
    net->connections += needs_connection;
    host->streams += shares;
    g_queue_push_tail_link(&net->running, g_queue_pop_head_link(queue));
    pw_attempt_start(transfer, shares);
    return true;
}

/* With CURLE_ABORTED_BY_CALLBACK, the transfer ends with `error` whatever the try has brought. */
static void stop_running(PwTransfer *transfer, CURLcode result, const GError *error)
{
    PwNet *net = transfer->net;
    if (!transfer->attempt->shares_connection || --transfer->host->streams == 0)
        net->connections--;
    g_queue_unlink(&net->running, &transfer->link);
    if (result == CURLE_ABORTED_BY_CALLBACK || !transfer->sink)
        pw_transfer_end(transfer, error);
    else
        pw_transfer_conclude(transfer, result);
    pw_attempt_free(net, g_steal_pointer(&transfer->attempt));
}

static void end_all(GQueue *queue, const GError *error)
{
    for (PwTransfer *transfer; (transfer = pop(queue));)
        pw_transfer_end(transfer, error);
}

static void start_for_host(PwNet *net, PwHost *host, const GError *stop)
{
    if (stop || host->down) {
        end_all(&host->due, stop ?: host->down);
        end_all(&host->fresh, stop ?: host->down);
    } else if (g_get_monotonic_time() >= host->not_before) {
        while (try_to_start(net, &host->due) ||
               (!host->due.head && !pw_host_is_swamped(host) && try_to_start(net, &host->fresh)))
            continue;
    }
}

static void wake_rested(PwNet *net, const GError *stop)
{
    gint64 now = g_get_monotonic_time();
    for (GList *link = net->resting.head, *next; link; link = next) {
        PwTransfer *transfer = link->data;
        const GError *error = stop ?: transfer->failed_host->down;
        next = link->next;
        if (now < transfer->due_at && !error && transfer->sink)
            continue;
        g_queue_unlink(&net->resting, link);
        if (error)
            pw_transfer_end(transfer, error);
        else
            g_queue_push_tail_link(&transfer->host->due, link);
    }
}

static void check_running(PwNet *net, const GError *stop)
{
    for (GList *link = net->running.head, *next; link; link = next) {
        PwTransfer *transfer = link->data;
        bool is_receiving = transfer->attempt->state == PW_ATTEMPT_RECEIVING;
        const GError *error = stop || is_receiving ? stop : transfer->host->down;
        next = link->next;
        if (error || !transfer->sink)
            stop_running(transfer, CURLE_ABORTED_BY_CALLBACK, error);
        else if (pw_attempt_is_stalled(transfer))
            stop_running(transfer, CURLE_OPERATION_TIMEDOUT, NULL);
    }
}

static void collect_finished(PwNet *net)
{
    int left;
    for (const CURLMsg *message; (message = curl_multi_info_read(net->multi, &left));) {
        char *transfer = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
        stop_running((PwTransfer *)transfer, message->data.result, NULL);
    }
}

static void schedule(PwNet *net, const GError *stop)
{
    check_running(net, stop);
    wake_rested(net, stop);
    for (unsigned i = 0; i < net->hosts->len; i++)
        start_for_host(net, net->hosts->pdata[i], stop);
}

static void wait_for_network(PwNet *net)
{
    gint64 before = g_get_monotonic_time();
    curl_multi_poll(net->multi, NULL, 0, LONGEST_WAIT_MS, NULL);
    /* A process that was suspended has not been waiting for the server. */
    net->stall_clock +=
        MIN(g_get_monotonic_time() - before, 2 * LONGEST_WAIT_MS * G_TIME_SPAN_MILLISECOND);
}

static void deliver_ended(PwNet *net)
{
    for (PwTransfer *transfer; (transfer = pop(&net->ended));)
        pw_transfer_deliver(transfer);
}

void pw_net_step(PwNet *net)
{
    g_autoptr(GError) stop = NULL;
    pw_stop_check(&stop);
    schedule(net, stop);
    if (!net->ended.head)
        wait_for_network(net);
    int running;
    pw_net_check(curl_multi_perform(net->multi, &running));
    collect_finished(net);
    deliver_ended(net);
}

void pw_net_run(PwNet *net)
{
    while (net->unfinished > 0)
        pw_net_step(net);
}

void pw_net_wake(PwNet *net)
{
    curl_multi_wakeup(net->multi);
}

bool pw_net_has_room(const PwNet *net)
{
    return net->connections < net->config->jobs && net->unfinished == net->running.length;
}

void pw_net_free(PwNet *net)
{
    g_autoptr(GError) stop = g_error_new_literal(PW_ERROR, PW_ERROR_STOPPED, "abandoned");
    while (net->unfinished > 0) {
        schedule(net, stop);
        deliver_ended(net);
    }
    curl_multi_cleanup(net->multi);
    g_ptr_array_unref(net->hosts);
    g_ptr_array_unref(net->upstreams);
    g_free(net);
    curl_global_cleanup();
}
