#!/bin/sh
# Makes dist/factotum_VERSION_ARCH.deb: the binary, with its runtimes installed.
set -eu
cd "$(dirname "$0")/../.."
dist=${1:-dist}
umask 022

# Versions sort by the time of their commit or, outside a repository, of their build.
version=0.$(TZ=UTC git log -1 --format=%cd --date=format-local:%Y%m%d.%H%M%S 2>/dev/null || date -u +%Y%m%d.%H%M%S)
arch=$(go env GOARCH)
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
chmod 755 "$root"
mkdir -p "$dist" "$root/DEBIAN" "$root/usr/lib/factotum/runtimes"

factotum=$root/usr/bin/factotum
CGO_ENABLED=0 go build -trimpath -ldflags="-s -w -X main.release=$version" -o "$factotum" ./appliance/cmd/factotum
runtimes=$("$factotum" prepare runtimes)
cp -R "$runtimes" "$root/usr/lib/factotum/runtimes/"
for completion in bash:bash-completion/completions/factotum zsh:zsh/vendor-completions/_factotum fish:fish/vendor_completions.d/factotum.fish; do
	"$factotum" completion "${completion%:*}" | install -D -m 644 /dev/stdin "$root/usr/share/${completion#*:}"
done
install -D -m 644 LICENSE "$root/usr/share/doc/factotum/copyright"
chmod -R u+w,go=rX "$root"

sed "s/@VERSION@/$version/; s/@ARCH@/$arch/; s/@SIZE@/$(du -sk "$root" | cut -f1)/" images/package/control >"$root/DEBIAN/control"
rm -f "$dist"/factotum_*_"$arch".deb
dpkg-deb --root-owner-group -Zzstd -z3 --build "$root" "$dist"
