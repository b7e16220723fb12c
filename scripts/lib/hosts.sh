# Sourced after toolchain.sh. Provides other releases of OpenClaw than the pinned one.

# Usage: install_host NAME, which puts the release that sandbox/hosts.ts calls NAME in .tools/hosts/<version>.
install_host() {
  local version root
  version=$(node -p "require('./sandbox/hosts.ts').$1")
  root="$PWD/.tools/hosts/$version"
  [[ ! -f $root/installed ]] || return 0
  echo "Installing OpenClaw $version into .tools/hosts/$version"
  rm -rf "$root"
  mkdir -p "$root"
  # Its install script tidies OpenClaw's state, which must not be the user's own.
  OPENCLAW_HOME="$root/home" OPENCLAW_STATE_DIR="$root/home/state" OPENCLAW_CONFIG_PATH="$root/home/openclaw.json" \
    npm install --prefix "$root" --no-save --no-audit --no-fund --loglevel=error "openclaw@$version"
  touch "$root/installed"
}
