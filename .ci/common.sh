# shellcheck shell=bash disable=SC2034  # the scripts that source this file use its variables
# What every check starts with: the project's root as its folder, and a scratch folder of its own.

set -euo pipefail
shopt -s inherit_errexit

shared=$(realpath -m "${SEALCHECK_SHARED:-$(dirname "${BASH_SOURCE[0]}")/../../shared}")
toolchains=$(realpath -m "${SEALCHECK_TOOLCHAINS:-${TMPDIR:-/tmp}/toolchains}")
cd "$(dirname "${BASH_SOURCE[0]}")/.."
root=$PWD
export CARGO_TARGET_DIR=$root/target
export CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false # both only slow a build that runs once
venv=$root/target/venv
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

pinned_rust=$(sed -n 's/^rust=\([0-9]*\.[0-9]*\).*/\1/p' .ci/toolchain.txt)
oldest_rust=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
run_target=aarch64-unknown-linux-gnu
checked_targets=(x86_64-pc-windows-msvc aarch64-apple-darwin)
vector_folders=(
    "$shared"/vectors/{trace,stream,forms,exports,custody,report,guards,lifecycle,field,corroboration}
    "$shared"/public/{cage,json}
)

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# have_shared WHAT: whether the shared folder is there. If not, says that WHAT is skipped.
have_shared() {
    [[ -d $shared ]] && return
    echo "SKIPPED: $1, because $shared is absent (SEALCHECK_SHARED names another place)"
    return 1
}

# have_micromamba WHAT: the same for micromamba, which CI must have.
have_micromamba() {
    command -v micromamba >/dev/null && return
    [[ ${CI:-} != true ]] || fail "micromamba is missing; it is needed for $1"
    echo "SKIPPED: $1, because micromamba is missing"
    return 1
}

# conda_create PREFIX ARGUMENT...
conda_create() {
    micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$@"
}

# use_rust VERSION: from here on, cargo and rustc are the ones that .ci/setup installed.
use_rust() {
    export PATH=$toolchains/$1/bin:$PATH CARGO_TARGET_DIR=$root/target/rust-$1
    [[ $(rustc --version) == "rustc $1."* ]] || fail "Rust $1 is not in $toolchains; run .ci/setup"
}

# copy_source DIR: the files of the last commit, without its history.
copy_source() {
    mkdir -p "$1"
    git -C "$root" archive HEAD | tar -x -m -C "$1"
}

# run_vectors BINARY
run_vectors() {
    python3 "$shared/tools/run_vectors.py" --changed "$root/.ci/changed-vectors" "$1" "${vector_folders[@]}"
}

# try_out BINARY: away from any checkout, it passes a good log, fails a bad one and proves the models.
try_out() (
    cd "$(mktemp -d -p "$scratch")"
    cp "$root"/fixtures/trace/{conformant,failing}.jsonl .
    "$1" verify conformant.jsonl >good.txt || fail "$1 does not pass a good log"
    grep '^sealcheck trace: CONFORMANT' good.txt || fail "$1 gives no verdict"
    status=0
    "$1" verify failing.jsonl >/dev/null || status=$?
    ((status == 1)) || fail "$1 exits with $status on a bad log"
    "$1" prove --format json >proof.json || fail "$1 does not prove the models"
    grep -q '"model.holds"' proof.json || fail "$1 gives no proof"
)
