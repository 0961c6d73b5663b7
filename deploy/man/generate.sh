#!/bin/sh
# usage: generate.sh PROGRAM PREFIX
# Prints the man page, with the program's own help in place of the template's @COMMANDS@ line.
set -eu
here=$(dirname "$0") program=$1 prefix=$2

version=$("$program" --version)
overview=$("$program" --help)
# A name is one or two words in lower case; an operand is in capitals, and a summary starts with one.
names=$(printf '%s\n' "$overview" | LC_ALL=C sed -nE 's/^  ([a-z-]+( [a-z-]+)?)( .*)?$/\1/p')

sed -e '/^@COMMANDS@$/,$d' -e "s|@VERSION@|$version|" "$here/attnjudge.1.in"
printf '%s\n' "$names" | while read -r name; do
  # shellcheck disable=SC2086 # a name can be two words
  help=$("$program" $name --help </dev/null)
  printf '%s\n' "$help" | sed 's/\\/\\e/g; s/-/\\-/g' | LC_ALL=C awk -f "$here/command.awk"
done
sed -e '1,/^@COMMANDS@$/d' -e "s|@PREFIX@|$prefix|" "$here/attnjudge.1.in"
