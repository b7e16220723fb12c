# Sourced after toolchain.sh. Provides Chromium, in which the tests open Troupe's tab.
source scripts/lib/debian.sh

# sandbox/browser.ts looks in the same places.
chromium_runs() {
  local name
  for name in chromium chromium-browser chromium-headless-shell; do
    PATH="$PATH:$PWD/.tools/chromium/bin" "$name" --version &> /dev/null && return
  done
}

if ! chromium_runs && command -v apt-get > /dev/null; then
  echo "Unpacking Chromium into .tools/chromium"
  # The headless build needs no GTK.
  unpack_debian chromium chromium-headless-shell usr/lib/chromium/chromium-headless-shell || true
fi
chromium_runs || fail "The tab's tests need chromium on PATH. Install it, or run scripts/test --quick."
