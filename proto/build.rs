fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=shard.proto");
    tonic_prost_build::configure().bytes(".").compile_fds(protox::compile(["shard.proto"], ["."])?)?;
    Ok(())
}
