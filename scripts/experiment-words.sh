# shellcheck shell=bash
# What the scripts that write experiment files share. Source it.

# The argument as a TOML string.
string() {
    local text=${1//\\/\\\\}
    echo "\"${text//\"/\\\"}\""
}

# The arguments as a TOML array of strings.
array() {
    local word words=
    for word in "$@"; do
        words+="$(string "$word"), "
    done
    echo "[$words]"
}

# Where a version of Are We Fast Yet keeps its classes.
awfy_folders=(. Core CD DeltaBlue Havlak Json NBody Richards)

# Sets $sizes to a BENCHMARK:SIZE for each benchmark of Are We Fast Yet, as $SIZES asks.
# shellcheck disable=SC2034 # The caller reads it.
choose_awfy_sizes() {
    case ${SIZES:-small} in
    small) sizes=(Bounce:100 CD:100 DeltaBlue:1200 Havlak:15 Json:20 List:100 Mandelbrot:500
        NBody:250000 Permute:100 Queens:100 Richards:5 Sieve:200 Storage:100 Towers:50) ;;
    standard) sizes=(Bounce:1500 CD:250 DeltaBlue:12000 Havlak:1500 Json:100 List:1500 Mandelbrot:500
        NBody:250000 Permute:1000 Queens:1000 Richards:100 Sieve:3000 Storage:1000 Towers:600) ;;
    *) echo "unknown SIZES $SIZES; the valid ones are small, standard" >&2 && exit 2 ;;
    esac
}

# awfy_benchmark NAME DIALECT FOLDER BENCHMARK SIZE: a program whose iterations are that benchmark's.
awfy_benchmark() {
    printf '\n[[program]]\nname = "%s"\ndialect = "%s"\n' "$1" "$2"
    echo "class_path = $(array "${awfy_folders[@]/#/$3/}")"
    echo "expression = \"$4 new innerBenchmarkLoop: $5\""
}
