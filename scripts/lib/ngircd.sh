# Sourced after toolchain.sh. Provides ngircd, the IRC server that the gateway tests run against.

# Unpacks Debian's package and the libraries that this machine lacks. Installing it would need root, and
# would start a system service.
unpack_ngircd() {
  local root="$PWD/.tools/ngircd" package
  local apt=(apt-get -qq -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)"
    -o Dir::State::Lists="$root/apt/lists" -o Dir::Cache="$root/apt")
  rm -rf "$root"
  mkdir -p "$root"/apt/{lists,archives}/partial "$root/bin"
  # One unreachable source fails the update, though another may have the package.
  "${apt[@]}" update || true
  "${apt[@]}" install --download-only --reinstall --no-install-recommends ngircd || return
  for package in "$root"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$root" || return; done
  rm -rf "$root/apt"
  cat > "$root/bin/ngircd" << 'EOF'
#!/bin/sh
root="$(dirname "$0")/.."
for folder in "$root"/lib/*-linux-* "$root"/usr/lib/*-linux-* "$root/usr/lib"; do
  export LD_LIBRARY_PATH="$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
done
exec "$root/usr/sbin/ngircd" "$@"
EOF
  chmod +x "$root/bin/ngircd"
}

# sandbox/ngircd.ts looks in the same places.
ngircd_runs() {
  PATH="$PATH:/usr/sbin:$PWD/.tools/ngircd/bin" ngircd --version &> /dev/null
}

if ! ngircd_runs && command -v apt-get > /dev/null; then
  echo "Unpacking ngircd into .tools/ngircd"
  unpack_ngircd || true
fi
ngircd_runs ||
  fail "The gateway tests need the IRC server ngircd on PATH. Install it (https://ngircd.barton.de), or run scripts/test --quick."
