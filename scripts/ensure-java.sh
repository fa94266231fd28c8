#!/usr/bin/env bash
# Makes sure that Spark will find Java 17 or later, installing it if need be.
set -euo pipefail
cd "$(dirname "$0")/.."

is_recent() {
    local major
    major=$("$1" -version 2>&1 | sed -nE 's/.*version "(1\.)?([0-9]+).*/\2/p') || return 1
    [ "${major:-0}" -ge 17 ]
}

as_root() {
    if [ "$(id -u)" = 0 ]; then sh -c "$1"; return; fi
    read -r -p "Spark needs Java 17 or later. Run 'sudo sh -c \"$1\"'? [y/N] " answer || true
    case "${answer:-}" in
        [yY]*) sudo sh -c "$1" ;;
        *) echo "Install Java 17 or later, then run make again." >&2; exit 1 ;;
    esac
}

# hefspark looks here first, so a Java that is not on PATH needs no change to the user's shell.
private=.venv/java
found() { is_recent "$private/lib/jvm/bin/java" || is_recent "${JAVA_HOME:+$JAVA_HOME/bin/}java"; }
adopt() { mkdir -p "$private/lib" && ln -sfn "$1" "$private/lib/jvm"; }

found && exit 0
if conda=$(command -v micromamba || command -v mamba || command -v conda); then
    "$conda" create --yes --quiet --prefix "$PWD/$private" --channel conda-forge openjdk=17
elif command -v brew >/dev/null; then
    brew install openjdk@17
    adopt "$(brew --prefix openjdk@17)"
elif command -v apt-get >/dev/null; then
    as_root "apt-get update && (apt-get install -y openjdk-17-jre-headless || apt-get install -y default-jre-headless)"
elif command -v dnf >/dev/null; then
    as_root "dnf install -y java-21-openjdk-headless"
elif command -v pacman >/dev/null; then
    as_root "pacman -S --noconfirm jre17-openjdk-headless"
fi
for home in /usr/lib/jvm/*; do
    found && break
    if is_recent "$home/bin/java"; then adopt "$home"; fi
done
found || { echo "No Java 17 or later was found. Install one, or point JAVA_HOME at it." >&2; exit 1; }
