# Sourced first. Moves to the repository's root, and checks for Rust.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

fail() {
  echo "$*" >&2
  exit 1
}

# Usage: conda_install NAME SPEC..., which fills .tools/NAME from conda-forge.
conda_install() {
  echo "Installing ${*:2} into .tools/$1"
  rm -rf ".tools/$1"
  micromamba create --quiet --yes --prefix "$PWD/.tools/$1" --override-channels --channel conda-forge "${@:2}"
  hash -r
}

command -v cargo > /dev/null || fail "Troupe needs Rust 1.89 or newer. Install it from https://rustup.rs"
