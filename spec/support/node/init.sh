#!/bin/sh
# The emulated node's first process. The kernel's command line sets these:
: "${node:?}" "${port:?}" "${token:?}"
export PATH=/usr/bin:/bin

mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t devtmpfs dev /dev
mount -t cgroup2 cgroup /sys/fs/cgroup
mount -t tmpfs run /run
mkdir -p /dev/pts /dev/shm /etc/cni/net.d /etc/containerd/certs.d/registry.test /etc/static-pods
mount -t devpts pts /dev/pts
mount --make-rshared /
ln -s /run /var/run
ln -s /proc/mounts /etc/mtab
echo 'root:x:0:0::/:/bin/sh' >/etc/passwd
tr -d - </proc/sys/kernel/random/uuid >/etc/machine-id

# The addresses are inside the emulator, which passes .100 and .101 to loopback and drops the rest.
hostname "$node"
ip link set lo up
ip link set eth0 up
ip address add 10.0.2.15/24 dev eth0
ip route add default via 10.0.2.2
printf '127.0.0.1 localhost\n10.0.2.101 registry.test\n' >/etc/hosts
echo 'nameserver 127.0.0.1' >/etc/resolv.conf

cat >/etc/cni/net.d/10-pods.conflist <<END
{"cniVersion": "0.4.0", "name": "pods", "plugins": [{"type": "bridge", "bridge": "cni0",
  "isGateway": true, "ipam": {"type": "host-local", "subnet": "10.88.0.0/24"}}]}
END
cat >/etc/containerd/certs.d/registry.test/hosts.toml <<END
server = "http://registry.test"
[host."http://registry.test"]
END
cat >/etc/containerd/config.toml <<END
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "registry.test/box:1"
registry.config_path = "/etc/containerd/certs.d"
END
cat >/etc/kubeconfig <<END
apiVersion: v1
kind: Config
current-context: node
clusters: [{name: node, cluster: {server: "https://10.0.2.100:6443", insecure-skip-tls-verify: true}}]
users: [{name: node, user: {token: "$token"}}]
contexts: [{name: node, context: {cluster: node, user: node}}]
END
cat >/etc/kubelet.yaml <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
port: $port
authentication: {webhook: {enabled: false}, anonymous: {enabled: true}}
authorization: {mode: AlwaysAllow}
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
makeIPTablesUtilChains: false
clusterDNS: [127.0.0.1]
staticPodPath: /etc/static-pods
featureGates: {ContainerRestartRules: true}
END

containerd >/var/log/containerd.log 2>&1 &
until [ -S /run/containerd/containerd.sock ]; do sleep 1; done
kubelet --config /etc/kubelet.yaml --kubeconfig /etc/kubeconfig --node-ip 10.0.2.15 &
# The first process must not end, and has to collect orphans.
while :; do
    wait
    sleep 60
done
