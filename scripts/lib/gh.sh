# Sourced after base.sh. Provides gh, with which the gateway tests open pull requests on a fake GitHub.
source scripts/lib/debian.sh

# sandbox/programs.ts looks in the same places. It is not run here, since it might call home.
has_gh() {
  PATH="$PATH:$PWD/.tools/gh/bin" command -v gh > /dev/null
}

if ! has_gh && command -v apt-get > /dev/null; then
  echo "Unpacking gh into .tools/gh"
  unpack_debian gh gh usr/bin/gh || true
fi
if ! has_gh && command -v micromamba > /dev/null; then
  conda_install gh gh || true
fi
has_gh || fail "The gateway tests need gh on PATH. Install it (https://cli.github.com), or run scripts/test --quick."
