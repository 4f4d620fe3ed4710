# Sourced by the scripts that build for other targets: it installs their tools into the cache.
# It needs an x86-64 Debian with micromamba, and neither root nor a target from rustup.

repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${ZCODECS_CACHE:-~/.cache/zcodecs}
root=$cache/debian
python=$cache/python/bin/python
export PATH=$root/usr/bin:$PATH LD_LIBRARY_PATH=$root/usr/lib/x86_64-linux-gnu:$root/lib/x86_64-linux-gnu
mkdir -p "$root"

# unpack PROGRAM PACKAGE...: unpacks the packages into $root, and what they need that is not installed.
unpack() {
    [ -x "$root/usr/bin/$1" ] && return
    shift
    local folder package
    folder=$(mktemp -d)
    # shellcheck disable=SC2046
    (cd "$folder" && apt-get download -qq $(apt-get install -s --reinstall --no-install-recommends "$@" | awk '/^Inst/ { print $2 }'))
    for package in "$folder"/*.deb; do dpkg -x "$package" "$root"; done
    rm -r "$folder"
}

# cargo_from_source ARGUMENT...: cargo, with `-Zbuild-std` allowed and the standard library's source at hand.
cargo_from_source() {
    local source=$cache/rust-src/lib/rustlib/src/rust/library
    [ -d "$source" ] ||
        micromamba create -q -y -p "$cache/rust-src" -c conda-forge --no-deps "rust-src=$(rustc -V | cut -d' ' -f2)"
    __CARGO_TESTS_ONLY_SRC_ROOT=$source RUSTC_BOOTSTRAP=1 cargo "$@"
}

# target_setting TARGET KEY VALUE: sets one of cargo's `target.TARGET.*` settings.
target_setting() {
    local name=CARGO_TARGET_${1//-/_}_$2
    export "${name^^}=$3"
}

# add_target TARGET CRATES FLAG...: does what `rustup target add` does, by building CRATES of the standard
# library once. Plain cargo then builds for the target, with the compiler's flags FLAG.
add_target() {
    local sysroot libraries folder
    sysroot=$cache/sysroot-$(rustc -V | cut -d' ' -f2)
    libraries=$sysroot/lib/rustlib/$1/lib
    if [ ! -d "$libraries" ]; then
        folder=$(mktemp -d)
        printf '[package]\nname = "empty"\nedition = "2024"\n[lib]\npath = "lib.rs"\n' > "$folder/Cargo.toml"
        echo '#![no_std]' > "$folder/lib.rs"
        RUSTFLAGS="-Copt-level=s -Cembed-bitcode=yes -Zforce-unstable-if-unmarked" cargo_from_source build -q --release \
            --manifest-path "$folder/Cargo.toml" --target-dir "$folder" --target "$1" -Zbuild-std="$2"
        mkdir -p "$(dirname "$libraries")"
        mv "$folder/$1/release/deps" "$libraries"
        rm -r "$folder"
    fi
    target_setting "$1" rustflags "--sysroot $sysroot ${*:3}"
}

host=x86_64-unknown-linux-gnu

# cross ARCHITECTURE DEBIAN_NAME: sets up a Linux target. Static programs need no libraries under QEMU.
cross() {
    target=$1-unknown-linux-gnu
    unpack "$1-linux-gnu-gcc" "gcc-$1-linux-gnu" "libc6-dev-$2-cross"
    add_target "$target" std,test -Ctarget-feature=+crt-static "-Clink-arg=--sysroot=$root"
    target_setting "$target" linker "$1-linux-gnu-gcc"
}

# choose_cpu CPU: sets $target and $runner, for cargo too, and in $paths the SIMD paths that the CPU must take.
choose_cpu() {
    unpack qemu-aarch64 qemu-user
    case $1 in
        aarch64) cross aarch64 arm64; runner=qemu-aarch64 paths='scalar Neon NeonCrc NeonClmul' ;;
        s390x) cross s390x s390x; runner=qemu-s390x paths=scalar ;;
        i686) cross i686 i386; runner=qemu-i386 paths=scalar ;;
        sse2) target=$host runner='qemu-x86_64 -cpu qemu64' paths='scalar Sse2' ;;
        sse42) target=$host runner='qemu-x86_64 -cpu Nehalem' paths='scalar Sse2 Sse42' ;;
        clmul) target=$host runner='qemu-x86_64 -cpu Westmere' paths='scalar Sse2 Sse42 Clmul' ;;
        *) echo "unknown CPU: $1" >&2; exit 2 ;;
    esac
    target_setting "$target" runner "$runner"
}
