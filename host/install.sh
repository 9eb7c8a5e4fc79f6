#!/usr/bin/env bash
# Installs this checkout of ragate, with the image's pinned versions, into DIR/environment.
# The job's own Python and packages are left as they are. Usage: install.sh DIR
set -euo pipefail

source=$(cd "$(dirname "$0")/.." && pwd)
pins=$source/action-requirements.txt
mkdir -p "$1"
cd "$1"

if [ "$(cat installed 2>/dev/null)" = "$source" ]; then
  exit 0 # an earlier step of this job did it
fi

if ! python=$(command -v python || command -v python3); then
  echo "::error title=ragate::The runner has no Python; add actions/setup-python before this step."
  exit 2
fi
if ! "$python" -c 'import pip' 2>/dev/null; then
  "$python" -m venv --clear pip
  python=pip/bin/python
fi
PIP_REQUIRE_VIRTUALENV=0 PIP_USER=0 PIP_ROOT_USER_ACTION=ignore "$python" -m pip install --quiet \
  --disable-pip-version-check --upgrade --target installer "$(grep '^uv==' "$pins")"

# The job's Python may be too old or too new for ragate. uv then finds another, or downloads one.
supported=$(sed -n 's/^requires-python = "\(.*\)".*/\1/p' "$source/pyproject.toml")
installer/bin/uv venv --quiet --clear --no-project --python "$supported" environment
# No bytecode is compiled here: a job imports a small part of these packages, and Python compiles that as it goes.
install=(installer/bin/uv pip install --quiet --python environment/bin/python)
"${install[@]}" --requirements "$pins"
"${install[@]}" --no-deps --no-build-isolation "$source"
echo "$source" >installed
