#!/bin/bash
# In one bare Debian 12, runs the README's commands on the last commit and builds the package. In a
# second, installs the package, uses it, upgrades it and removes it. Needs root and debootstrap.
#
# Given a package, it only tries that. CFLAGS=-O0 and DEB_BUILD_OPTIONS='noopt nocheck' make it
# quicker, and so does BARE_SYSTEM=FOLDER, a system that debootstrap has made already.
set -euo pipefail

source=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"' EXIT

# inside SYSTEM runs its standard input there. The mounts end with it.
inside() {
    cat >"$work/$1/script"
    # shellcheck disable=SC2016
    unshare --mount sh -ec 'mount -t proc proc "$0/proc"; exec chroot "$0" "$@"' "$work/$1" \
        env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root DEBIAN_FRONTEND=noninteractive \
        ${CFLAGS:+"CFLAGS=$CFLAGS" "CXXFLAGS=$CFLAGS"} DEB_BUILD_OPTIONS="${DEB_BUILD_OPTIONS-}" \
        bash -euxo pipefail /script </dev/null
}

make_bare_system() {
    if [[ ${BARE_SYSTEM-} ]]; then
        cp -a "$BARE_SYSTEM" "$work/server"
    else
        debootstrap --variant=minbase bookworm "$work/server" >/dev/null
    fi
    echo force-unsafe-io >"$work/server/etc/dpkg/dpkg.cfg.d/no-flush"
    cp /etc/hosts "$work/server/etc/"
    # The chroot shares this machine's ports, so no service may start in it.
    install -m 755 <(printf '#!/bin/sh\nexit 101\n') "$work/server/usr/sbin/policy-rc.d"
    PYTHONPATH=$source/tests python3 -B -c '
import pathlib, sys
from harness import cuda
for dist in cuda.catalogue():
    dist.save(pathlib.Path(sys.argv[1]))' "$work/server/wheels"
}

build_package() {
    cp -a "$work/server" "$work/builder"
    git clone -q "file://$source" "$work/builder/pinwheel"
    inside builder <<'END'
cd /pinwheel
./bootstrap demo
./bootstrap sync --upstream file:///wheels
./bootstrap deb
END
    cp "$work"/builder/pinwheel/build/deb/pinwheel_*.deb "$work/server/pinwheel.deb"
}

try_package() {
    inside server <<'END'
apt-get update -qq
apt-get install -y -qq --no-install-recommends /pinwheel.deb >/dev/null
pinwheel --version

: It has synced nothing, and will not.
test "$(stat -c %U /srv/pinwheel)" = pinwheel
test -z "$(ls -A /srv/pinwheel)"
test -f /lib/systemd/system/pinwheel.timer
test -z "$(find /etc/systemd -name 'pinwheel*')"
for file in man/man1/pinwheel.1.gz man/man5/pinwheel.conf.5.gz bash-completion/completions/pinwheel \
    doc/pinwheel/docs/tutorial.md doc/pinwheel/examples/nginx.conf; do
    test -s "/usr/share/$file"
done

: The admin syncs once as root, and then the command of the service runs as its user.
sed -i 's|^# upstream = .*|upstream = file:///wheels|' /etc/pinwheel/pinwheel.conf
pinwheel sync
echo nvidia-cublas >>/etc/pinwheel/pins/starter.txt
read -ra command < <(sed -n 's/^ExecStart=//p' /lib/systemd/system/pinwheel.service)
runuser -u pinwheel -- "${command[@]}"
runuser -u nobody -- pinwheel status
test -z "$(find /srv/pinwheel ! -user pinwheel)"

: The timer can be enabled.
apt-get install -y -qq --no-install-recommends systemd >/dev/null
test "$(systemctl is-enabled pinwheel.timer || true)" = disabled
systemctl enable pinwheel.timer
systemd-analyze verify --man=no pinwheel.timer pinwheel.service

: An upgrade keeps the config and the timer.
dpkg-deb -R /pinwheel.deb /next
sed -i 's/^Version: .*/&+next/' /next/DEBIAN/control
dpkg-deb -Znone -b /next /next.deb
apt-get install -y -qq /next.deb >/dev/null
grep '^upstream = file:///wheels' /etc/pinwheel/pinwheel.conf
grep '^nvidia-cublas' /etc/pinwheel/pins/starter.txt
systemctl is-enabled pinwheel.timer
pinwheel verify

: Neither a removal nor a purge touches the mirror.
find /srv/pinwheel -type f -exec sha256sum {} + >/sums
apt-get remove -y -qq pinwheel >/dev/null
test ! -e /usr/bin/pinwheel
test -f /etc/pinwheel/pinwheel.conf
apt-get purge -y -qq pinwheel
test ! -e /etc/pinwheel
test -z "$(find /etc/systemd -name 'pinwheel*')"
sha256sum --quiet -c /sums
id pinwheel
END
    python3 -m pip --isolated install --quiet --disable-pip-version-check --target "$work/site" \
        --index-url "file://$work/server/srv/pinwheel/public/nightly/cu130" nvidia-cublas
    test -d "$work/site/nvidia_cublas"
}

make_bare_system
if [[ ${1-} ]]; then
    cp "$1" "$work/server/pinwheel.deb"
else
    build_package
fi
try_package
echo "ok: the package installs, works, upgrades and leaves the mirror"
