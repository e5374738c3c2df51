#!/usr/bin/env bash
# Runs the iai-callgrind benchmarks, and fails if one passes its limit. Needs valgrind.
set -euo pipefail
cd "$(dirname "$0")/.."

# The runner must have the library's version. It is not measured, so it is built without optimising.
library=$(cargo pkgid iai-callgrind)
tools=$PWD/target/tools
cargo install --quiet --debug --root "$tools" "iai-callgrind-runner@${library##*@}"
# The benchmarks only interpret, so Cranelift is not optimised either.
IAI_CALLGRIND_RUNNER=$tools/bin/iai-callgrind-runner \
    cargo bench --locked -p somlab-workloads --bench instructions \
    --config=profile.bench.package.{cranelift-codegen,cranelift-assembler-x64,regalloc2}.opt-level=0 -- "$@"
