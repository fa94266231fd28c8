#!/usr/bin/env bash
# `hefspark submit` with the checkout's environment, which need not be active. See docs/clusters.md.
set -euo pipefail
checkout=$(cd -P "$(dirname "$0")/.." && pwd)

python=${HEFSPARK_PYTHON:-$checkout/.venv/bin/python}
if [ -z "${HEFSPARK_PYTHON:-}" ] && [ ! -x "$python" ]; then python=python3; fi
if ! "$python" -P -c 'import hefspark' 2>/dev/null; then
    echo "hefspark: $python cannot import hefspark. Run 'make setup', or set HEFSPARK_PYTHON." >&2
    exit 1
fi
exec "$python" -P -m hefspark.cli.submit "$@"
