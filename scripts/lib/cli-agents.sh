# Sourced after toolchain.sh. Provides the makers' own Claude Code, Codex and Gemini CLI, about 800 MB.
CLI_AGENTS=(@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0)

# Runs a command in a network namespace that has only loopback, so that no program can reach its maker.
on_loopback() {
  unshare --map-root-user --net sh -c 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"' - "$@"
}

install_cli_agents() {
  local root="$PWD/.tools/cli-agents"
  rm -rf "$root"
  mkdir -p "$root"
  npm install --prefix "$root" --no-save --ignore-scripts --no-audit --no-fund --loglevel=error "${CLI_AGENTS[@]}"
  # The one install script that is needed: it puts Claude Code's binary in place.
  on_loopback env -i HOME="$root" PATH="$PATH" node "$root/node_modules/@anthropic-ai/claude-code/install.cjs"
  echo "${CLI_AGENTS[*]}" > "$root/installed"
}

on_loopback true || fail "These tests need Linux with user namespaces, and the commands unshare and ip."
command -v git > /dev/null || fail "These tests need git. Install it with your system's package manager."
[[ $(pwd -P) != /tmp/* ]] ||
  fail "These tests need a clone outside /tmp: they check that Codex cannot write to it, and its sandbox includes /tmp."

if [[ $(cat .tools/cli-agents/installed 2> /dev/null) != "${CLI_AGENTS[*]}" ]]; then
  echo "Installing ${CLI_AGENTS[*]} into .tools/cli-agents"
  install_cli_agents
fi
