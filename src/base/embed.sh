#!/bin/sh
# Prints a C file that holds the given files, for base/embedded.h.
set -eu

echo '#include "base/embedded.h"'
number=0
for path; do
    number=$((number + 1))
    echo "static const unsigned char file${number}[] = {"
    od -An -v -tu1 "$path" | sed 's/[0-9][0-9]*/&,/g'
    echo '0};'
done

echo 'const PwEmbedded pw_embedded_files[] = {'
number=0
for path; do
    number=$((number + 1))
    echo "{\"$path\", (const char *)file$number},"
done
echo '{0, 0}};'
