#!/usr/bin/env bash
# usage: deb.sh BUILD_DIRECTORY OUTPUT_DIRECTORY
# Packs whatever a finished build installs into a .deb, and prints its path. Needs no root.
set -euo pipefail
shopt -s inherit_errexit
umask 022

HERE=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
BUILD=$(realpath "$1")
OUTPUT=$(realpath -m "$2")
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
readonly HERE BUILD OUTPUT WORK TREE=$WORK/debian/bailiff
readonly DOC=$TREE/usr/share/doc/bailiff

# cached NAME_PATTERN: values from the build's CMake cache.
cached() {
    sed -n "s/^$1:[A-Z]*=//p" "$BUILD/CMakeCache.txt"
}

# Whoever packs it: their git identity, else the last commit's author.
maintainer() {
    local name email
    if name=$(git -C "$HERE" config user.name) && email=$(git -C "$HERE" config user.email); then
        echo "$name <$email>"
    elif ! git -C "$HERE" log -1 --format='%an <%ae>' 2>/dev/null; then
        echo "deb.sh: the package needs a maintainer; set git's user.name and user.email" >&2
        return 1
    fi
}

# The archives and sources from the system that are compiled into the programs.
embedded_files() {
    [[ $(cached BAILIFF_STATIC) == ON ]] || return 0
    cached 'FILE_OF_[^:]*' | sed -n '/\.a$/p'
    cached DUKTAPE_SOURCE | sed '/NOTFOUND$/d'
    if [[ $(file -b "$TREE/usr/bin/bailiff") == *static* ]]; then
        "$(cached CMAKE_C_COMPILER)" -print-file-name=libc.a
        "$(cached CMAKE_C_COMPILER)" -print-libgcc-file-name
    fi
}

# Copies each embedded library's notices, and prints the control fields that name its source.
credit_embedded() {
    local packages package source version all='' copyleft=''
    packages=$(embedded_files | xargs -r realpath | xargs -r dpkg-query -S | cut -d: -f1 | sort -u)
    for package in $packages; do
        read -r source version < <(dpkg-query -W -f '${source:Package} ${source:Version}\n' "$package")
        install -D -m 644 "/usr/share/doc/$package/copyright" "$DOC/notices/$source"
        all+="${all:+, }$source (= $version)"
        # Built-Using is only for licences that oblige a distributor to keep the source.
        if grep -qE 'LGPL|Lesser General' "$DOC/notices/$source"; then
            copyleft+="${copyleft:+, }$source (= $version)"
        fi
    done
    [[ -z $copyleft ]] || echo "Built-Using: $copyleft"
    [[ -z $all ]] || echo "Static-Built-Using: $all"
}

# Turns a plain installation into Debian's layout.
lay_out() {
    DESTDIR=$TREE cmake --install "$BUILD" --prefix /usr >/dev/null
    mv "$TREE"/usr/share/zsh/{site-functions,vendor-completions}
    install -D -m 644 "$TREE/usr/share/bailiff/apparmor/bailiff" "$TREE/etc/apparmor.d/bailiff"
    install -m 644 "$HERE/debian/copyright" "$DOC"
    printf 'bailiff (%s) unstable; urgency=medium\n\n  * Built from the sources.\n\n -- %s  %s\n' \
        "$VERSION" "$MAINTAINER" "$(date -R ${SOURCE_DATE_EPOCH:+-ud "@$SOURCE_DATE_EPOCH"})" \
        >"$DOC/changelog"
    gzip -9n "$DOC/changelog" "$TREE"/usr/share/man/man*/*
    install -d "$TREE/DEBIAN"
    install -m 644 "$HERE"/debian/{conffiles,triggers} "$TREE/DEBIAN"
    install -m 755 "$HERE"/debian/{postinst,postrm} "$TREE/DEBIAN"
}

# Strips every program and library, and prints the packages that they load.
strip_and_list_dependencies() {
    local path soname
    local -a dynamic=() strip=(strip --remove-section=.comment --remove-section=.note -D)
    while IFS= read -r -d '' path; do
        case $(file -b "$path") in
        ELF*dynamically*) "${strip[@]}" --strip-unneeded "$path" && dynamic+=("$path") ;;
        ELF*) "${strip[@]}" "$path" ;;
        *archive*) "${strip[@]}" --strip-debug "$path" ;;
        esac
    done < <(find "$TREE/usr" -path "$TREE/usr/share" -prune -o -type f -print0)
    for path in "${dynamic[@]}"; do
        soname=$(objdump -p "$path" | sed -n 's/^ *SONAME *//p')
        [[ -z $soname ]] || echo "${soname%.so.*} ${soname##*.so.} bailiff (>= $VERSION)"
    done >"$TREE/DEBIAN/shlibs"
    ((${#dynamic[@]})) || return 0
    printf 'Source: bailiff\n\nPackage: bailiff\nArchitecture: any\n' >"$WORK/debian/control"
    (cd "$WORK" && dpkg-shlibdeps -O -xbailiff "${dynamic[@]}") | sed -n 's/^shlibs:Depends=//p'
}

VERSION=$(cached CMAKE_PROJECT_VERSION)
MAINTAINER=$(maintainer)
ARCHITECTURE=$(dpkg --print-architecture)
lay_out
LIBRARIES=$(strip_and_list_dependencies)
EMBEDDED=$(credit_embedded)

# bash runs each command line, and ncurses-base describes terminals to the console.
sed '/^$/d' >"$TREE/DEBIAN/control" <<CONTROL
Package: bailiff
Version: $VERSION
Architecture: $ARCHITECTURE
Maintainer: $MAINTAINER
Installed-Size: $(du -sk --apparent-size "$TREE" | cut -f1)
Depends: ${LIBRARIES:+$LIBRARIES, }bash (>= 5), ncurses-base (>= 6)
Recommends: git
Suggests: ncurses-term
$EMBEDDED
Section: devel
Priority: optional
Description: approval console and sandbox for AI agents' commands
 Bailiff reads each command, rates it, works out the access that it needs,
 asks the owner when policy does not settle it, runs it with exactly that
 access, and records it.
 .
 This package has the program, and libbailiff with its header.
CONTROL
(cd "$TREE" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)

mkdir -p "$OUTPUT"
DEB=$OUTPUT/bailiff_${VERSION}_$ARCHITECTURE.deb
dpkg-deb --root-owner-group -Zgzip --build "$TREE" "$DEB" >/dev/null
echo "$DEB"
