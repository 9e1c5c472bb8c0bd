#!/bin/sh
# Turns a Debian 13 system into the appliance, or upgrades one. It can be
# repeated, and also runs in the root of a disk that has yet to boot.
#
# usage: provision.sh [PACKAGE]    with no package, it builds one from this source
#
# FACTOTUM_PORT          the console's port; apps have the next
# FACTOTUM_ZONE          the time zone, if it is to change
# FACTOTUM_FORWARD_FROM  the one address from which a hypervisor forwards those ports
set -eu
export DEBIAN_FRONTEND=noninteractive PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin
here=$(dirname "$(realpath "$0")")
package=${1:+$(realpath "$1")}
port=${FACTOTUM_PORT:-7878}

booted() { [ -d /run/systemd/system ]; }
step() { printf '\n== %s\n' "$1"; }
apt() { apt-get -y -qq -o DPkg::Lock::Timeout=600 -o Dpkg::Use-Pty=0 -o Dpkg::Options::=--force-confold --no-install-recommends "$@"; }

# Debian's Go is older than go.mod asks for, and fetches that one, checked against Go's log of sums.
build() {
	apt install golang-go npm
	work=/var/cache/factotum-build
	install -d -m 700 -o nobody "$work"
	runuser -u nobody -- env HOME="$work" GOTOOLCHAIN=auto GOMEMLIMIT=1200MiB sh "$here/../package/build.sh" "$work/dist"
	package=$(ls "$work"/dist/*.deb)
}

configure() {
	cp -R --no-preserve=ownership,mode "$here/root/." /
	chmod 755 /usr/local/bin/factotum /usr/local/sbin/factotum-firewall
	printf 'FACTOTUM_PORT=%d\nFACTOTUM_APPS_PORT=%d\nFACTOTUM_FORWARD_FROM=%s\n' \
		"$port" $((port + 1)) "${FACTOTUM_FORWARD_FROM:-}" >/etc/factotum/network
	[ ! -f "/usr/share/zoneinfo/${FACTOTUM_ZONE:-}" ] || ln -sf "/usr/share/zoneinfo/$FACTOTUM_ZONE" /etc/localtime
	systemd-sysusers factotum.conf
	systemd-tmpfiles --create factotum.conf
	# The ids behind a container's users.
	grep -q '^factotum:' /etc/subuid || usermod --add-subuids 700000000-700065535 --add-subgids 700000000-700065535 factotum
	[ "${SUDO_USER:-root}" = root ] || usermod -aG factotum "$SUDO_USER"
	systemctl --quiet enable factotum-firewall.service factotum-runner.socket factotum.service
}

start() {
	systemctl daemon-reload
	systemctl try-reload-or-restart ssh.service
	systemctl restart factotum-runner.socket factotum.service
}

if [ "$(id -u)" != 0 ] || ! grep -qx VERSION_CODENAME=trixie /etc/os-release; then
	echo "This needs root, on Debian 13." >&2
	exit 1
fi
if booted && systemctl --quiet is-active factotum-firewall.service && [ -z "${FACTOTUM_FIREWALL_OPEN:-}" ]; then
	exec factotum-firewall open sh "$0" "$@"
fi

step "Updating Debian, and installing containerd"
# The runner starts a containerd of its own, so none need run as root.
systemctl --quiet mask containerd.service
apt update
apt upgrade --with-new-pkgs
apt install containerd runc uidmap mmdebstrap nftables sudo git
if [ -z "$package" ]; then
	step "Building Factotum (some ten minutes, the first time)"
	build
fi
step "Installing Factotum"
apt install --reinstall --allow-downgrades "$package"
apt clean
configure
booted || exit 0

step "Preparing the containers' images (some minutes, the first time)"
factotum prepare >/dev/null
step "Starting Factotum"
start
factotum doctor
