#!/bin/sh
# Installs the Debian or Ubuntu packages that are missing from the named groups.
set -eu

packages_of() {
  case $1 in
  build) echo gcc g++ binutils make pkg-config libc6-dev bubblewrap curl libmicrohttpd-dev \
    libcjson-dev libsqlite3-dev libseccomp-dev libsodium-dev libinih-dev libcsv-dev \
    libglib2.0-dev libzstd-dev libicu-dev libuchardet-dev libdw-dev libcmark-gfm-dev \
    libcmark-gfm-extensions-dev libjs-codemirror libjs-katex fonts-katex libjose-dev \
    libcurl4-openssl-dev libsystemd-dev ca-certificates tzdata ;;
  test) echo apache2-bin python3-jsonschema python3-yaml python3-jwt python3-cryptography openapi-specification \
    check jq clang patch sqlite3 dpkg-dev man-db mount nginx openssl procps systemd ;;
  check) echo clang-format clang-tidy libclang-rt-dev chromium-headless-shell chromium-driver \
    node-typescript eslint pyflakes3 nats-server ;;
  nats) echo libnats-dev libssl-dev ;;
  bench) echo wrk nats-server libopenblas0-serial ;;
  systems) echo debootstrap rsync ;;
  *) echo "there is no group of packages called $1" >&2 && exit 2 ;;
  esac
}

wanted=
for group; do wanted="$wanted $(packages_of "$group")"; done

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian or Ubuntu. Install your system's equivalents of:$wanted" >&2
  exit 0
fi

missing=
for package in $wanted; do
  dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
    missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing the missing packages:$missing" >&2
as_root=
if [ "$(id -u)" != 0 ]; then
  as_root=sudo
  command -v sudo >/dev/null || {
    echo "There is no sudo here. Ask an administrator for: apt-get install$missing" >&2
    exit 1
  }
fi
$as_root apt-get update -qq
# shellcheck disable=SC2086 # one word a package
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing \
  >/dev/null

# The tests start these themselves, on loopback. Debian would leave them listening to the network.
[ -d /run/systemd/system ] || exit 0
for package in $missing; do
  case $package in nginx | nats-server) $as_root systemctl disable --now "$package" ;; esac
done
