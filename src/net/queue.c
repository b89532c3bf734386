#include "base/fs.h"
#include "base/stop.h"
#include "net/internal.h"

/* What HTTP/2 asks every server to allow on one connection. */
#define MOST_STREAMS 100
/* One job makes one request at a time, and the default of 8 reaches MOST_STREAMS. */
#define STREAMS_PER_FURTHER_JOB 15
#define LONGEST_WAIT_MS 100
#define LARGEST_NETRC ((size_t)1024 * 1024)

static void free_cookie_jar(void *jar)
{
    curl_share_cleanup(jar);
}

PwNet *pw_net_new(const PwConfig *config, bool offline, const PwEvents *events)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    PwNet *net = g_new0(PwNet, 1);
    net->config = &config->net;
    net->mirror = config;
    net->events = events;
    net->offline = offline;
    net->route = pw_route_new(&config->net, events);
    g_autoptr(GBytes) netrc =
        net->route.netrc ? pw_fs_read(net->route.netrc, LARGEST_NETRC, NULL) : NULL;
    net->credentials = pw_credentials_new(config, netrc ? g_bytes_get_data(netrc, NULL) : "");
    net->cookie_jars = g_hash_table_new_full(NULL, NULL, NULL, free_cookie_jar);
    net->hosts = g_ptr_array_new_with_free_func((GDestroyNotify)pw_host_free);
    net->throttle.rate = config->net.rate_limit;
    net->multi = curl_multi_init();
    /* libcurl counts idle connections too, and closes one when it needs another. */
    curl_multi_setopt(net->multi, CURLMOPT_MAX_TOTAL_CONNECTIONS, (long)config->net.jobs);
    curl_multi_setopt(net->multi, CURLMOPT_MAXCONNECTS, (long)config->net.jobs);
    return net;
}

/* A failure of the whole queue is one of memory. It aborts, as GLib's do, rather than hang. */
static void check(CURLMcode code)
{
    if (code != CURLM_OK)
        g_error("libcurl cannot go on: %s", curl_multi_strerror(code));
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
    unsigned jobs = net->config->jobs;
    unsigned most_streams = MIN(1 + (jobs - 1) * STREAMS_PER_FURTHER_JOB, MOST_STREAMS);
    gint64 now = g_get_monotonic_time();
    if (now < host->not_before || host->running + 1 > host->window ||
        (needs_connection ? net->connections >= jobs : host->streams >= most_streams))
        return false;
    host->not_before = now + host->interval;
    host->running++;
    net->connections += needs_connection;
    host->streams += shares;
    g_queue_push_tail_link(&net->running, g_queue_pop_head_link(queue));
    pw_attempt_prepare(transfer, shares);
    check(curl_multi_add_handle(net->multi, transfer->attempt->easy));
    return true;
}

/* With CURLE_ABORTED_BY_CALLBACK, the transfer ends with `error` whatever the try has brought. */
static void stop_running(PwTransfer *transfer, CURLcode result, const GError *error)
{
    PwNet *net = transfer->net;
    if (!transfer->attempt->shares_connection || --transfer->host->streams == 0)
        net->connections--;
    transfer->host->running--;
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
        end_all(&host->further_tries, stop ?: host->down);
        end_all(&host->first_tries, stop ?: host->down);
    } else {
        while (try_to_start(net, &host->further_tries) ||
               (!host->further_tries.head && !pw_host_is_overloaded(host) &&
                try_to_start(net, &host->first_tries)))
            continue;
    }
}

static void end_backoffs(PwNet *net, const GError *stop)
{
    gint64 now = g_get_monotonic_time();
    for (GList *link = net->backing_off.head, *next; link; link = next) {
        PwTransfer *transfer = link->data;
        const GError *error = stop ?: (transfer->retrying_host ?: transfer->host)->down;
        next = link->next;
        if (now < transfer->retry_at && !error && transfer->sink)
            continue;
        g_queue_unlink(&net->backing_off, link);
        if (error)
            pw_transfer_end(transfer, error);
        else /* First, so that a slowed host that is down soon has a request with no try left. */
            g_queue_push_head_link(&transfer->host->further_tries, link);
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
    end_backoffs(net, stop);
    for (unsigned i = 0; i < net->hosts->len; i++)
        start_for_host(net, net->hosts->pdata[i], stop);
}

static void wait_for_network(PwNet *net)
{
    gint64 before = g_get_monotonic_time();
    gint64 wait_ms = LONGEST_WAIT_MS;
    for (unsigned i = 0; i < net->hosts->len; i++) {
        const PwHost *host = net->hosts->pdata[i];
        if (host->not_before > before)
            wait_ms = MIN(wait_ms, (host->not_before - before) / G_TIME_SPAN_MILLISECOND + 1);
    }
    curl_multi_poll(net->multi, NULL, 0, (int)wait_ms, NULL);
    /* A process that was suspended has not been waiting for the server. */
    net->stall_clock +=
        MIN(g_get_monotonic_time() - before, 2 * LONGEST_WAIT_MS * G_TIME_SPAN_MILLISECOND);
}

static void deliver_ended(PwNet *net)
{
    for (PwTransfer *transfer; (transfer = pop(&net->ended));)
        pw_transfer_deliver(transfer);
}

static bool shares_a_connection(const PwNet *net)
{
    PW_FOREACH(const PwHost, host, net->hosts)
        if (host->streams > 1)
            return true;
    return false;
}

/* libcurl 7.88 may read the replies of other streams, and set no timer to deliver them. Without a
 * second pass they would wait for the connection's next bytes, which costs a round trip. */
static void advance_transfers(PwNet *net)
{
    int running;
    check(curl_multi_perform(net->multi, &running));
    if (shares_a_connection(net))
        check(curl_multi_perform(net->multi, &running));
}

void pw_net_step(PwNet *net)
{
    g_autoptr(GError) stop = NULL;
    pw_stop_check(&stop);
    schedule(net, stop);
    if (!net->ended.head)
        wait_for_network(net);
    advance_transfers(net);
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
    g_hash_table_unref(net->cookie_jars);
    pw_credentials_free(net->credentials);
    g_free(net);
    curl_global_cleanup();
}
