#include "gate/evidence.h"

PwEvidence *pw_evidence_new(const PwIndexConfig *config)
{
    PwEvidence *evidence = g_new(PwEvidence, 1);
    *evidence = (PwEvidence){
        .config = config,
        .is_configured = true,

        .old_yanks = pw_index_new(config->name),
        .once_blocked = pw_index_new(config->name),
        .reasons = pw_reasons_new(),
        .open = pw_problems_new(),
        .former_sha256 = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .taken_paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .not_in_pool = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return evidence;
}

void pw_evidence_free(PwEvidence *evidence)
{
    g_clear_pointer(&evidence->lists, g_ptr_array_unref);
    pw_index_free(evidence->old_yanks);
    pw_index_free(evidence->once_blocked);
    g_ptr_array_unref(evidence->reasons);
    pw_problems_unref(evidence->open);
    g_free(evidence->settings_digest);
    g_clear_pointer(&evidence->arrivals, g_hash_table_unref);
    g_hash_table_unref(evidence->former_sha256);
    g_hash_table_unref(evidence->taken_paths);
    g_hash_table_unref(evidence->not_in_pool);
    g_clear_pointer(&evidence->source_lists, g_ptr_array_unref);
    g_free(evidence);
}
