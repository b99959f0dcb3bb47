#!/usr/bin/env bash
# usage: prefix.sh install PREFIX BUILD_DIRECTORY | uninstall PREFIX
# Installs a finished build with a list of its files, so that it can be removed without the build.
# Only the copying and removing run under sudo, and only when the prefix is not the user's.
set -euo pipefail
umask 022

PREFIX=$(realpath -m -- "$2")
readonly PREFIX LIST=share/bailiff/installed-files

fail() {
    echo "dev: $*" >&2
    exit 1
}

is_writable() {
    local path=$1
    while [[ ! -e $path ]]; do
        path=$(dirname "$path")
    done
    [[ -w $path ]]
}

as_owner() {
    if is_writable "$PREFIX/bin" && is_writable "$PREFIX/$LIST"; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        fail "cannot write $PREFIX, and there is no sudo; try ./dev install ~/.local"
    fi
}

remove_listed() {
    local -a files
    mapfile -t files <"$PREFIX/$LIST"
    as_owner rm -f -- "${files[@]/#/$PREFIX/}"
    # Directories such as bin/ are shared with other programs, so only Bailiff's own go.
    printf '%s\n' "${files[@]}" | sed -n 's|\(.*/bailiff\)/.*|\1|p' | sort -u |
        while IFS= read -r directory; do
            [[ ! -d $PREFIX/$directory ]] || as_owner find "$PREFIX/$directory" -type d -empty -delete
        done
}

refresh_library_cache() {
    if [[ $PREFIX == /usr || $PREFIX == /usr/local ]]; then
        as_owner /sbin/ldconfig || echo "dev: run ldconfig as root before using libbailiff" >&2
    fi
}

if [[ $1 == install ]]; then
    stage=$(mktemp -d)
    trap 'rm -rf "$stage"' EXIT
    DESTDIR=$stage cmake --install "$3" --prefix "$PREFIX" >/dev/null
    cd "$stage$PREFIX"
    : >"$LIST"
    find . ! -type d -printf '%P\n' >"$LIST"
    mapfile -t files <"$LIST"
    [[ ! -f $PREFIX/$LIST ]] || remove_listed
    as_owner mkdir -p "$PREFIX"
    as_owner cp --parents --no-dereference --remove-destination -t "$PREFIX" -- "${files[@]}"
    refresh_library_cache
    echo "dev: installed $PREFIX/bin/bailiff" >&2
    [[ :$PATH: == *":$PREFIX/bin:"* ]] || echo "dev: $PREFIX/bin is not in your PATH" >&2
else
    [[ -f $PREFIX/$LIST ]] || fail "./dev install has put nothing in $PREFIX"
    remove_listed
    refresh_library_cache
    echo "dev: removed Bailiff from $PREFIX; your config and history are kept" >&2
fi
