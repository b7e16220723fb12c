# Sourced after node.sh. Provides every npm package: the build's, and those in scripts/test-tools.
if ! cmp -s package-lock.json node_modules/.installed-lock || [[ ! -d node_modules/openclaw ]]; then
  echo "Installing npm packages, OpenClaw among them"
  npm ci --include=dev --workspaces --include-workspace-root --no-audit --no-fund --loglevel=error
  cp package-lock.json node_modules/.installed-lock
fi
