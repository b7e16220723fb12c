# Sourced after base.sh. Provides python3, with which the host reads and writes files in its ssh sandbox.
source scripts/lib/debian.sh

# sandbox/stand-in-ssh looks in the same places.
python_runs() {
  PATH="$PWD/.tools/python3/bin:/usr/bin:/bin" python3 -c 'import secrets' &> /dev/null
}

if [[ $(uname) == Linux ]]; then
  if ! python_runs && command -v apt-get > /dev/null; then
    echo "Unpacking Python into .tools/python3"
    unpack_debian python3 python3 usr/bin/python3 || true
  fi
  python_runs || fail "The gateway tests need /usr/bin/python3. Install it, or run scripts/test --quick."
fi
