#!/bin/sh
# Makes a raw disk on which Debian 13 boots by UEFI, for this machine's
# architecture. It needs root, but no loop device and no virtual machine.
#
# usage: debian.sh DISK GIB [OPTIONS OF MMDEBSTRAP]
set -eu
disk=$1 gib=$2
shift 2

arch=$(dpkg --print-architecture)
case $arch in
amd64) platform=x86_64-efi loader=BOOTX64.EFI serial=ttyS0 ;;
arm64) platform=arm64-efi loader=BOOTAA64.EFI serial=ttyAMA0 ;;
*) echo "no disk can be made for $arch" >&2 && exit 1 ;;
esac

work=$(mktemp -d /var/tmp/factotum-disk.XXXXXX)
trap 'rm -rf --one-file-system "$work"' EXIT
chmod 755 "$work"
root=$work/root

mmdebstrap --variant=apt "$@" \
	--include="linux-image-$arch,grub-efi-$arch-bin,systemd-sysv,systemd-timesyncd,udev,dbus,libpam-systemd,e2fsprogs,zstd" \
	--include=openssh-server,sudo,ca-certificates,iproute2,less \
	--customize-hook="chroot \"\$1\" apt-get install -y -qq systemd-resolved" \
	trixie "$root"

# The links /vmlinuz and /initrd.img follow the kernel's upgrades.
cat >"$root/tmp/grub.cfg" <<END
insmod part_gpt
search --set=root --label root
linux /vmlinuz root=LABEL=root console=tty0 console=$serial quiet
initrd /initrd.img
boot
END
chroot "$root" grub-mkstandalone -O "$platform" -o "/tmp/$loader" --fonts= --locales= --themes= boot/grub/grub.cfg=/tmp/grub.cfg
echo 'LABEL=root / ext4 defaults,discard 0 1' >"$root/etc/fstab"
echo factotum >"$root/etc/hostname"
printf '127.0.0.1 localhost factotum\n::1 localhost\n' >"$root/etc/hosts"
ln -sf ../run/systemd/resolve/stub-resolv.conf "$root/etc/resolv.conf"
# Each machine makes its own.
rm "$root"/etc/ssh/ssh_host_*
: >"$root/etc/machine-id"

rm -f "$disk"
truncate -s "${gib}G" "$disk"
printf 'label: gpt\nstart=1MiB, size=63MiB, type=uefi\nstart=64MiB, type=linux\n' | sfdisk --quiet "$disk"
mformat -i "$disk@@1M" -T $((63 * 2048)) -v ESP ::
mmd -i "$disk@@1M" ::/EFI ::/EFI/BOOT
mcopy -i "$disk@@1M" "$root/tmp/$loader" ::/EFI/BOOT/
rm "$root/tmp/$loader" "$root/tmp/grub.cfg"
mke2fs -q -F -t ext4 -L root -d "$root" -E offset=$((64 << 20)) "$disk" $((gib * 1024 - 65))M
