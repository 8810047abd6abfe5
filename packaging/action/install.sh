#!/usr/bin/env bash
# Downloads the release VERSION from PROJECT_URL, and adds it to the PATH of a job's later steps.
set -euo pipefail

fail() {
    echo "::error::kubestatus: $1"
    exit 1
}

case $(uname -sm) in
"Linux x86_64") arch=amd64 ;;
"Linux aarch64") arch=arm64 ;;
*) fail "there is no release for $(uname -sm); only for Linux on x86_64 and aarch64" ;;
esac
version=${VERSION:-$(cut -d'"' -f2 "$GITHUB_ACTION_PATH/../../lua/kubestatus/version.lua")}
version=${version#v}
[[ $version =~ ^[0-9][0-9A-Za-z.-]*$ ]] || fail "the version must be a number such as 0.2.0"
name=kubestatus-$version-linux-$arch

folder=$(mktemp -d "$RUNNER_TEMP/kubestatus.XXXXXX")
cd "$folder"
for file in SHA256SUMS "$name.tar.gz"; do
    curl --fail --silent --show-error --location --retry 3 --remote-name \
        "${PROJECT_URL%/}/releases/download/v$version/$file" || fail "cannot download $file of v$version"
done
grep -qxF "$(sha256sum "$name.tar.gz")" SHA256SUMS || fail "$name.tar.gz does not have its checksum"
tar -xzf "$name.tar.gz"
echo "$folder/$name" >>"$GITHUB_PATH"
"$name/kubestatus" --version
