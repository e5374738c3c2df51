#!/usr/bin/env bash
# Runs Smalltalk-80 programs that other people wrote, unmodified, from checkouts that you have.
set -euo pipefail

usage() {
    cat >&2 <<'USAGE'
usage: check-st80.sh [--each | --pairs | --experiment] PART=PATH...

gst=CHECKOUT          GNU Smalltalk: 95% of its ANSI tests must pass, and four of its examples
petitparser=CHECKOUT  PetitParser: 95% of the tests of its core, and of its XML grammar
neojson=CHECKOUT      NeoJSON: 95% of its tests
awfy=CHECKOUT         are-we-fast-yet: every benchmark of its Smalltalk version
package=PATH:PATH...  any files and packages, in the order to load them: 90% of their tests

--each        repeat all under each dispatch strategy and under each collector, in each tier,
              and demand the same results as under the defaults
--pairs       the same under every pair of a dispatch strategy and a collector
--experiment  print the programs as an experiment file, for compare or reproduce --programs

SOMLAB  the executable [target/release/somlab]
TIERS   the tiers to repeat in [interpreter native]
JOBS    how many repetitions run at once [the number of cores]
USAGE
    exit 2
}

mode=once
[[ ${1:-} != --* ]] || { mode=${1#--} && shift; }
[[ $# -gt 0 && $mode =~ ^(once|each|pairs|experiment)$ ]] || usage
project=$(realpath "$(dirname "$0")/..")
somlab=$(realpath -e "${SOMLAB:-$project/target/release/somlab}")
drivers=$project/scripts/st80
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# shellcheck source=scripts/experiment-words.sh
source "$project/scripts/experiment-words.sh"

# Each part lists its programs, by calling these. What they do is up to $action.
#   tests NAME PERCENT PATH...       SUnit tests, of which that share must pass
#   example NAME STATEMENTS PATH...  statements that must answer true
#   benchmark NAME SIZE FOLDER       a benchmark of Are We Fast Yet
tests() { "${action}_tests" "$@"; }
example() { "${action}_example" "$@"; }
benchmark() { "${action}_benchmark" "$@"; }

part_gst() {
    local name
    tests ansi 95 "$1"/tests/{Ansi,AnsiDB,AnsiInit}.st
    for name in Lisp Prolog Richards DeltaBlue; do
        example "gnu-${name,,}" "GnuExamples ${name,}" "$1/examples/$name.st" "$drivers/GnuExamples.st"
    done
}

part_petitparser() {
    tests petitparser 95 "$1"/src/{PetitParser,PetitParser-Deprecated,PetitTests,PetitParser-Examples,PetitParser-Tests}
    tests petitxml 95 "$1"/src/{PetitParser,PetitParser-Deprecated,PetitTests,PetitXml,PetitXml-Tests}
}

part_neojson() {
    tests neojson 95 "$1"/repository/Neo-JSON-{Core,Pharo-Core,Tests,Pharo-Tests}
}

part_awfy() {
    local entry
    for entry in Bounce:10 CD:10 DeltaBlue:100 Havlak:1 Json:1 List:10 Mandelbrot:500 NBody:250000 \
        Permute:10 Queens:10 Richards:1 Sieve:10 Storage:10 Towers:10; do
        benchmark "${entry%:*}" "${entry#*:}" "$1/benchmarks/Smalltalk"
    done
}

part_package() {
    local paths
    IFS=: read -ra paths <<<"$1"
    tests "$(basename "$1")" 90 "${paths[@]}"
}

# Paths become absolute, since the programs run in scratch folders: some write files.
parts=()
for word in "$@"; do
    [[ $word == *=?* && $(type -t "part_${word%%=*}") == function ]] || usage
    IFS=: read -ra paths <<<"${word#*=}"
    absolute=$(realpath -e "${paths[@]}") || exit 2
    parts+=("${word%%=*}=${absolute//$'\n'/:}")
done

# all ACTION: goes through every program, in a scratch folder.
all() (
    action=$1
    cd "$(mktemp -d -p "$scratch")"
    for part in "${parts[@]}"; do
        "part_${part%%=*}" "${part#*=}"
    done
)

# somlab_with COMMAND ARGUMENT...: sets $output and $status.
options=()
somlab_with() {
    status=0
    output=$(timeout 900 "$somlab" "$1" "${options[@]}" "${@:2}" 2>&1 </dev/null) || status=$?
}

# Sets $passed and $failed too, and fails if the tests did not run to their end.
count_tests() {
    somlab_with test "$@"
    [[ $status -le 1 && ${output##*$'\n'} =~ ^([0-9]+)\ passed,\ ([0-9]+)\ failed$ ]] || return 1
    passed=${BASH_REMATCH[1]} failed=${BASH_REMATCH[2]}
}

indented() { sed 's/^/    /'; }
report_failure() { echo "FAILED: $1, with status $status" && tail <<<"$output" | indented; }

check_tests() {
    count_tests "${@:3}" || { report_failure "$1" && return; }
    local verdict=ok
    ((100 * passed >= $2 * (passed + failed))) || verdict=FAILED
    echo "$verdict: $1, $passed passed, $failed failed; $2% must pass"
    grep -E '^\w+>>\w+: ' <<<"$output" | indented || true
}

check_example() {
    local loads=("${@:3}")
    somlab_with eval "${loads[@]/#/--load=}" "$2"
    if [[ $status -eq 0 && $output == true ]]; then echo "ok: $1"; else report_failure "$1"; fi
}

check_benchmark() {
    local class_path
    class_path=$(printf '%s:' "${awfy_folders[@]/#/$3/}")
    somlab_with run --dialect st80 -cp "${class_path%:}" --load "$3/Scripting.st" "$3/Harness.som" "$1" 1 "$2"
    if [[ $status -eq 0 && $output == *'Total Runtime'* ]]; then echo "ok: awfy $1"; else report_failure "awfy $1"; fi
}

describe_tests() {
    count_tests "${@:3}" || { report_failure "$1" >&2 && exit 1; }
    printf '\n[[program]]\nname = %s\nload = %s\n' "$(string "$1")" "$(array "${@:3}")"
    echo "tests = { passed = $passed, failed = $failed }"
}

describe_example() {
    printf '\n[[program]]\nname = "%s"\nload = %s\nexpression = "%s"\n' "$1" "$(array "${@:3}")" "$2"
}

# Only the five that Are We Fast Yet calls macro-benchmarks.
describe_benchmark() {
    [[ ! $1 =~ ^(CD|DeltaBlue|Havlak|Json|Richards)$ ]] || awfy_benchmark "awfy-${1,,}" st80 "$3" "$1" "$2"
}

if [[ $mode == experiment ]]; then
    echo 'title = "Smalltalk-80 programs that other people wrote"'
    all describe
    exit
fi

all check | tee "$scratch/default"
! grep -q ^FAILED "$scratch/default" || exit 1
[[ $mode != once ]] || exit 0

names() { "$somlab" list "$1" | cut -d' ' -f1; }

configurations() {
    local tier dispatch gc
    for tier in ${TIERS:-interpreter native}; do
        if [[ $mode == each ]]; then
            names dispatch | sed "s/^/--tier $tier --dispatch /"
            names gc | sed "s/^/--tier $tier --gc /"
        else
            for dispatch in $(names dispatch); do
                for gc in $(names gc); do echo "--tier $tier --dispatch $dispatch --gc $gc"; done
            done
        fi
    done
}

# The same tests must fail, but a failure's description may hold a time.
without_descriptions() { sed -E 's/^( +\w+>>\w+): .*/\1/'; }

repeat_under() {
    local differences
    read -ra options <<<"$1"
    if differences=$(diff <(without_descriptions <"$scratch/default") <(all check | without_descriptions)); then
        echo "the same: $1"
    else
        printf 'DIFFERENT: %s\n%s\n' "$1" "$(indented <<<"$differences")"
    fi
}

mapfile -t wanted < <(configurations)
{
    for configuration in "${wanted[@]}"; do
        while (($(jobs -pr | wc -l) >= ${JOBS:-$(getconf _NPROCESSORS_ONLN)})); do wait -n || true; done
        repeat_under "$configuration" &
    done
    wait
} | tee "$scratch/repeated"
same=$(grep -c '^the same' "$scratch/repeated" || true)
echo "$same of ${#wanted[@]} configurations give the same results"
[[ $same -gt 0 && $same -eq ${#wanted[@]} ]]
