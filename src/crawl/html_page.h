/* PEP 503 pages, and the directory listings of web servers. */
#pragma once

#include "crawl/listing.h"

bool pw_html_page_read(PwListing *listing, const char *data, size_t size, GError **error);
