//! The manual is built into the binary, so a changed or new page must rebuild it.

fn main() {
    println!("cargo::rerun-if-changed=../docs");
}
