#!/bin/sh
# usage: absent.sh PROGRAM
# Checks that a program built without NATS needs no libnats, and says why it refuses --nats.
set -eu
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

complain() { echo "without NATS: $*" >&2 && exit 1; }

readelf -d "$1" >"$folder/needs"
! grep -q libnats "$folder/needs" || complain "the program still needs libnats"
for command in worker "serve --listen 127.0.0.1:0 --workers 0 --data $folder/data"; do
  status=0
  # shellcheck disable=SC2086 # a command with its options
  said=$(timeout 60 "$1" $command --nats nats://127.0.0.1:0 2>&1) || status=$?
  case $status:$said in
  2:*"built without NATS"*) ;;
  *) complain "$command ended with $status: $said" ;;
  esac
done
echo "without NATS: it links, and refuses --nats"
