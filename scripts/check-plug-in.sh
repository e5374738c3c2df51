#!/usr/bin/env bash
# Builds a plug-in in a crate of its own, with Cargo's default profiles, and checks on a small stack that the
# interpreter's handlers still jump to one another. Then it does the same with the portable loop.
set -euo pipefail
cd "$(dirname "$0")/.."

project=$PWD
crate=$project/target/plug-in
mkdir -p "$crate"
cp Cargo.lock "$crate"
cat >"$crate/Cargo.toml" <<END
[package]
name = "plug-in"
edition = "2024"

[[bin]]
name = "plug-in"
path = "$project/tests/threading/plug_in.rs"

[dependencies]
somlab-vm = { path = "$project/vm" }
somlab-strategies = { path = "$project/strategies" }

[workspace]

# These hold no handler, and would take most of the time.
[profile.release.package]
cranelift-codegen.opt-level = 0
cranelift-assembler-x64.opt-level = 0
regalloc2.opt-level = 0
END

for features in "" somlab-vm/portable-loop; do
    cargo run --quiet --release --manifest-path "$crate/Cargo.toml" --features "$features"
done
