# shellcheck shell=bash
# What the scripts share: installing Debian's packages, and building. Sourcing this file moves to
# the top of the source tree. Progress goes to stderr, so that stdout holds only results.

cd "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/.." || exit

# Debian's own, whatever a virtual environment has put first on the PATH.
MESON=/usr/bin/meson

BUILD_PACKAGES=(
    build-essential meson ninja-build pkg-config protobuf-c-compiler
    libcjson-dev libcmocka-dev libhwloc-dev libpng-dev libprotobuf-c-dev libturbojpeg0-dev
    libuv1-dev zlib1g-dev libonnx-testdata libopenblas0-pthread
    libclblast1 ocl-icd-libopencl1 opencl-c-headers pocl-opencl-icd
)

die() {
    echo "$0: $*" >&2
    exit 1
}

# install_packages PACKAGE...: leaves apt alone when none is missing.
install_packages() {
    command -v dpkg-query >/dev/null ||
        die "this is not a Debian system; install the equivalents of $*, and build with Meson"

    local package missing=() as_root=()
    for package; do
        if [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2>/dev/null) != *[ih]i\ * ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]} > 0)) || return 0

    if ((EUID != 0)); then
        command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}" >&2
    # One broken source fails the update, though the lists that matter may be fine.
    "${as_root[@]}" apt-get -qq update >&2 || echo "Going on with the lists at hand" >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Dpkg::Use-Pty=0 \
        -o DPkg::Lock::Timeout=120 install --no-install-recommends "${missing[@]}" >&2
}

# configure FOLDER [OPTION...]: speaks only if it fails.
configure() {
    local log again=()
    [[ ! -f $1/build.ninja ]] || again=(--reconfigure)
    log=$("$MESON" setup "${again[@]}" -Dtests=enabled "$@" 2>&1) || die "$log"
}

# build_release [TARGET...]: everything, if no target is named.
build_release() {
    install_packages "${BUILD_PACKAGES[@]}"
    configure build/release
    ninja -C build/release "$@" >&2
}
