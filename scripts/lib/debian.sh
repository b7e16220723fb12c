# extract_debian FOLDER PACKAGE...
# Unpacks Debian's packages into .tools/FOLDER, with the libraries that this machine lacks. Installing them would
# need root, and might start a system service.
extract_debian() {
  local root="$PWD/.tools/$1" package
  local apt=(apt-get -qq -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)" -o Acquire::Languages=none
    -o Dir::State::Lists="$root/apt/lists" -o Dir::Cache="$root/apt")
  rm -rf "$root"
  mkdir -p "$root"/apt/{lists,archives}/partial "$root/bin"
  # One unreachable source fails the update, though another may have the package.
  "${apt[@]}" update || true
  "${apt[@]}" install --download-only --reinstall --no-install-recommends "${@:2}" || return
  for package in "$root"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$root" || return; done
  rm -rf "$root/apt"
}

# unpack_debian FOLDER PACKAGE PROGRAM
# The same for one package, with a launcher for PROGRAM in .tools/FOLDER/bin.
unpack_debian() {
  local launcher="$PWD/.tools/$1/bin/${3##*/}"
  extract_debian "$1" "$2" || return
  cat > "$launcher" << 'EOF'
#!/bin/sh
root="$(dirname "$0")/.."
for folder in "$root"/lib/*-linux-* "$root"/usr/lib/*-linux-* "$root"/usr/lib/*-linux-*/pulseaudio "$root/usr/lib"; do
  export LD_LIBRARY_PATH="$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
done
EOF
  echo "exec \"\$root/$3\" \"\$@\"" >> "$launcher"
  chmod +x "$launcher"
}
