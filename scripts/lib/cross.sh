# shellcheck shell=bash
# Building for another platform: windows, macos, arm64, s390x, i386 or web. Source setup.sh first.
#
# Debian has no cross-built jansson, zstd or cmocka, so they are built once from its source
# packages, into build/cross. No foreign architecture is added to dpkg.

readonly CROSS=$PWD/build/cross
readonly ZIG_PACKAGES=(zig=0.15.2 meson=1.12)

# Debian's emcc finds its JavaScript tools only through this when Node comes from elsewhere.
export NODE_PATH=${NODE_PATH:+$NODE_PATH:}/usr/share/nodejs

# Unpacks the libraries' sources, by a private list that leaves the system's alone.
fetch_sources() {
    local folder=$CROSS/sources name
    [[ -f $folder/complete ]] && return
    rm -rf "$folder"
    mkdir -p "$folder"/{lists/partial,none}
    # shellcheck disable=SC2016 # These are apt's own variables.
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
        'Created-By: Packages' "Origin: $(dpkg-vendor --query Vendor)" |
        sort -u >"$folder/sources.list"
    local apt=(apt-get -o "Dir::Etc::SourceList=$folder/sources.list" -o "Dir::Cache=$folder"
        -o "Dir::Etc::SourceParts=$folder/none" -o "Dir::State::Lists=$folder/lists")
    quietly "${apt[@]}" update
    for name in jansson libzstd cmocka; do
        (cd "$folder" && quietly "${apt[@]}" source "$name" && mv "$name"-*/ "$name")
    done
    cp "$(pkg-config --variable=includedir jansson)/jansson_config.h" "$folder/jansson/src"
    touch "$folder/jansson/src/jansson_private_config.h" "$folder/complete"
}

build_libraries() {
    local prefix=$CROSS/$1 work=$CROSS/$1-work recipe=scripts/cross/libraries/meson.build
    cmp -s "$recipe" "$prefix/recipe" && return
    echo "Building jansson, zstd and cmocka for $1"
    fetch_sources
    cp "$recipe" "$CROSS/sources"
    rm -rf "$prefix" "$work" "build/$1"
    quietly meson setup "$work" "$CROSS/sources" --cross-file "scripts/cross/$1.ini" \
        --prefix "$prefix" --libdir lib
    quietly compile "$work" install
    rm -rf "$work"
    cp "$recipe" "$prefix/recipe"
}

# Puts zig, which carries the headers of macOS and musl, on the PATH. Debian's Meson refuses zig's
# linker, so a newer one comes with it. The rest of that install, such as its Python, stays hidden.
use_zig() {
    local prefix=$PWD/build/tools/zig
    need_conda_tools zig "${ZIG_PACKAGES[@]}"
    mkdir -p "$prefix/chosen"
    ln -sf "$prefix/bin/zig" "$prefix/bin/meson" "$PWD/scripts/cross/zig-ar" "$prefix/chosen"
    PATH=$prefix/chosen:$PATH
    export ZIG_GLOBAL_CACHE_DIR=$CROSS/zig-cache ZIG_LOCAL_CACHE_DIR=$CROSS/zig-cache
}

# configure_cross PLATFORM MESON_OPTION...: sets up build/PLATFORM. It may change the PATH.
configure_cross() {
    local platform=$1 tools=()
    shift
    case $platform in
    web4) tools=() ;; # The caller puts Emscripten 4 on the PATH.
    web) tools=(emscripten) ;;
    windows) tools=(gcc-mingw-w64-x86-64-win32 wine wine64) ;;
    s390x) tools=(gcc-s390x-linux-gnu libc6-dev-s390x-cross qemu-user-static) ;;
    i386) tools=(gcc-i686-linux-gnu libc6-dev-i386-cross qemu-user-static) ;;
    macos) use_zig ;;
    arm64)
        use_zig
        tools=(qemu-user-static)
        ;;
    *) fail "Unknown platform '$platform': choose windows, macos, arm64, s390x, i386 or web." ;;
    esac
    need "${LIBRARY_PACKAGES[@]}" libcmocka-dev dpkg-dev "${tools[@]}"
    build_libraries "$platform"
    printf "[properties]\npkg_config_libdir = '%s'\n" "$CROSS/$platform/lib/pkgconfig" \
        >"$CROSS/$platform/libraries.ini"
    configure "build/$platform" --cross-file "scripts/cross/$platform.ini" \
        --cross-file "$CROSS/$platform/libraries.ini" "$@"
}
