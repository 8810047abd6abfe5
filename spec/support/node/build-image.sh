#!/usr/bin/env bash
# build-image.sh FOLDER KUBELET
# Builds what an emulated node boots from: kernel, initrd, disk, and a registry that holds one
# image. Debian's packages are unpacked and never installed, so this needs no root.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
kubelet=$(realpath "$2")
PATH=$PATH:/usr/sbin:/sbin

rm -rf "$1"
mkdir -p "$1/work"
cd "$1/work"

unpack_packages() {
    local kernel package
    kernel=$(apt-cache depends linux-image-cloud-amd64 | awk '/Depends: linux-image/ { print $2 }')
    apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$kernel" busybox-static containerd runc \
        containernetworking-plugins docker-registry mount
    for package in ./*.deb; do dpkg-deb -x "$package" debian; done
}

# The initrd only loads the drivers, and hands over to the disk.
make_initrd() {
    local version module
    version=$(ls debian/lib/modules)
    mkdir -p initrd/{dev,disk}
    depmod -b debian "$version"
    cp debian/bin/busybox initrd/
    {
        echo '#!/busybox sh'
        modprobe -a -d debian -S "$version" --show-depends virtio_{pci,blk,net} overlay veth bridge |
            awk '$1 == "insmod" && !seen[$2]++ { print $2 }' | while read -r module; do
            cp "$module" initrd/
            echo "/busybox insmod /${module##*/}"
        done
        echo '/busybox mount -t devtmpfs dev /dev'
        echo '/busybox mount -t ext4 /dev/vda /disk'
        echo 'exec /busybox switch_root /disk /init'
    } >initrd/init
    chmod +x initrd/init
    (cd initrd && find . | cpio --quiet -o -H newc) >../initrd
    cp debian/boot/vmlinuz-* ../kernel
}

add_busybox() {
    local applet
    mkdir -p "$1"/{bin,etc,tmp}
    cp debian/bin/busybox "$1/bin/"
    for applet in $(debian/bin/busybox --list); do
        [[ -e $1/bin/$applet ]] || ln -s busybox "$1/bin/$applet"
    done
}

add_program() {
    local library
    install -D "$1" "disk/$2/${1##*/}"
    for library in $(ldd "$1" 2>/dev/null | grep -o '/[^ ]*'); do
        install -D "$(realpath "$library")" "disk$library"
    done
}

make_disk() {
    local program
    add_busybox disk
    mkdir -p disk/{dev,proc,run,sys,var/log}
    for program in debian/usr/bin/containerd{,-shim-runc-v2} debian/usr/sbin/runc \
        debian/bin/{mount,umount} "$kubelet"; do
        add_program "$program" usr/bin
    done
    for program in debian/usr/lib/cni/{bridge,host-local,loopback}; do
        add_program "$program" opt/cni/bin
    done
    install "$here/init.sh" disk/init
    mke2fs -q -t ext4 -O ^metadata_csum -d disk ../disk 3G >/dev/null
}

REGISTRY=../images/docker/registry/v2

digest_of() { sha256sum "$1" | cut -d ' ' -f 1; }

link_blob() {
    mkdir -p "$REGISTRY/repositories/box/$2"
    printf 'sha256:%s' "$(digest_of "$1")" >"$REGISTRY/repositories/box/$2/link"
}

# store_blob FILE MEDIA-TYPE LINKS stores it as the registry would, and prints its descriptor.
store_blob() {
    local digest
    digest=$(digest_of "$1")
    install -D -m 644 "$1" "$REGISTRY/blobs/sha256/${digest:0:2}/$digest/data"
    link_blob "$1" "$3/sha256/$digest"
    printf '{"mediaType": "application/vnd.docker.%s", "size": %d, "digest": "sha256:%s"}' \
        "$2" "$(stat -c %s "$1")" "$digest"
}

make_registry() {
    local manifest_type=distribution.manifest.v2+json
    add_busybox box
    tar --owner=0 --group=0 -C box -cf layer .
    gzip --keep layer
    cat >config <<END
{"architecture": "amd64", "os": "linux", "config": {"Env": ["PATH=/bin"], "Cmd": ["sleep", "999999"]},
 "rootfs": {"type": "layers", "diff_ids": ["sha256:$(digest_of layer)"]}}
END
    cat >manifest <<END
{"schemaVersion": 2, "mediaType": "application/vnd.docker.$manifest_type",
 "config": $(store_blob config container.image.v1+json _layers),
 "layers": [$(store_blob layer.gz image.rootfs.diff.tar.gzip _layers)]}
END
    store_blob manifest "$manifest_type" _manifests/revisions >/dev/null
    link_blob manifest _manifests/tags/1/current
    cp debian/usr/bin/docker-registry ../registry
}

unpack_packages
make_initrd
make_disk
make_registry
cd ..
rm -rf work
