# What `dev` and the CI scripts share. They run from the top of the checkout.
# shellcheck shell=bash disable=SC2034

core_packages=(gcc libc6-dev meson ninja-build pkg-config gettext libglib2.0-dev)
wheel_packages=("${core_packages[@]}" gobject-introspection libgirepository1.0-dev python3-dev python3-venv)
binding_packages=("${core_packages[@]}" gobject-introspection libgirepository1.0-dev python3-dev python3-gi valac)
test_packages=("${binding_packages[@]}" gjs python3-numpy python3-matplotlib dbus-daemon libopenmpi-dev openmpi-bin
  libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev gstreamer1.0-plugins-base)
doc_packages=(gtk-doc-tools libglib2.0-doc pandoc libgstreamer-plugins-base1.0-dev)
# eslint only recommends the modules that read its settings and print its findings.
lint_packages=(git clang-format clang-tidy shellcheck python3-venv
  eslint node-chalk node-js-yaml node-strip-ansi node-text-table)
sanitizer_packages=(clang libclang-rt-dev llvm g++)

# Many tests wait more than they compute.
export MESON_TESTTHREADS=${MESON_TESTTHREADS:-$(($(nproc) + 1))}

die() {
  echo "$*" >&2
  exit 1
}

# Installs those of the Debian packages that are missing. Elsewhere it names them, and Meson tells what it lacks.
need() {
  if ! command -v apt-get >/dev/null; then
    echo "This needs your system's equivalents of these Debian packages: $*" >&2
    return
  fi

  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "As root, run: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  echo "Installing ${missing[*]}" >&2
  "${apt[@]}" update || echo "Going on with the package lists that there are." >&2
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# configure BUILD_DIR [OPTION...]: sets a build up, or again, since packages may have come. Quiet unless it fails.
configure() {
  local output again=()
  [[ ! -f $1/build.ninja ]] || again=(--reconfigure)
  output=$(meson setup "${again[@]}" "$@" 2>&1) || die "$output"
}

# check_reference BUILD_DIR: builds the API reference, and fails on an undocumented symbol.
check_reference() {
  # gtk-doc says this of every property without a blurb, even if it has a comment. The check knows better.
  ninja -C "$1" cumem-doc cumem-gst-doc | grep -v 'warning: Property .* has no documentation'
  meson test -C "$1" --no-rebuild --print-errorlogs cumem-doc-check cumem-gst-doc-check
}
