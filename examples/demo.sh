# What the demos share: a scratch warehouse, and an `ebb` that shows each command before it runs it.
program=$(realpath "$(command -v "${1:-ebb}")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export EBB_DB="$scratch/warehouse.duckdb"

ebb() {
    printf '\n$ ebb'
    for word in "$@"; do
        case "$word" in *' '*) printf " '%s'" "$word" ;; *) printf ' %s' "$word" ;; esac
    done
    printf '\n'
    "$program" "$@"
}
