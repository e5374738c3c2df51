#!/usr/bin/env bash
# Times the Smalltalk and SOM versions of Are We Fast Yet side by side, in shuffled rounds, in each tier.
set -euo pipefail

if [[ $# -ne 2 ]]; then
    cat >&2 <<'USAGE'
usage: compare-dialects.sh ARE_WE_FAST_YET_CHECKOUT OUT_DIR

Prints the time in Smalltalk-80 over that in SOM, with 95% intervals, and fails if a tier's geometric
mean is above 1.1. Repeat the command to resume it.

SOMLAB       the executable [target/release/somlab]
TIERS        the tiers [interpreter native]
INVOCATIONS  processes for each benchmark, dialect and tier [5]
ITERATIONS   iterations in each process, warm-up included [4]
WARMUP       leading iterations to discard [2]
SIZES        small, which suits interpreters; or standard, the suite's own [small]
USAGE
    exit 2
fi
project=$(realpath "$(dirname "$0")/..")
benchmarks=$(realpath -e "$1/benchmarks") out=$2
# shellcheck source=scripts/experiment-words.sh
source "$project/scripts/experiment-words.sh"
choose_awfy_sizes
read -ra tiers <<<"${TIERS:-interpreter native}"

mkdir -p "$out"
{
    printf 'title = "Are We Fast Yet in both dialects"\ncounts = false\ntimeout_seconds = 300\n'
    printf 'invocations = %s\niterations = %s\nwarmup = %s\n' "${INVOCATIONS:-5}" "${ITERATIONS:-4}" "${WARMUP:-2}"
    echo "tier = $(array "${tiers[@]}")"
    for entry in "${sizes[@]}"; do
        awfy_benchmark "${entry%:*}-som" som "$benchmarks/SOM" "${entry%:*}" "${entry#*:}"
        awfy_benchmark "${entry%:*}-st80" st80 "$benchmarks/Smalltalk" "${entry%:*}" "${entry#*:}"
    done
} >"$out/dialects.toml"
"${SOMLAB:-$project/target/release/somlab}" compare "$out/dialects.toml" --out "$out/results" | tail -n 1

# Each time's interval gives its error. The errors are independent, so their squares add.
awk -F, '
{ while (match($0, /"[^"]*,[^"]*"/)) { text = substr($0, RSTART + 1, RLENGTH - 2); gsub(/,/, " ", text)
    $0 = substr($0, 1, RSTART - 1) text substr($0, RSTART + RLENGTH) } }
NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
{
    split($column["workload"], name, "-"); tier = $column["tier"]; time = $column["time_ns"]
    key = tier SUBSEP name[1]
    if (!(key in ratio)) count[tier]++
    ratio[key] += (name[2] == "st80" ? 1 : -1) * log(time)
    if ($column["time_high_ns"] == "") is_single = 1
    else square[key] += ($column["time_high_ns"] / time - 1) ^ 2
}
function show(tier, what, mean, error) {
    printf "%-14s %-18s %5.3f", tier, what, exp(mean)
    print is_single ? "" : sprintf(" [%.3f, %.3f]", exp(mean - error), exp(mean + error))
}
END {
    for (key in ratio) {
        split(key, part, SUBSEP); show(part[1], part[2], ratio[key], sqrt(square[key]))
        sum[part[1]] += ratio[key]; squares[part[1]] += square[key]
    }
    for (tier in sum) {
        show(tier, "~ geometric mean", sum[tier] / count[tier], sqrt(squares[tier]) / count[tier])
        if (exp(sum[tier] / count[tier]) > 1.1) is_slow = 1
    }
    exit is_slow
}' "$out/results/tables/summary.csv" | LC_ALL=C sort
