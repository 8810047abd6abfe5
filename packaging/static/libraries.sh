#!/usr/bin/env bash
# Fills a sysroot with Debian's newest static libraries for one architecture. The machine's own
# packages and apt's state are neither used nor changed, so an old machine links patched code too.
#   packaging/static/libraries.sh ARCH TRIPLET FOLDER
# FOLDER/packages is written last, with each source package's name and version.
set -euo pipefail

arch=$1 triplet=$2
mkdir -p "$3"
cd "$3"
folder=$PWD root=$PWD/root

BINARIES=(libc6-dev linux-libc-dev libssl-dev zlib1g-dev libyaml-dev liblua5.4-dev lua-cjson-dev
    lua-argparse ca-certificates)

# Debian's own libcurl.a needs Kerberos, which has no static library. So its patched source is built
# with only what a Kubernetes client uses.
CURL_OPTIONS=(--disable-{shared,manual,dependency-tracking,openssl-auto-load-config}
    --disable-{dict,file,ftp,gopher,imap,ldap,mqtt,pop3,rtsp,smb,smtp,telnet,tftp}
    --disable-{alt-svc,cookies,doh,hsts,netrc,ntlm,tls-srp,unix-sockets}
    --without-{brotli,libgsasl,libidn2,libpsl,librtmp,nghttp2,zstd,ca-bundle,ca-fallback}
    --with-{openssl,zlib,ca-path=/etc/ssl/certs} --enable-{ipv6,threaded-resolver})

apt_get() {
    apt-get -qq -o "APT::Architecture=$arch" -o "APT::Architectures=$arch" -o APT::Sandbox::User="$(id -un)" \
        -o "Dir::State=$folder/apt" -o Dir::State::Status=/dev/null -o "Dir::Cache=$folder/apt" \
        -o "Dir::Etc::SourceList=$folder/apt/sources.list" -o Dir::Etc::SourceParts=/dev/null "$@"
}

# The machine's Debian mirrors, for source packages too.
update_lists() {
    mkdir -p apt/lists/partial
    # shellcheck disable=SC2016
    apt-get indextargets --format '$(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Component: main' |
        sort -u | sed 's/.*/deb &\ndeb-src &/' >apt/sources.list
    if ! grep -q -- '-security main$' apt/sources.list; then
        echo "dist: this needs Debian, with its security updates among apt's sources; then run apt-get update" >&2
        exit 1
    fi
    apt_get --error-on=any update
}

list_newest() {
    { apt_get --print-uris download "${BINARIES[@]}" && apt_get --print-uris source curl; } | cut -d' ' -f2
    echo "${CURL_OPTIONS[*]}"
}

unpack_binaries() {
    apt_get download "${BINARIES[@]}"
    for package in ./*.deb; do
        dpkg-deb --extract "$package" "$root"
        # shellcheck disable=SC2016
        dpkg-deb --show --showformat '${source:Package} ${source:Version}\n' "$package"
    done >>../packages.new
}

build_curl() {
    apt_get source curl
    cd curl-*/
    # Debian's last patches are for its other TLS libraries, and it takes them off in the same way.
    local patch
    for patch in $(grep -E '^[0-9]+_(gnutls|nss)\.patch$' debian/patches/series | tac); do
        patch --silent --reverse -p1 <"debian/patches/$patch"
    done
    PKG_CONFIG=false ./configure --host="$triplet" --prefix=/usr --libdir="/usr/lib/$triplet" "${CURL_OPTIONS[@]}" \
        CFLAGS="-O2 -fPIE -ffunction-sections -fdata-sections -fstack-protector-strong" \
        CPPFLAGS="-D_FORTIFY_SOURCE=2 -I$root/usr/include/$triplet -I$root/usr/include" \
        LDFLAGS="-static -L$root/usr/lib/$triplet"
    make -C lib -j"$(nproc)" install DESTDIR="$root"
    make -C include install DESTDIR="$root"
    make install-pkgconfigDATA DESTDIR="$root"
    install -D -m 644 debian/copyright "$root/usr/share/doc/curl/copyright"
    echo "curl $(dpkg-parsechangelog -S Version)" >>../../packages.new
}

update_lists
newest=$(list_newest)
if [[ -f packages && $(<newest) == "$newest" ]]; then exit; fi

echo "dist: fetching the libraries for $arch, and building libcurl"
rm -rf root sources packages packages.new
mkdir root sources
(cd sources && unpack_binaries)
trap 'tail -n 40 "$folder/curl.log" >&2' ERR
(cd sources; build_curl) >curl.log 2>&1
echo "$newest" >newest
sort -u packages.new >packages
