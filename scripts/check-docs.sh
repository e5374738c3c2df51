#!/usr/bin/env bash
# Installs somlab as the README says, and runs the commands and experiment files that the manual shows.
set -euo pipefail

project=$(realpath "$(dirname "$0")/..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_INSTALL_ROOT=$scratch PATH=$scratch/bin:$PATH

# Cargo runs in the project, but the program that it builds runs here.
cargo() {
    command cargo "$1" --quiet --manifest-path "$project/Cargo.toml" "${@:2}"
}

run() {
    echo "    $1"
    eval "$1" </dev/null >"$scratch/log" 2>&1 || { cat "$scratch/log" && return 1; }
}

# Runs a command as it is shown, or in a form that is quicker or has what it needs.
run_shown() {
    local line=$1 shard
    case $line in
        *'[OPTIONS]'* | *FILE* | 'somlab list '*'|'* | 'cargo test'*) ;; # A synopsis, or a step of CI's own.
        *mmtk*) ;; # These need a build of their own. `cargo test --features mmtk` runs their like.
        *evaluation.toml* | 'somlab characterize --out'* | 'somlab characterize mine.toml'*) ;; # Long; tests run smaller ones.
        *outside.toml*) ;; # Outside programs are not at hand.
        'cargo install'*) (cd "$project" && run "command $line") ;;
        'somlab reproduce --out'*) run "$line --quick" ;;
        'somlab minheap') run "$line richards" ;;
        'somlab check'*) run "$line --no-instructions" ;;
        'cargo run'*'-- compare' | 'somlab compare') run "$line --dry-run" ;; # A test runs the whole survey.
        'somlab history'*) mkdir runs && cp -R base runs/first && run "$line" ;;
        *'--shard 1/4'*) for shard in 1 2 3 4; do run "${line//1/$shard}"; done ;;
        *) run "$line" ;;
    esac
}

# Writes each TOML block to N.toml, with the fewest processes and iterations. The first is also mine.toml.
extract_experiments() {
    awk '/^```/ { file = "" }
        file && !/^(invocations|iterations|warmup) =/ { print > file }
        /^```toml/ { file = ++count ".toml"; print "invocations = 2\niterations = 2" > file }' "$1"
    [[ ! -e 1.toml ]] || cp 1.toml mine.toml
}

declare -A has_run
for page in "$project"/README.md "$project"/docs/*.md; do
    echo "${page#"$project"/}"
    mkdir "$scratch/${page##*/}" && cd "$_"
    ln -s "$project"/{workloads,examples} .
    extract_experiments "$page"
    while read -r line; do
        [[ $line != *mine.toml* && -n ${has_run[$line]:-} ]] || run_shown "$line"
        has_run[$line]=yes
    done < <(sed -nE 's/ +# .*//; s/^    ((somlab|cargo) .*)/\1/p' "$page")
    for file in [0-9].toml; do
        # Outside programs and VMs are not at hand, and the first file has had its turn if a command names it.
        if [[ -e $file ]] && ! grep -Eq '^\[\[(program|vm)' "$file" && ! { [[ $file == 1.toml ]] && grep -q mine.toml "$page"; }; then
            run "somlab compare $file --dry-run"
        fi
    done
done

# The README's chart is of exact counts, so it must be what this build draws.
diff "$project/docs/copying.svg" "$scratch"/README.md/results/generations/charts/copying-against-workload-kept.svg
