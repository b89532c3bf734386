/* PEP 691 pages. */
#pragma once

#include "crawl/listing.h"

bool pw_json_page_read(PwListing *listing, const char *data, size_t size, GError **error);
