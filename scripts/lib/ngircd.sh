# Sourced after toolchain.sh. Provides ngircd, the IRC server that the gateway tests run against.
source scripts/lib/debian.sh

# sandbox/ngircd.ts looks in the same places.
ngircd_runs() {
  PATH="$PATH:/usr/sbin:$PWD/.tools/ngircd/bin" ngircd --version &> /dev/null
}

if ! ngircd_runs && command -v apt-get > /dev/null; then
  echo "Unpacking ngircd into .tools/ngircd"
  unpack_debian ngircd ngircd usr/sbin/ngircd || true
fi
ngircd_runs ||
  fail "The gateway tests need the IRC server ngircd on PATH. Install it (https://ngircd.barton.de), or run scripts/test --quick."
