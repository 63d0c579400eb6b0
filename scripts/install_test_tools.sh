#!/bin/sh
# The tests start a real Kafka (Java, Maven), two real browsers, and make certificates.
set -eu

packages=""
command -v java >/dev/null || packages="$packages default-jre-headless"
command -v mvn >/dev/null || packages="$packages maven"
command -v ps >/dev/null || packages="$packages procps"
command -v openssl >/dev/null || packages="$packages openssl"
[ -n "${CHROMIUM:-}" ] || command -v chromium >/dev/null || packages="$packages chromium"
[ -n "${FIREFOX:-}" ] || command -v firefox-esr >/dev/null || command -v firefox >/dev/null ||
    packages="$packages firefox-esr"
[ -n "$packages" ] || exit 0

if ! command -v apt-get >/dev/null; then
    echo "The tests need:$packages. Install them with your package manager." >&2
    exit 1
fi
as_root=""
[ "$(id -u)" = 0 ] || as_root="sudo"
$as_root apt-get update -qq
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $packages
