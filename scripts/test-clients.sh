#!/usr/bin/env bash
# Runs the real agent clients against a stand-in model API. Needs Linux with unshare, ip, tmux, micromamba and 2 GB.
set -euo pipefail
cd "$(dirname "$0")/.."

export TEST_CLIENTS_DIR=${TEST_CLIENTS_DIR:-$PWD/node_modules/.cache/agent-clients}
mkdir -p "$TEST_CLIENTS_DIR"
npm install --prefix "$TEST_CLIENTS_DIR" --no-audit --no-fund --loglevel=error \
  @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 @github/copilot@1.0.102 \
  @qwen-code/qwen-code@0.24.4 opencode-ai@1.19.5 @mariozechner/pi-coding-agent@0.73.1
# Qwen Code needs Node 22 or newer, whichever Node runs the tests.
[ -x "$TEST_CLIENTS_DIR/node/bin/node" ] || micromamba create -y -q -p "$TEST_CLIENTS_DIR/node" -c conda-forge nodejs=24

# With only a loopback network they can reach nothing else, and whatever they start ends with the tests.
as_root=()
[ "$(id -u)" = 0 ] || as_root=(--map-root-user)
exec unshare "${as_root[@]}" --net --pid --fork --kill-child --mount-proc bash -euc '
  PATH=$PATH:/usr/sbin:/sbin ip link set lo up
  for settings in /etc/claude-code /etc/codex /etc/gemini-cli /etc/qwen-code /etc/opencode; do
    [ ! -d "$settings" ] || mount -t tmpfs none "$settings"
  done
  node_modules/.bin/vitest run --project clients "$@"
  exit
' bash "$@"
