#!/bin/bash
# Installs the last commit from its tarball and from its git URL, deletes the source, and uses what
# was installed. It builds twice, so it is not in the default tests; CFLAGS=-O0 makes it quicker.
set -euo pipefail

source=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
prefix=/opt/odd-place/pin.wheel
cd "$work"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

quietly() {
    "$@" >"$work/log" 2>&1 || fail "$*"$'\n'"$(tail -n 30 "$work/log")"
}

clone() {
    git clone -q "file://$source" "$1"
    (cd "$1" && quietly autoreconf -i)
}

make_upstream() {
    PYTHONPATH=$source/tests python3 -B -c '
import pathlib
from harness import cuda
for dist in cuda.catalogue():
    dist.save(pathlib.Path("wheels"))'
}

# Hides one library at a time from pkg-config, and then all of them.
check_missing_libraries() (
    mkdir lacking && cd lacking
    cat >pkg-config <<'END'
#!/bin/sh
case " $*" in *" "$HIDDEN" >= "*) exit 1 ;; esac
exec pkg-config "$@"
END
    chmod +x pkg-config
    configure_without() {
        if HIDDEN=$1 PKG_CONFIG=$PWD/pkg-config ../release/configure -q -C --without-upstream 2>&1; then
            fail "configure passed without $1"
        fi
    }
    all=$(configure_without '*')
    modules=$(sed -n 's/^PW_LIBRARY(\[\([^]]*\)\].*/\1/p' ../release/configure.ac)
    [[ $modules ]] || fail "configure.ac names no library"
    for module in $modules; do
        one=$(configure_without "$module")
        named=$(sed -n 's/^ *\([^ ]*\) .* or later (Debian: .*-dev)$/\1/p' <<<"$one")
        [[ $named == "$module" && $all == *"  $module "* ]] || fail "without $module: $one"
    done
    echo "ok: configure names each missing library"
)

# install_from FOLDER leaves the files under FOLDER.stage, and deletes FOLDER.
install_from() {
    (
        cd "$1"
        quietly ./configure --prefix="$prefix" --with-upstream="file://$work/wheels"
        quietly make -j"$(nproc)"
        quietly make install DESTDIR="$work/$1.gone"
        quietly make uninstall DESTDIR="$work/$1.gone"
        quietly make install DESTDIR="$work/$1.stage"
    )
    rm -rf "$1"
    [[ -z $(find "$1.gone" -type f) ]] || fail "make uninstall leaves $(find "$1.gone" -type f)"
    [[ -z $(find "$1.stage" -type f ! -path "$1.stage$prefix/*") ]] || fail "files outside the prefix"
}

use_installed() (
    installed=$work/$1.stage$prefix
    PATH=$installed/bin:$PATH
    quietly pinwheel init "$1.mirror"
    cd "$1.mirror"
    quietly pinwheel sync
    quietly pinwheel verify
    quietly python3 -m pip --isolated install --disable-pip-version-check --target site \
        --index-url "file://$PWD/public/nightly/cu130" -r pins/starter.txt
    [[ -d site/nvidia_cuda_runtime && -s public/browse/pinwheel.css ]] || fail "the mirror is not whole"

    for file in man/man1/pinwheel.1 man/man5/pinwheel.conf.5; do
        grep -q '^\.TH "pinwheel' "$installed/share/$file" || fail "$file is no man page"
    done
    for file in README.md docs/commands.md docs/walkthroughs/new-cuda.md queries/space.sql \
        examples/nginx.conf examples/pins/cu128.txt; do
        [[ -s $installed/share/doc/pinwheel/$file ]] || fail "$file is not installed"
    done
    # shellcheck disable=SC2016
    offered=$(bash -c '. "$0"; COMP_WORDS=(pinwheel list n) COMP_CWORD=2; _pinwheel; echo "$COMPREPLY"' \
        "$installed/share/bash-completion/completions/pinwheel")
    [[ $offered == nightly/cu130 ]] || fail "the completion offers '$offered'"
    echo "ok: installed from $1"
)

make_upstream
clone release
check_missing_libraries
(cd release && quietly ./configure --without-upstream && quietly make dist)
mkdir tarball
tar -xf release/pinwheel-*.tar.gz -C tarball --strip-components=1
rm -rf release
install_from tarball
use_installed tarball

clone git
install_from git
use_installed git
