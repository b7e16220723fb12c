# Sourced after base.sh. Provides a Node that OpenClaw runs on.
NODE_RELEASE=24.16.0

# The range in OpenClaw's own "engines".
node_fits() {
  command -v node > /dev/null && node -e '
    const [major, minor] = process.versions.node.split(".").map(Number);
    process.exit((major === 24 && minor >= 16) || (major === 26 && minor >= 1) || major > 26 ? 0 : 1)'
}

# Node's own build, for a machine with no micromamba. Debian's is too old.
download_node() {
  echo "Downloading Node $NODE_RELEASE into .tools/node"
  rm -rf .tools/node
  mkdir -p .tools/node
  node scripts/lib/download-node.js "$NODE_RELEASE" .tools/node/node.tar.gz &&
    tar -xzf .tools/node/node.tar.gz -C .tools/node --strip-components=1 --no-same-owner &&
    rm .tools/node/node.tar.gz
}

if ! node_fits; then
  export PATH="$PWD/.tools/node/bin:$PATH"
  hash -r
  if node_fits; then
    :
  elif command -v micromamba > /dev/null; then
    conda_install node "nodejs>=$NODE_RELEASE,<25"
  elif command -v node > /dev/null; then
    download_node || true
    hash -r
  fi
  node_fits ||
    fail "OpenClaw needs Node 24.16 or newer (but not 25 or 26.0). Install it from https://nodejs.org, or install micromamba and run this again."
fi
