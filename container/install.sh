#!/usr/bin/env bash
# Installs git, ragate and the keyless judge's English models in the image. The Dockerfile runs it.
set -euo pipefail
cd "$(dirname "$0")/.."

install_git() {
  # Debian's git depends on all of Perl, for commands such as send-email. The essential perl-base stays whole.
  local unused=(/usr/share/{doc,locale,man,perl}/'*' '/usr/lib/*/perl/*' '/usr/lib/*/libperl.so*')
  local options=(--force-unsafe-io "${unused[@]/#/--path-exclude=}")
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${options[@]/#/-oDpkg::Options::=}" \
    git git-lfs
  apt-get clean
  rm -rf /var/lib/apt/lists/*
  # The workspace belongs to the runner's user, and we are root. `--global` would be lost: the runner replaces HOME.
  git config --system --add safe.directory '*'
}

install_ragate() {
  python -m pip install --quiet --no-cache-dir --disable-pip-version-check "$(grep '^uv==' action-requirements.txt)"
  local install=(uv pip install --quiet --no-cache --python "$(command -v python)")
  "${install[@]}" --requirements action-requirements.txt
  "${install[@]}" --no-deps --no-build-isolation .
  # This is onnxruntime a second time, for programs in C.
  rm -f "$(python -c 'import sysconfig; print(sysconfig.get_path("platlib"))')"/onnxruntime/capi/libonnxruntime.so*
}

# The hub often refuses the addresses that runners share. A job that needs the models then fetches them by itself.
bundle_models() {
  HF_HOME=$PWD/hub timeout 180 python -I -c '
from gate.judges.keyless.entailment import default_models
for model in default_models(): model.bundle()' || echo "The image is built without the models."
}

# Importing writes the bytecode of the modules that a job loads, which is a small part of all that is installed.
compile_imports() {
  ORT_DISABLE_TELEMETRY=1 python -I -c '
import gate.action.main, gate.judges.llm.judge, gate.judges.keyless.deberta, gate.judges.keyless.rules, gate.report.terminal
import genai_prices, langchain_openai, onnxruntime, openai.resources.chat, pathspec, sqlite_utils, tokenizers'
}

install_git &
git=$!
install_ragate
bundle_models &
compile_imports
wait "$git"
wait
