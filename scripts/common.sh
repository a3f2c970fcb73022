# shellcheck shell=bash
# What the scripts in this folder share. It is sourced, not run.

ROOT=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd -P)
readonly ROOT

die() {
  echo "${0##*/}: $*" >&2
  exit 3
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# install_packages PURPOSE...: installs what packages.txt lists for them and this machine lacks.
install_packages() {
  local purpose package missing=() apt=(as_root env DEBIAN_FRONTEND=noninteractive apt-get -q)
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian: see that the libraries of scripts/packages.txt are installed." >&2
    return
  fi
  while read -r purpose package _; do
    [[ " $* " == *" $purpose "* ]] || continue
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done <"$ROOT/scripts/packages.txt"
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}" >&2
  { "${apt[@]}" update && "${apt[@]}" install -y --no-install-recommends "${missing[@]}"; } \
    >&2 </dev/null || die "could not install the packages"
}

# unpack_program NAME: puts the program of the Debian package NAME on PATH, without installing the
# package, which would start it as a service.
unpack_program() {
  local dir=$ROOT/build/programs/$1
  PATH=$PATH:$dir/usr/bin
  if command -v "$1" >/dev/null || ! command -v apt-get >/dev/null; then return; fi
  mkdir -p "$dir"
  (cd "$dir" && { apt-get -q download "$1" || { as_root apt-get -q update && apt-get -q download "$1"; }; } &&
    dpkg-deb --extract ./*.deb .) >&2 </dev/null || die "could not fetch $1"
}

# install_from_conda DIR PACKAGE...: installs programs that Debian lacks into DIR/bin.
install_from_conda() {
  local dir=$1
  shift
  echo "Installing $* into $dir" >&2
  micromamba create --quiet --yes --prefix "$dir" --override-channels --channel conda-forge "$@" >&2
}

# build PRESET [TARGET...]: builds into build/PRESET. It is silent if there is nothing to do, and
# leaves standard input and output to the program that follows.
build() {
  local dir=$ROOT/build/$1 preset=$1
  shift
  if [[ ! -f $dir/build.ninja ]]; then
    cmake -S "$ROOT" --preset "$preset" >&2 </dev/null || die "could not configure the build"
  fi
  [[ $(ninja -C "$dir" -n "$@" 2>&1 </dev/null) != *"no work to do"* ]] || return 0
  ninja -C "$dir" -j "$(nproc)" "$@" >&2 </dev/null || die "the build failed"
}
