# Sourced after base.sh. Provides valgrind, under which the tests of the C library run on Linux.
source scripts/lib/debian.sh

# Valgrind does not start without the debug symbols of the program's loader, and Debian keeps only those of its
# newest glibc. So that glibc is unpacked too, and the launcher runs the program on it.
unpack_valgrind() {
  local root="$PWD/.tools/valgrind" loader
  extract_debian valgrind valgrind libc6 libc6-dbg || return
  loader=$(find "$root" -type f -name 'ld-linux*.so*' -print -quit)
  [[ -n $loader ]] || return
  # Beside the loader is one of the places where valgrind looks for them.
  ln -sr "$root"/usr/lib/debug/.build-id/*/*.debug "${loader%/*}" || return
  ln -sr "$loader" "$root/loader"
  cat > "$root/bin/valgrind" << 'EOF'
#!/usr/bin/env bash
root="$(dirname "$0")/.."
loader=$(realpath "$root/loader")
options=()
while [[ ${1-} == -* ]]; do
  options+=("$1")
  shift
done
export VALGRIND_LIB="$root/usr/libexec/valgrind"
exec "$root/usr/bin/valgrind.bin" "${options[@]}" "$loader" --library-path "${loader%/*}" "$@"
EOF
  chmod +x "$root/bin/valgrind"
}

valgrind_runs() {
  hash -r
  valgrind --quiet "$(type -P true)" &> /dev/null
}

if [[ $(uname) == Linux ]] && ! valgrind_runs; then
  export PATH="$PWD/.tools/valgrind/bin:$PATH"
  if ! valgrind_runs && command -v apt-get > /dev/null; then
    echo "Unpacking valgrind into .tools/valgrind"
    unpack_valgrind || true
  fi
  if ! valgrind_runs && command -v micromamba > /dev/null; then
    conda_install valgrind valgrind || true
  fi
  valgrind_runs ||
    fail "The tests of the C library need valgrind, and glibc's debug symbols. Install them with your system's package manager."
fi
