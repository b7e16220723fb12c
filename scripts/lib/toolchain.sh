# Sourced by the scripts. Moves to the repository's root, and provides Node and the npm packages.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

fail() {
  echo "$*" >&2
  exit 1
}

# The range in OpenClaw's own "engines".
node_fits() {
  command -v node > /dev/null && node -e '
    const [major, minor] = process.versions.node.split(".").map(Number);
    process.exit((major === 24 && minor >= 16) || (major === 26 && minor >= 1) || major > 26 ? 0 : 1)'
}

command -v cargo > /dev/null || fail "Troupe needs Rust 1.89 or newer. Install it from https://rustup.rs"

if ! node_fits; then
  export PATH="$PWD/.tools/node/bin:$PATH"
  if ! node_fits; then
    command -v micromamba > /dev/null ||
      fail "OpenClaw needs Node 24.16 or newer (but not 25). Install it from https://nodejs.org, or install micromamba and run this again."
    echo "Installing Node 24 into .tools/node"
    rm -rf .tools/node
    micromamba create --quiet --yes --prefix "$PWD/.tools/node" --override-channels --channel conda-forge 'nodejs>=24.16,<25'
    hash -r
  fi
fi

if ! cmp -s package-lock.json node_modules/.installed-lock; then
  echo "Installing npm packages, OpenClaw among them"
  npm ci --include=dev --no-audit --no-fund --loglevel=error
  cp package-lock.json node_modules/.installed-lock
fi
