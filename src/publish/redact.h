/* rclone quotes its destination in errors, and a connection string can hold keys. */
#pragma once

/* `text` without the values of the parameters of `to`, but for a few that are never secret. */
char *pw_redact_destination(const char *text, const char *to);
