#include "db/grace.h"

#include "base/clock.h"
#include "db/internal.h"

/* Only the clock can tell how long a machine was off, and a wrong clock is likeliest at boot. */
#define LONGEST_TRUSTED_DOWNTIME (24 * 60 * 60)

typedef struct {
    gint64 run;
    gint64 clock; /* at its start */
    PwBoot boot;
    gint64 seconds; /* that it took; -1 if it has no end */
    gint64 time;    /* of its start, counted from the first run's, with the jumps taken out */
} Moment;

void pw_db_note_boot(PwDb *db, gint64 run)
{
    PwBoot boot = pw_clock_boot();
    pw_sql_run(db->sql, "REPLACE INTO run_boots VALUES (?1, ?2, ?3)", "ltl", run, boot.id,
               boot.booted_at);
}

static gint64 seconds_between(const Moment *earlier, const Moment *later)
{
    gint64 by_clock = later->clock - earlier->clock;
    if (!*earlier->boot.id || !*later->boot.id)
        return by_clock;
    if (g_str_equal(earlier->boot.id, later->boot.id))
        return by_clock - (later->boot.booted_at - earlier->boot.booted_at);
    gint64 uptime = later->clock - later->boot.booted_at;
    return CLAMP(by_clock, uptime, uptime + LONGEST_TRUSTED_DOWNTIME);
}

static void append(GArray *moments, Moment moment)
{
    const Moment *last = moments->len ? &g_array_index(moments, Moment, moments->len - 1) : NULL;
    moment.time = last ? last->time + seconds_between(last, &moment) : 0;
    g_array_append_val(moments, moment);
}

/* Every run, and then the present. */
static GArray *load_moments(PwDb *db)
{
    GArray *moments = g_array_new(false, false, sizeof(Moment));
    g_auto(PwRows) rows =
        pw_sql_query(db->sql,
                     "SELECT id, strftime('%s', started_at), coalesce(seconds, -1),"
                     " coalesce(boot_id, ''), booted_at"
                     " FROM runs LEFT JOIN run_boots ON run_id = id ORDER BY id",
                     "");
    while (pw_rows_next(&rows)) {
        Moment moment = {.run = pw_rows_number(&rows, 0),
                         .clock = pw_rows_number(&rows, 1),
                         .seconds = pw_rows_number(&rows, 2),
                         .boot.booted_at = pw_rows_number(&rows, 4)};
        g_strlcpy(moment.boot.id, pw_rows_text(&rows, 3), sizeof moment.boot.id);
        append(moments, moment);
    }
    append(moments, (Moment){.clock = pw_clock_seconds(), .boot = pw_clock_boot()});
    return moments;
}

gint64 pw_db_last_run_before(PwDb *db, gint64 seconds)
{
    g_autoptr(GArray) moments = load_moments(db);
    gint64 now = g_array_index(moments, Moment, moments->len - 1).time;
    gint64 found = 0, latest = G_MININT64;
    for (unsigned i = 0; i + 1 < moments->len; i++) {
        const Moment *moment = &g_array_index(moments, Moment, i);
        /* Runs with no boot on record can still be out of order. Their clock was wrong. */
        if (moment->time < latest || moment->time > now)
            continue;
        latest = moment->time;
        gint64 end = moment->seconds < 0 ? moment[1].time : moment->time + moment->seconds;
        if (MAX(end, moment->time) <= now - seconds)
            found = moment->run;
    }
    return found;
}
