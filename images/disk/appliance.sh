#!/bin/sh
# Makes the appliance as a disk image, with the provisioning that Vagrant uses.
# The containers' images are those that `factotum prepare` has made here.
#
# usage: appliance.sh OUT.qcow2 PACKAGE SSH_PUBLIC_KEY IMAGE_FOLDER...
set -eu
here=$(dirname "$(realpath "$0")")

if [ "$1" = --fill ]; then # mmdebstrap's hook
	root=$2
	cp -R "$here/../appliance" "$root/tmp/appliance"
	cp "$PACKAGE" "$root/tmp/factotum.deb"
	chroot "$root" useradd --create-home --shell /bin/bash owner
	chroot "$root" env SUDO_USER=owner sh /tmp/appliance/provision.sh /tmp/factotum.deb
	rm -r "$root/tmp/appliance" "$root/tmp/factotum.deb"

	echo 'owner ALL=(ALL) NOPASSWD:ALL' | install -m 440 /dev/stdin "$root/etc/sudoers.d/owner"
	install -D -m 644 "$KEY" "$root/home/owner/.ssh/authorized_keys"
	# Debian makes host keys only at what systemd takes for a first boot, which would also stop to ask questions.
	printf '[Unit]\nConditionFirstBoot=\n' | install -D -m 644 /dev/stdin "$root/etc/systemd/system/sshd-keygen.service.d/any-boot.conf"
	printf '[Match]\nType=ether\n\n[Network]\nDHCP=yes\n' >"$root/etc/systemd/network/wired.network"
	chroot "$root" systemctl --quiet enable systemd-networkd.service
	mkdir "$root/var/cache/factotum/images"
	printf '%s\n' "$IMAGES" | xargs -d '\n' cp -a -t "$root/var/cache/factotum/images"
	chroot "$root" chown -hR owner: /home/owner
	exec chroot "$root" chown -hR factotum: /var/cache/factotum
fi

out=$1
PACKAGE=$(realpath "$2") KEY=$(realpath "$3")
if grep -q 'PRIVATE KEY' "$KEY" || ! ssh-keygen -l -f "$KEY" >/dev/null; then
	echo "$KEY is not a public key for SSH" >&2
	exit 1
fi
shift 3
IMAGES=$(printf '%s\n' "$@") SCRIPT=$here/appliance.sh
export PACKAGE KEY IMAGES SCRIPT
trap 'rm -f "$out.raw"' EXIT
# shellcheck disable=SC2016 # the hook's own shell expands these
"$here/debian.sh" "$out.raw" 40 --customize-hook='"$SCRIPT" --fill "$1"'
qemu-img convert -f raw -O qcow2 "$out.raw" "$out"
