# Sourced after base.sh. Provides openssl, which makes the certificate of the fake Feishu.
source scripts/lib/debian.sh
export PATH="$PATH:$PWD/.tools/openssl/bin"

if ! command -v openssl > /dev/null && command -v apt-get > /dev/null; then
  echo "Unpacking openssl into .tools/openssl"
  unpack_debian openssl openssl usr/bin/openssl || true
fi
command -v openssl > /dev/null || fail "The gateway tests need openssl on PATH. Install it, or run scripts/test --quick."
