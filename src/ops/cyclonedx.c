#include "ops/cyclonedx.h"

#include "base/json.h"
#include "resolve/release_graph.h"

#define SPEC_VERSION "1.6"
#define INDEX_REFERENCE "index"

static json_t *purl(PwEntry *entry)
{
    g_autofree char *version =
        g_uri_escape_string(pw_version_text(entry->name->version), NULL, false);
    return json_sprintf("pkg:pypi/%s@%s", entry->name->project, version);
}

static json_t *hash(PwFile *file)
{
    return json_pack("{ss ss}", "alg", "SHA-256", "content", file->sha256);
}

static json_t *distribution(const PwExport *export, PwFile *file)
{
    g_autofree char *url = pw_export_file_url(export, file);
    return json_pack("{ss so ss s[o]}", "type", "distribution", "url", pw_json_text(url), "comment",
                     file->name->text, "hashes", hash(file));
}

static json_t *licenses(const PwMetadata *metadata)
{
    json_t *text = pw_json_text(metadata->license);
    return metadata->is_license_expression
               ? json_pack("[{so ss}]", "expression", text, "acknowledgement", "declared")
               : json_pack("[{s{so ss}}]", "license", "name", text, "acknowledgement", "declared");
}

static json_t *property(const char *name, const char *value)
{
    return json_pack("{ss so}", "name", name, "value", pw_json_text(value));
}

static json_t *component(const PwExport *export, const PwEntryArray *entries, unsigned start)
{
    PwEntry *first = entries->pdata[start];
    json_t *hashes = json_array(), *files = json_array();
    const PwMetadata *licensed = NULL;
    for (unsigned i = start, end = pw_entry_array_release_end(entries, start); i < end; i++) {
        PwFile *file = entries->pdata[i]->file;
        json_array_append_new(hashes, hash(file));
        json_array_append_new(files, distribution(export, file));
        licensed = licensed || !file->metadata->license ? licensed : file->metadata;
    }
    json_t *properties =
        json_pack("[o]", property("pinwheel:origin", pw_origin_text(first->origin)));
    if (pw_entry_yanked(first))
        json_array_append_new(properties, property("pinwheel:yanked", pw_entry_yanked(first)));
    const char *summary = first->file->metadata->summary;
    return json_pack("{ss so ss ss so* so so so* so so}", "type", "library", "bom-ref", purl(first),
                     "name", first->name->project, "version", pw_version_text(first->name->version),
                     "description", summary ? pw_json_text(summary) : NULL, "purl", purl(first),
                     "hashes", hashes, "licenses", licensed ? licenses(licensed) : NULL,
                     "externalReferences", files, "properties", properties);
}

/* Takes `reference`. */
static json_t *dependency(json_t *reference, const PwIndex *needs)
{
    json_t *references = json_array();
    g_autoptr(PwEntryArray) releases = pw_index_entries(needs);
    PW_FOREACH(PwEntry, release, releases)
        json_array_append_new(references, purl(release));
    return json_pack("{so so}", "ref", reference, "dependsOn", references);
}

/* The index itself depends on what is pinned, and on each release that nothing else leads to. */
static json_t *dependencies(const PwExport *export, const PwEntryArray *entries)
{
    g_autoptr(GPtrArray) lists = export->list
                                     ? g_ptr_array_new()
                                     : pw_mirror_read_pins(export->mirror, export->config, NULL);
    if (export->list)
        g_ptr_array_add(lists, (void *)export->list);
    g_autoptr(PwReleaseGraph) graph =
        pw_release_graph_new(export->config->targets, export->files, lists);
    json_t *all = json_array();
    g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < entries->len; i = pw_entry_array_release_end(entries, i)) {
        const PwIndex *needs = g_hash_table_lookup(graph->needs, entries->pdata[i]);
        json_array_append_new(all, dependency(purl(entries->pdata[i]), needs));
        g_autoptr(PwEntryArray) releases = pw_index_entries(needs);
        PW_FOREACH(PwEntry, release, releases)
            g_hash_table_add(needed, (void *)release);
    }
    for (unsigned i = 0; i < entries->len; i = pw_entry_array_release_end(entries, i))
        if (!g_hash_table_contains(needed, entries->pdata[i]))
            pw_index_put(graph->pinned, entries->pdata[i]);
    json_array_insert_new(all, 0, dependency(json_string(INDEX_REFERENCE), graph->pinned));
    return all;
}

/* It has no time or serial number, so that one snapshot always gives the same bytes. */
static json_t *metadata(const PwExport *export)
{
    json_t *subject = json_pack("{ss ss so so}", "type", "platform", "bom-ref", INDEX_REFERENCE,
                                "name", pw_json_text(export->files->name), "version",
                                json_sprintf("%u", export->files->snapshot));
    if (export->list)
        json_object_set_new(subject, "properties",
                            json_pack("[o]", property("pinwheel:pins", export->list->name)));
    return json_pack("{s{s[{ss ss ss}]} so}", "tools", "components", "type", "application", "name",
                     PACKAGE_NAME, "version", PACKAGE_VERSION, "component", subject);
}

bool pw_export_cyclonedx(const PwExport *export, GString *out, GError **error G_GNUC_UNUSED)
{
    json_t *components = json_array();
    g_autoptr(PwEntryArray) entries = pw_index_entries(export->files);
    for (unsigned i = 0; i < entries->len; i = pw_entry_array_release_end(entries, i))
        json_array_append_new(components, component(export, entries, i));
    g_autoptr(json_t) bill =
        json_pack("{ss ss si so so so}", "bomFormat", "CycloneDX", "specVersion", SPEC_VERSION,
                  "version", 1, "metadata", metadata(export), "components", components,
                  "dependencies", dependencies(export, entries));
    g_autofree char *text = json_dumps(bill, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    g_string_append_c(g_string_append(out, text), '\n');
    return true;
}
