# shellcheck shell=bash
# What the scripts share. Sourcing it stops on errors and moves to the top of the tree.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

readonly LIBRARY_PACKAGES=(gcc libc6-dev meson ninja-build pkg-config libjansson-dev libzstd-dev
    libxxhash-dev)
# shellcheck disable=SC2034 # For the scripts that source this file.
readonly EXAMPLE_PACKAGES=("${LIBRARY_PACKAGES[@]}" libsdl2-dev) \
    TEST_PACKAGES=("${LIBRARY_PACKAGES[@]}" libsdl2-dev g++ libcmocka-dev locales python3
        python3-jsonschema) \
    BENCH_PACKAGES=(rapidjson-dev libsimdjson-dev libcereal-dev libflatbuffers-dev
        flatbuffers-compiler libprotobuf-c-dev protobuf-c-compiler)

fail() {
    echo "$*" >&2
    exit 1
}

# skip REASON: ends a script that lacks a tool, with the status that .ci/run reports as skipped.
skip() {
    echo "Skipped: $*"
    exit 77
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() {
    local states
    states=$(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) &&
        grep -qx installed <<<"$states"
}

# need PACKAGE...: installs the Debian packages that are missing. Other systems get their names.
need() {
    if ! command -v apt-get >/dev/null; then
        echo "This needs your system's equivalents of these Debian packages: $*" >&2
        return
    fi
    local package missing=()
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    if ((${#missing[@]})); then
        echo "Installing ${missing[*]}" >&2
        as_root apt-get update -qq || echo "Some package lists could not be updated." >&2
        quietly as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y --no-install-recommends "${missing[@]}"
    fi
}

conda_tools_installed() {
    [[ -f build/tools/$1/packages && $(<"build/tools/$1/packages") == "${*:2}" ]]
}

# conda_tools_available NAME PACKAGE...: whether build/tools/NAME has just these, or can get them.
# The versions that the scripts ask for are those of x86-64 Linux.
conda_tools_available() {
    conda_tools_installed "$@" ||
        { command -v micromamba >/dev/null && [[ $(uname -sm) == "Linux x86_64" ]]; }
}

# need_conda_tools NAME PACKAGE...: installs programs that Debian lacks into build/tools/NAME.
# Without micromamba the script is skipped. An install that goes wrong is a failure.
need_conda_tools() {
    local name=$1 prefix=$PWD/build/tools/$1
    shift
    conda_tools_installed "$name" "$@" && return
    conda_tools_available "$name" "$@" ||
        skip "this needs micromamba on x86-64 Linux, to install $*."
    rm -rf "$prefix"
    echo "Installing $*" >&2
    quietly micromamba create -y -p "$prefix" -c conda-forge "$@"
    echo "$*" >"$prefix/packages"
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        echo "$output" >&2
        return 1
    }
}

# configure FOLDER MESON_OPTION...: sets up a build folder, afresh if its options have changed.
configure() {
    local folder=$1 settings="$* ${CC:-} ${CXX:-} ${SAVEKIT_SAMPLES:-}"
    if [[ ! -f $folder/settings || $(<"$folder/settings") != "$settings" ]]; then
        rm -rf "${folder:?}/meson-private"
        quietly meson setup "$@"
        echo "$settings" >"$folder/settings"
    fi
}

# How many compilers or tests to run at once. JOBS overrides it.
job_count() {
    echo "${JOBS:-$(getconf _NPROCESSORS_ONLN)}"
}

# compile FOLDER [TARGET...]
compile() {
    ninja -j "$(job_count)" -C "$@"
}

# run_tests FOLDER [TEST...]: runs tests that are already compiled.
run_tests() {
    meson test --no-rebuild --print-errorlogs --num-processes "$(job_count)" -C "$@"
}

# Sets up build/test, the everyday build of everything.
configure_tests() {
    need "${TEST_PACKAGES[@]}"
    configure build/test -Dtests=enabled -Dexamples=enabled -Doptimization=1 -Dassertions=enabled
}
