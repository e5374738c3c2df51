#!/usr/bin/env bash
# Runs somlab and other VMs side by side, in shuffled rounds, and prints ratios with 95% intervals.
set -euo pipefail

if [[ $# -lt 4 ]]; then
    cat >&2 <<'USAGE'
usage: compare-peers.sh SUITE SOM_CHECKOUT OUT_DIR 'NAME=VM [OPTION...]'...

SUITE is awfy (Are We Fast Yet), other (SomSom, class loading, benches/programs and more), or
allocation. Peers with the same NAME are builds of one VM: its best on each benchmark counts. So
give two modes two names: 'LuaJIT=luajit' 'LuaJIT-joff=luajit -joff'.

A peer is a SOM VM, unless its NAME starts with Lua, Node or HotSpot. Those run their own versions
of the suite awfy, from smarr/are-we-fast-yet: 'Node=node' 'HotSpot=java -XX:+UseSerialGC'.

SOMLAB       the executable [target/release/somlab]
GC, HEAP     somlab's collector and heap [its defaults]
TIER         somlab's tier, such as native or native:level=translate [interpreter]
LIBRARY      som, to give somlab SOM's class library as the peers have; or embedded [som]
INVOCATIONS  processes for each VM and benchmark [5]
ITERATIONS   iterations in each process, warm-up included [3]
WARMUP       leading iterations to discard, in every VM alike [0]
SIZES        for awfy: small, which suits interpreters; or standard, the suite's own [small]
SOM_AWFY     for somlab and SOM VMs: the folder benchmarks/SOM of are-we-fast-yet, which matches the other
             languages' versions [the older copy in SOM_CHECKOUT]
LUA_AWFY     for Lua: the folder benchmarks/Lua of are-we-fast-yet
NODE_AWFY    for Node: its folder benchmarks/JavaScript
JAVA_AWFY    for HotSpot: a jar or a folder of the classes compiled from its benchmarks/Java
USAGE
    exit 2
fi
project=$(cd "$(dirname "$0")/.." && pwd)
suite=$1 som=$(cd "$2" && pwd) out=$3
shift 3
mkdir -p "$out"
out=$(cd "$out" && pwd)

# shellcheck source=scripts/experiment-words.sh
source "$project/scripts/experiment-words.sh"

# The absolute path that the variable named holds, for a peer with its own version of awfy.
given_path() {
    [[ $suite == awfy ]] || { echo "${peer%%=*} can run only the suite awfy" >&2 && exit 2; }
    [[ -e ${!1:-} ]] || { echo "${peer%%=*} needs $1 to be a path that exists; it is '${!1:-}'" >&2 && exit 2; }
    realpath "${!1}"
}

# program NAME FILE 'ARGUMENTS' FOLDER...
program() {
    local arguments
    read -ra arguments <<<"$3"
    printf '[[program]]\nname = "%s"\ntiming = "rebench"\n' "$1"
    echo "file = $(string "$2")"
    echo "arguments = $(array "${arguments[@]}")"
    echo "class_path = $(array "${@:4}" "${shared_library[@]}")"
}

# workloads PROGRAM BENCHMARK:SIZE...
workloads() {
    local entry
    for entry in "${@:2}"; do
        printf '"%s:benchmark=%s,size=%s", ' "$1" "${entry%:*}" "${entry#*:}"
    done
}

case ${LIBRARY:-som} in
som) shared_library=("$som/Smalltalk") peers_library= ;;
embedded) shared_library=("$out") peers_library=:$som/Smalltalk ;;
*) echo "unknown LIBRARY $LIBRARY; the valid ones are som, embedded" >&2 && exit 2 ;;
esac
awfy=$(realpath -e "${SOM_AWFY:-$som/Examples/AreWeFastYet}")
examples=$som/Examples/Benchmarks
somsom=("$som"/SomSom/src/{compiler,vm,vmobjects,interpreter,primitives})
harness_arguments='{benchmark} {iterations} {size}'
awfy_program() {
    program awfy "$awfy/Harness.som" "$harness_arguments" "$awfy"/{Core,CD,DeltaBlue,Havlak,Json,NBody,Richards}
}

suite_awfy() {
    local sizes
    choose_awfy_sizes
    echo "workloads = [$(workloads awfy "${sizes[@]}")]"
    awfy_program
}

suite_allocation() {
    echo "workloads = [$(workloads awfy Storage:200 CD:10 Json:20 DeltaBlue:300)
        $(workloads example TreeSort:50)]"
    awfy_program
    program example "$examples/BenchmarkHarness.som" "$harness_arguments"
}

suite_other() {
    # SomSom finds its classes in one folder.
    mkdir -p "$out/hosted"
    cp "$som"/Smalltalk/*.som "$examples"/{Benchmark,BenchmarkHarness,List,ListElement}.som "$out/hosted"
    echo "workloads = [\"somsom\", \"class-loading\",
        \"ours:benchmark={Strings,BigIntegers,Hashing,Performing,NotUnderstood,NonLocalReturns}\",
        $(workloads example BubbleSort:50 Fannkuch:8 GraphSearch:16 Knapsack:24 PageRank:100 QuickSort:50 \
        Test:5 TreeSort:50 VectorBenchmark:20)]"
    program ours "$project/benches/programs/Timed.som" '{benchmark} {iterations}'
    program example "$examples/BenchmarkHarness.som" "$harness_arguments" "$examples"/{GraphSearch,TestSuite}
    program somsom "$som/SomSom/src/vm/Main.som" '-cp hosted hosted/BenchmarkHarness.som List 1 1' "${somsom[@]}"
    program class-loading "$examples/BenchmarkHarness.som" 'SomParse 1 1' \
        "$examples"/{DeltaBlue,GraphSearch,Json,NBody,LanguageFeatures} "$som"/{Examples,TestSuite,SomSom/tests} "${somsom[@]}"
}

{
    printf 'title = "somlab and its peers"\ncounts = false\ntimeout_seconds = 300\n'
    echo "invocations = ${INVOCATIONS:-5}"
    echo "iterations = ${ITERATIONS:-3}"
    echo "warmup = ${WARMUP:-0}"
    echo "tier = $(array "${TIER:-interpreter}")"
    [[ -z ${GC:-} ]] || echo "gc = $(array "$GC")"
    [[ -z ${HEAP:-} ]] || echo "heap = $(array "$HEAP")"
    case $suite in
    awfy | other | allocation) "suite_$suite" ;;
    *) echo "unknown suite $suite; the valid ones are awfy, other, allocation" >&2 && exit 2 ;;
    esac
    build=0
    for peer in "$@"; do
        read -ra command <<<"${peer#*=}"
        [[ ${command[0]} != */* ]] || command[0]=$(realpath "${command[0]}")
        printf '[[vm]]\nname = "%s #%d"\n' "${peer%%=*}" $((build += 1))
        case $peer in
        Lua*)
            command+=(harness.lua)
            folder=$(given_path LUA_AWFY)
            echo "directory = $(string "$folder")"
            ;;
        Node*) command+=("$(given_path NODE_AWFY)/harness.js") ;;
        HotSpot*) command+=(-cp "$(given_path JAVA_AWFY)" Harness) ;;
        *) command+=(-cp "{class_path}$peers_library" '{file}') ;;
        esac
        echo "command = $(array "${command[@]}" '{arguments}')"
    done
} >"$out/peers.toml"

"${SOMLAB:-$project/target/release/somlab}" compare "$out/peers.toml" --out "$out/results"

# The chart's data are each peer's speed over somlab's. The workload's own name may hold commas, so
# the place of the peer's name is counted from the end; its value and interval follow it.
printf '\n%-12s %-44s %s\n' peer benchmark "times as fast as the peer's best build"
awk -F, 'NR == 1 { after_name = NF - 2; next }
{ name = NF - after_name }
$name != "somlab" && $(name + 1) ~ /^[0-9]/ {
    peer = $name; sub(/ #[0-9]+$/, "", peer)
    benchmark = $1; for (i = 2; i < name; i++) benchmark = benchmark "," $i
    gsub(/"|benchmark=/, "", benchmark)
    key = peer "\t" benchmark
    if ($(name + 1) > best[key]) { best[key] = $(name + 1); low[key] = $(name + 2); high[key] = $(name + 3) }
} END {
    for (key in best) {
        split(key, part, "\t"); sum[part[1]] -= log(best[key]); count[part[1]]++
        interval = low[key] == "" ? "" : sprintf(" [%.2f, %.2f]", 1 / high[key], 1 / low[key])
        printf "%-12s %-44s %5.2f%s\n", part[1], part[2], 1 / best[key], interval
    }
    for (peer in sum) printf "%-12s %-44s %5.2f\n", peer, "~ geometric mean of " count[peer], exp(sum[peer] / count[peer])
}' "$out/results/charts/vm-speed-up.csv" | LC_ALL=C sort
