# Sourced after base.sh. Provides actionlint, which checks the release workflow.
export PATH="$PATH:$PWD/.tools/actionlint/bin"

if ! command -v actionlint > /dev/null; then
  command -v micromamba > /dev/null ||
    fail "The checks need actionlint on PATH. Install it (https://github.com/rhysd/actionlint), or install micromamba and run this again."
  conda_install actionlint 'actionlint=1.7.12'
fi
