#include "cli/progress.h"

#include "base/text.h"
#include "cli/cli.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define TERMINAL_INTERVAL (G_USEC_PER_SEC / 10)
#define LOG_INTERVAL (30 * G_USEC_PER_SEC)
#define BAR_WIDTH 16
#define USUAL_COLUMNS 80

static int columns(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col
                                                                       : USUAL_COLUMNS;
}

void pw_progress_erase(PwProgressLine *line)
{
    if (line->is_drawn)
        fprintf(stderr, "\r%*s\r", columns() - 1, "");
    line->is_drawn = false;
}

static char *describe(const PwProgressLine *line, const PwProgress *progress, gint64 now)
{
    gint64 moved = progress->bytes_done - line->bytes_at_start;
    double rate = (double)moved * G_USEC_PER_SEC / (double)MAX(now - line->started, 1);
    g_autofree char *done = pw_text_size(progress->bytes_done);
    g_autofree char *total = pw_text_size(MAX(progress->bytes_total, progress->bytes_done));
    g_autofree char *speed = pw_text_size((gint64)rate);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s %u/%u  %s of %s  %s/s", progress->activity, progress->files_done,
                    progress->files_total, done, total, speed);
    if (rate >= 1 && progress->bytes_total > progress->bytes_done) {
        long left = (long)((double)(progress->bytes_total - progress->bytes_done) / rate) + 1;
        g_string_append_printf(text, "  %ld:%02ld left", left / 60, left % 60);
    }
    return g_string_free(text, false);
}

static void draw(PwProgressLine *line, const PwProgress *progress, const char *text)
{
    int room = columns() - 1;
    fputc('\r', stderr);
    if (room >= (int)strlen(text) + BAR_WIDTH + 1 && progress->bytes_total > 0) {
        bool coloured = pw_cli_has_colour();
        gint64 filled = BAR_WIDTH * progress->bytes_done / progress->bytes_total;
        fputs(coloured ? "\033[32m" : "", stderr);
        for (int i = 0; i < BAR_WIDTH; i++)
            fputc(i < filled ? '#' : '-', stderr);
        fputs(coloured ? "\033[0m " : " ", stderr);
        room -= BAR_WIDTH + 1;
    }
    fprintf(stderr, "%-*.*s", room, room, text);
    line->is_drawn = true;
}

static void on_progress(const PwProgress *progress, void *data)
{
    PwProgressLine *line = data;
    gint64 now = g_get_monotonic_time();
    if (progress->files_done == progress->files_total) {
        pw_progress_erase(line);
        line->started = 0;
        return;
    }
    bool starts = !line->started;
    if (starts) {
        line->started = line->shown = now;
        line->bytes_at_start = progress->bytes_done;
    }
    if (now - line->shown < (line->is_terminal ? TERMINAL_INTERVAL : LOG_INTERVAL) &&
        !(starts && line->is_terminal))
        return;
    line->shown = now;
    g_autofree char *text = describe(line, progress, now);
    if (line->is_terminal)
        draw(line, progress, text);
    else
        fprintf(stderr, "%s\n", text);
}

static void on_note(const char *text, void *data)
{
    g_autofree char *shown = g_strdelimit(pw_text_printable(text), "\n", ' ');
    pw_progress_erase(data);
    fprintf(stderr, "%s\n", shown);
}

void pw_progress_init(PwProgressLine *line)
{
    *line = (PwProgressLine){.events = {on_progress, on_note, line},
                             .is_terminal = isatty(STDERR_FILENO)};
}
