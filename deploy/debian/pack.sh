#!/bin/sh
# usage: pack.sh STAGE VERSION FOLDER [PROGRAM...]
# Packs what is installed in STAGE/root into FOLDER, and prints the package's path. The package
# depends on the libraries of its own program and of each PROGRAM.
set -eu
umask 022
here=$(dirname "$0") stage=$1 version=$2 folder=$3
shift 3
root=$stage/root
command -v dpkg-shlibdeps >/dev/null || { echo "make deb needs the dpkg-dev package" >&2 && exit 1; }

strip "$root/usr/bin/attnjudge"
gzip -9n "$root/usr/share/man/man1/attnjudge.1"
size=$(du -sk "$root" | cut -f 1)

# dpkg-shlibdeps runs only in a source package's folder, and on files that have a DEBIAN above them.
mkdir "$stage/debian" "$stage/programs" "$stage/programs/DEBIAN" "$root/DEBIAN"
touch "$stage/debian/control"
cp "$root/usr/bin/attnjudge" "$@" "$stage/programs"
libraries=$(cd "$stage" && dpkg-shlibdeps --warnings=0 -O programs/[!D]*)

architecture=$(dpkg --print-architecture)
sed -e "s/@VERSION@/$version/" -e "s/@ARCHITECTURE@/$architecture/" -e "s/@SIZE@/$size/" \
  -e "s/@LIBRARIES@/${libraries#shlibs:Depends=}/" "$here/control" >"$root/DEBIAN/control"
(cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
install -m 755 "$here/postinst" "$here/prerm" "$here/postrm" "$root/DEBIAN"

package=$folder/attnjudge_${version}_$architecture.deb
dpkg-deb --root-owner-group --build "$root" "$package" >/dev/null
echo "$package"
