# Installs what the other scripts lack. Source it from the top folder.

# Installs those of some Debian packages that are missing. On another system it only names them.
install_packages() {
    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "No apt-get here, so nothing is installed. This needs the likes of: $*" >&2
        return
    fi
    for package in "$@"; do
        if [[ $(dpkg-query --show --showformat='${db:Status-Abbrev}' "$package" 2>/dev/null) != *ii* ]]; then
            missing+=("$package")
        fi
    done
    if ((${#missing[@]} == 0)); then return; fi
    if ((EUID != 0)); then as_root=(sudo); fi
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
}

# Prints a sysroot that has the standard library for a target, and installs it if need be.
sysroot_for() {
    local version sysroot
    version=$(rustc --version | cut -d ' ' -f 2)
    sysroot=$PWD/target/std/$1-$version
    if [[ ! -d $sysroot ]] && timeout 120 rustup target add "$1" &>/dev/null; then
        sysroot=$(rustc --print sysroot)
    elif [[ ! -d $sysroot ]]; then
        micromamba create --yes --quiet --no-deps --prefix "$sysroot" --channel conda-forge "rust-std-$1=$version" >&2
    fi
    echo "$sysroot"
}

# Puts a Node.js that Vite and ESLint accept on the PATH, and installs it if need be. Debian 12's own is too old.
install_node() {
    local check='const [a, b] = process.versions.node.split("."); process.exit(+!(a >= 24 || b >= { 20: 19, 22: 13 }[a]))'
    is_recent() { node --eval "$check" &>/dev/null && command -v npm >/dev/null; }
    if is_recent; then return; fi
    if [[ ! -d target/node ]] && command -v micromamba >/dev/null; then
        micromamba create --yes --quiet --prefix "$PWD/target/node" --channel conda-forge 'nodejs>=22' >&2
    elif [[ ! -d target/node ]]; then
        install_packages nodejs npm
    fi
    PATH=$PWD/target/node/bin:$PATH
    if ! is_recent; then
        echo "This needs Node.js 20.19, 22.13, 24 or later, with npm. Install that, or micromamba." >&2
        exit 1
    fi
}
