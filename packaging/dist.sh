#!/usr/bin/env bash
# Fills dist/: the static executable for this machine, and the packages for it and each named ARCH.
#   [PROJECT_URL=ADDRESS] packaging/dist.sh [ARCH...]
# A package that points to a download takes the address from PROJECT_URL, or else has only its name.
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

MOST_BYTES=10000000
NON_ROOT=65532:65532
SUMMARY="Tells whether a Kubernetes workload is done and, if it is not, why"

version=$(lua5.4 -e 'print((dofile("lua/kubestatus/version.lua")))')
project=${PROJECT_URL:-}
downloads=${project:+${project%/}/releases/download/v$version/}
native=$(dpkg --print-architecture)
mapfile -t arches < <(printf '%s\n' "$native" "$@" | sort -u)
stage=build/dist/stage
export SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}
made_at=$(date -uIs -d "@$SOURCE_DATE_EPOCH")

# `fill TEMPLATE NAME=VALUE...` prints it. A line that needs the address goes while there is none.
fill() {
    local text setting
    text=$(if [[ $project ]]; then cat; else sed /@project@/d; fi <"packaging/templates/$1")
    for setting in "${@:2}" "version=$version" "summary=$SUMMARY" "project=$project" "downloads=$downloads"; do
        text=${text//"@${setting%%=*}@"/"${setting#*=}"}
    done
    echo "$text"
}

# `archive FOLDER MEMBER...` prints a tar that says nothing of who made it.
archive() {
    tar --create --sort=name --owner=0 --group=0 --numeric-owner --mtime="@$SOURCE_DATE_EPOCH" -C "$1" "${@:2}"
}

# `place ARCH PROGRAM FOLDER` puts the executable at one path, and all the licences under the other.
place() {
    install -D -m 755 "build/dist/$1/kubestatus" "$2"
    install -D -m 644 -t "$3" LICENSE
    cp -R "build/dist/$1/licenses" "$3"
}

# `write_completions BASH ZSH FISH` takes the path for each.
write_completions() {
    local shell
    for shell in bash zsh fish; do
        dist/kubestatus completion "$shell" | install -D -m 644 /dev/stdin "$1"
        shift
    done
}

tarball_of() { echo "kubestatus-$version-linux-$1"; }

make_tarball() {
    local name
    name=$(tarball_of "$1")
    place "$1" "$stage/$name/kubestatus" "$stage/$name"
    write_completions "$stage/$name"/completions/{kubestatus.bash,_kubestatus,kubestatus.fish}
    archive "$stage" "$name" | gzip -9 >"dist/$name.tar.gz"
}

make_deb() {
    local tree=$stage/deb-$1
    local share=$tree/usr/share
    place "$1" "$tree/usr/bin/kubestatus" "$share/doc/kubestatus"
    mv "$share"/doc/kubestatus/{LICENSE,copyright}
    ln -s kubestatus "$tree/usr/bin/kubectl-kubestatus"
    write_completions "$share"/{bash-completion/completions/kubestatus,zsh/vendor-completions/_kubestatus} \
        "$share/fish/vendor_completions.d/kubestatus.fish"
    fill control "arch=$1" "size=$(du -sk "$tree" | cut -f1)" | install -D -m 644 /dev/stdin "$tree/DEBIAN/control"
    dpkg-deb --root-owner-group -Zxz --build "$tree" "dist/kubestatus_${version}_$1.deb" >/dev/null
}

make_image() {
    local tree=$stage/image-$1 layout=$stage/layout-$1 debian=build/dist/$1/root/usr/share
    local image=(--image "$layout:$version" --history.created "$made_at")
    place "$1" "$tree/usr/local/bin/kubestatus" "$tree/usr/share/doc/kubestatus"
    # Debian's roots, and not those of this machine, which may trust more.
    awk 1 "$debian"/ca-certificates/mozilla/*.crt |
        install -D -m 644 /dev/stdin "$tree/etc/ssl/certs/ca-certificates.crt"
    cp "$debian/doc/ca-certificates/copyright" "$tree/usr/share/doc/kubestatus/licenses/ca-certificates"
    archive "$tree" etc usr >"$tree.tar"
    umoci init --layout "$layout"
    umoci new --image "$layout:$version"
    umoci raw add-layer "${image[@]}" "$tree.tar"
    umoci config "${image[@]}" --os linux --architecture "$1" --created "$made_at" \
        --config.user "$NON_ROOT" --config.entrypoint /usr/local/bin/kubestatus --config.env PATH=/usr/local/bin \
        --config.label "org.opencontainers.image.version=$version" \
        ${project:+--config.label "org.opencontainers.image.source=$project"}
    umoci gc --layout "$layout"
    archive "$layout" --mode=a+rX blobs index.json oci-layout >"dist/$(tarball_of "$1").oci.tar"
}

make_helm_plugin() {
    local tree=$stage/helm-$1
    place "$1" "$tree/kubestatus/bin/kubestatus" "$tree/kubestatus"
    fill helm-plugin.yaml >"$tree/kubestatus/plugin.yaml"
    archive "$tree" kubestatus | gzip -9 >"dist/kubestatus-$version-helm-linux-$1.tgz"
}

make_krew_manifest() {
    local arch name
    fill krew.yaml
    for arch in "${arches[@]}"; do
        name=$(tarball_of "$arch")
        fill krew-platform.yaml "arch=$arch" "name=$name" "sha256=$(sha256sum <"dist/$name.tar.gz" | cut -c-64)"
    done
} >dist/kubestatus.yaml

make_source_rock() {
    local name=kubestatus-$version
    archive . --transform="s,^,$name/," LICENSE Makefile README.md bin csrc docs lua mk | gzip -9 >"dist/$name.tar.gz"
    sed -e "s/^version = .*/version = \"$version-1\"/" -e '/^-- .luarocks make/d' \
        -e "s|^source = .*|source = { url = \"$downloads$name.tar.gz\" }|" rockspec/*.rockspec >"$stage/$name-1.rockspec"
    zip --quiet --junk-paths -X "dist/$name-1.src.rock" "$stage/$name-1.rockspec" "dist/$name.tar.gz"
}

for arch in "${arches[@]}"; do
    packaging/static/build.sh "$arch"
    if (($(stat -c %s "build/dist/$arch/kubestatus") > MOST_BYTES)); then
        echo "dist: the executable for $arch has more than $MOST_BYTES bytes" >&2
        exit 1
    fi
done

rm -rf dist "$stage"
mkdir dist "$stage"
cp "build/dist/$native/kubestatus" dist
ln dist/kubestatus dist/kubectl-kubestatus
for arch in "${arches[@]}"; do
    for package in tarball deb image helm_plugin; do "make_$package" "$arch"; done
done
make_krew_manifest
make_source_rock
(cd dist && sha256sum kubestatus[-_.]* >SHA256SUMS && du -h --count-links --apparent-size -- *)
