#!/usr/bin/env bash
# Builds the static executable for one architecture, and gathers the licences of what is in it.
#   packaging/static/build.sh amd64|arm64      leaves build/dist/ARCH/{kubestatus,licenses}
set -euo pipefail
cd "$(dirname "$0")/../.."
shopt -s globstar

arch=$1 out=build/dist/$1
triplet=$(dpkg-architecture --host-arch "$arch" --query DEB_HOST_GNU_TYPE 2>/dev/null)
root=$PWD/$out/root
lib=$root/usr/lib/$triplet
cc=$triplet-gcc
cflags="-O2 -fstack-protector-strong -D_FORTIFY_SOURCE=2 -ffunction-sections -fdata-sections"
# A cross compiler looks in its own folders first, even with a sysroot.
sysroot="--sysroot=$root -isystem$root/usr/include/$triplet -isystem$root/usr/include -B$lib -L$lib"

# The name that --version gives, Debian's source package, and the package that has its licence.
LIBRARIES=(libcurl:curl:curl OpenSSL:openssl:libssl-dev glibc:glibc:libc6-dev zlib:zlib:zlib1g-dev
    libyaml:libyaml:libyaml-dev Lua:lua5.4:liblua5.4-dev lua-cjson:lua-cjson:lua-cjson-dev
    argparse:lua-argparse:lua-argparse)

list_libraries() {
    rm -rf "$out/licenses"
    # Debian's files point to these for the full text.
    install -D -m 644 -t "$out/licenses" /usr/share/common-licenses/{Apache-2.0,LGPL-2.1}
    local entry name source package
    for entry in "${LIBRARIES[@]}"; do
        IFS=: read -r name source package <<<"$entry"
        install -m 644 "$root/usr/share/doc/$package/copyright" "$out/licenses/$name"
        echo "$name $(grep "^$source " "$out/packages" | cut -d' ' -f2)"
    done >"$out/licenses/VERSIONS"
}

build_archive() {
    PKG_CONFIG_LIBDIR=$lib/pkgconfig:$root/usr/share/pkgconfig PKG_CONFIG_SYSROOT_DIR=$root \
        make --no-print-directory --silent --jobs="$(nproc)" static LUA=lua5.4 \
        BUILD="$out/core" COMMON="$out/core" CC="$cc" AR="$triplet-ar" CFLAGS="$cflags" CPPFLAGS="$sysroot" >/dev/null
}

link_executable() {
    lua5.4 packaging/static/precompile.lua "$out/licenses/VERSIONS" lua/**/*.lua \
        "$root/usr/share/lua/5.4/argparse.lua" >"$out/modules.c"
    # The linker warns that these lookups may load shared libraries; main.c sees that they do not.
    # shellcheck disable=SC2086
    "$cc" -std=c11 -D_GNU_SOURCE -Wall -Wextra -Werror $cflags $sysroot -Icsrc -Ipackaging/static \
        -isystem"$root/usr/include/lua5.4" packaging/static/*.c "$out/modules.c" "$out/core/libkubestatus.a" \
        -static-pie -s -Wl,--gc-sections,-z,relro,-z,now,-Map="$out/link.map" \
        -Wl,--wrap={ks_system_roots,dlopen,dlerror,iconv_open,iconv,iconv_close} \
        -lcurl -lssl -lcrypto -lyaml -lz -llua5.4-cjson -llua5.4 -lm -o "$out/kubestatus" 2>&1 |
        sed -E "/: in function /d; /Using '(getaddrinfo|gethostbyname)' in statically linked/d" >&2
}

packaging/static/libraries.sh "$arch" "$triplet" "$out"
list_libraries
build_archive
link_executable
