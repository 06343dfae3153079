//! Lays the release binary out for the hook, which starts for every tool call and spends most of its time on page
//! faults.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=src/link");
    let is = |name: &str, value: &str| var(name).unwrap_or_default() == value;
    // Another linker, or flags of the builder's own, may not go with these.
    let is_stock = is("RUSTC_LINKER", "") && is("CARGO_ENCODED_RUSTFLAGS", "");
    if is_stock && is("PROFILE", "release") && is("TARGET", "x86_64-unknown-linux-gnu") {
        let arguments = [
            // At a fixed address, 40,000 pointers need no relocating at each start.
            "-no-pie".into(),
            // One shared library less to load.
            "-Wl,--whole-archive,-lgcc_eh,--no-whole-archive".into(),
            format!("-T{}/src/link/hot.ld", var("CARGO_MANIFEST_DIR").unwrap_or_default()),
        ];
        arguments.iter().for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
    }
}
