//! The conformance suite and `watch` embed these folders.

fn main() {
    println!("cargo::rerun-if-changed=tests/language");
    println!("cargo::rerun-if-changed=examples/reflection");
    println!("cargo::rerun-if-changed=tests/st80/language");
    println!("cargo::rerun-if-changed=examples/st80");
    println!("cargo::rerun-if-changed=lessons");
}
