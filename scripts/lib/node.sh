# Sourced after base.sh. Provides a Node that OpenClaw runs on.

# The range in OpenClaw's own "engines".
node_fits() {
  command -v node > /dev/null && node -e '
    const [major, minor] = process.versions.node.split(".").map(Number);
    process.exit((major === 24 && minor >= 16) || (major === 26 && minor >= 1) || major > 26 ? 0 : 1)'
}

if ! node_fits; then
  export PATH="$PWD/.tools/node/bin:$PATH"
  if ! node_fits; then
    command -v micromamba > /dev/null ||
      fail "OpenClaw needs Node 24.16 or newer (but not 25 or 26.0). Install it from https://nodejs.org, or install micromamba and run this again."
    conda_install node 'nodejs>=24.16,<25'
  fi
fi
