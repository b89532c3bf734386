/* Projects that their upstream has quarantined (PEP 792) are blocked for as long as it says so. */
#pragma once

#include "model/block_list.h"
#include "resolve/catalogue.h"

/* Imposes or lifts the project's ban, by the page that was just read. */
void pw_quarantine_note(PwBlockList *blocked, const PwProject *project);
/* Wants the page of each quarantined project, which no index may ask for any more. */
void pw_quarantine_want_pages(const PwBlockList *blocked, PwCatalogue *catalogue);
