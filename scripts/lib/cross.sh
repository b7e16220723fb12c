# Sourced after base.sh. Provides zig, cargo-zigbuild, and a Rust that has the libraries of other platforms.
CROSS_PACKAGES=(rust=1.94.0 zig=0.15.2 python=3.13 pip
  rust-std-{aarch64,x86_64}-{unknown-linux-gnu,apple-darwin}=1.94.0)
ZIGBUILD=cargo-zigbuild==0.24.1

if [[ $(cat .tools/cross/installed 2> /dev/null) != "${CROSS_PACKAGES[*]} $ZIGBUILD" ]]; then
  command -v micromamba > /dev/null || fail "Building for other platforms needs micromamba (https://mamba.readthedocs.io)."
  conda_install cross "${CROSS_PACKAGES[@]}"
  .tools/cross/bin/python -m pip install --quiet --no-deps --root-user-action=ignore "$ZIGBUILD"
  echo "${CROSS_PACKAGES[*]} $ZIGBUILD" > .tools/cross/installed
fi
export PATH="$PWD/.tools/cross/bin:$PATH" ZIG_GLOBAL_CACHE_DIR="$PWD/target/cross/zig"
