# Sourced after base.sh. Provides rustfmt and Clippy, which rustup's minimal profile leaves out.
has_rust_tools() {
  cargo fmt --version &> /dev/null && cargo clippy --version &> /dev/null
}

if ! has_rust_tools && command -v rustup > /dev/null; then
  rustup component add rustfmt clippy || true
fi
has_rust_tools || fail "The checks need rustfmt and Clippy. Install them in the way that you installed Rust."
