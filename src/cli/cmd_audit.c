#include "base/clock.h"
#include "base/text.h"
#include "cli/commands.h"
#include "ops/audit.h"

static json_t *finding_document(const PwAuditFinding *found)
{
    const PwFlaw *flaw = found->flaw;
    json_t *aliases = json_array();
    for (char **alias = flaw->ids + 1; *alias; alias++)
        json_array_append_new(aliases, pw_json_text(*alias));
    return json_pack("{so ss ss so so so so sb so so}", "index", pw_json_text(found->index),
                     "project", found->entry->name->project, "version",
                     pw_version_text(found->entry->name->version), "id", pw_json_text(flaw->ids[0]),
                     "aliases", aliases, "fixed", pw_json_text(flaw->fixed), "summary",
                     pw_json_text(flaw->summary), "malware", pw_advisory_is_malware(flaw->ids[0]),
                     "place", pw_json_text(found->place), "chain", pw_json_text(found->chain));
}

static void write_release(PwCli *cli, const PwAuditFinding *found)
{
    g_autofree char *release = pw_filename_release_text(found->entry->name);
    const char *origin =
        found->entry->origin == PW_ORIGIN_LOCAL ? "an added wheel" : "no pin asks for it now";
    pw_cli_line(cli, "%s: %s (%s)", found->index, release, found->chain ?: found->place ?: origin);
}

static void write_flaw(PwCli *cli, const PwFlaw *flaw)
{
    g_autofree char *aliases = g_strjoinv(", ", flaw->ids + 1);
    const char *no_fix = pw_advisory_is_malware(flaw->ids[0])
                             ? "malware, which the next sync takes out"
                             : "no fix is known";
    pw_cli_line(cli, "  %s%s%s%s: %s%s", flaw->ids[0], *aliases ? " (" : "", aliases,
                *aliases ? ")" : "", flaw->fixed ? "fixed in " : no_fix, flaw->fixed ?: "");
    if (*flaw->summary)
        pw_cli_line(cli, "    %s", flaw->summary);
}

static void write_totals(PwCli *cli, const PwAudit *audit)
{
    g_autofree char *modified = pw_clock_format(audit->modified);
    json_object_set_new(cli->document, "dump",
                        json_pack("{ss si si}", "modified", modified, "records",
                                  (int)audit->records, "skipped", (int)audit->skipped));
    g_autofree char *allowed = g_strdup_printf(", and %u allowed", audit->allowed);
    pw_cli_line(cli, "checked %u release%s against %u record%s from %.10s: %u finding%s%s",
                audit->releases, pw_text_plural(audit->releases), audit->records,
                pw_text_plural(audit->records), modified, audit->findings->len,
                pw_text_plural(audit->findings->len), audit->allowed ? allowed : "");
}

bool pw_command_audit(PwCli *cli, GError **error)
{
    g_auto(PwAudit) audit = {0};
    if (!pw_cli_open(cli, error) || !pw_audit(cli->mirror, cli->args, &audit, error))
        return false;
    json_t *findings = pw_cli_json_array(cli, "findings");
    const PwAuditFinding *previous = NULL;
    PW_FOREACH_VALUE(const PwAuditFinding, found, audit.findings) {
        json_array_append_new(findings, finding_document(found));
        if (!previous || previous->entry != found->entry || previous->index != found->index)
            write_release(cli, found);
        write_flaw(cli, found->flaw);
        previous = found;
    }
    json_object_update_new(cli->document, json_pack("{si si}", "checked", (int)audit.releases,
                                                    "allowed", (int)audit.allowed));
    write_totals(cli, &audit);
    return true;
}
