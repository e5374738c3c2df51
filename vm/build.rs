//! Chooses how the interpreter's handlers follow one another, and whether there is a sampler.
//!
//! Stable Rust does not promise sibling calls. The optimiser makes them on these processors from
//! level 2 up; every other build drives the same handlers from a loop, and so does one with the
//! feature `portable-loop`.

use std::env;

fn main() {
    println!("cargo::rustc-check-cfg=cfg(sibling_calls)");
    println!("cargo::rustc-check-cfg=cfg(can_sample)");
    println!("cargo::rerun-if-changed=library");
    let is = |name, values: &[&str]| env::var(name).is_ok_and(|value| values.contains(&&*value));
    let is_known = is("CARGO_CFG_TARGET_ARCH", &["x86_64", "aarch64"]);
    if is_known && is("CARGO_CFG_TARGET_OS", &["linux"]) {
        println!("cargo::rustc-cfg=can_sample");
    }
    if is("OPT_LEVEL", &["2", "3"])
        && is_known
        && env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none()
        && env::var_os("CARGO_FEATURE_PORTABLE_LOOP").is_none()
    {
        println!("cargo::rustc-cfg=sibling_calls");
    }
}
