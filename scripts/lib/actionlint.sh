# Sourced after base.sh. Provides actionlint, which checks the release workflow.
export PATH="$PATH:$PWD/.tools/actionlint/bin"

# Debian has no package of it. Without micromamba, scripts/test leaves that one check out, and says so.
if ! command -v actionlint > /dev/null && command -v micromamba > /dev/null; then
  conda_install actionlint 'actionlint=1.7.12'
fi
