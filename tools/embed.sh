#!/bin/sh
# Usage: embed.sh FILE.cl
# Prints C that defines the file's text as lcl_NAME_cl, with a zero byte after it.
set -eu
echo "const char lcl_$(basename "$1" .cl)_cl[] = {"
od -An -v -tu1 "$1" | sed 's/[0-9][0-9]*/(char)&,/g'
echo "0};"
