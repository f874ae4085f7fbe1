# shellcheck shell=bash
# The system packages behind the scripts in tools/ and .ci/, which source this file.
#
# A script names what it needs with `need`, then calls `install_needed` once.

needed_packages=()
needed_things=()

# need WHAT PACKAGE...: the thing in words, for any system, and its packages on Debian and Ubuntu.
need() {
    needed_things+=("$1")
    shift
    needed_packages+=("$@")
}

need_compiler() {
    need "a C and C++ compiler" g++
}

need_to_draw() {
    need_compiler
    need "the Vulkan loader (on macOS, the Vulkan SDK with MoltenVK)" libvulkan1
}

need_lavapipe() {
    need "a Vulkan 1.3 driver (with no GPU, Mesa's lavapipe)" mesa-vulkan-drivers
}

# winit loads these as the window opens, so a build does not notice that they are missing.
need_x11() {
    need "under X11: Xlib with XCB, Xcursor, Xi and xkbcommon-x11" \
        libx11-xcb1 libx11-6 libxcursor1 libxi6 libxkbcommon-x11-0
}

need_wayland() {
    need "under Wayland: wayland-client and xkbcommon" libwayland-client0 libxkbcommon0
}

fail() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

is_installed() {
    dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

as_root() {
    if [[ $(id -u) == 0 ]]; then "$@"; else sudo "$@"; fi
}

install_needed() {
    command -v cargo >/dev/null || fail "cargo was not found: install Rust from https://rustup.rs"

    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu, so nothing is installed for you. You need:" >&2
        printf '  - %s\n' "${needed_things[@]}" >&2
        return
    fi

    local package missing=()
    for package in "${needed_packages[@]}"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    echo "Missing system packages: ${missing[*]}" >&2
    local install=(apt-get install --yes --no-install-recommends --no-remove "${missing[@]}")
    [[ $(id -u) == 0 ]] || command -v sudo >/dev/null ||
        fail "there is no sudo. As root, run: apt-get update && ${install[*]}"
    echo "Installing them with apt-get." >&2
    # One dead third-party source fails the update, yet the packages may well be had.
    as_root apt-get update -qq >&2 || true
    as_root env DEBIAN_FRONTEND=noninteractive "${install[@]}" >&2 ||
        fail "they could not be installed. As root, run: ${install[*]}"
}
