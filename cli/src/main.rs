//! The one binary.

mod logs;
mod node;
mod settings;
mod startup;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Chess, Go, poker and Connect Four over HTTP, in batches
#[derive(Parser)]
#[command(name = "simulate", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a gateway and a shard in one process, on an embedded store
    Serve(settings::Serve),
    /// Run the HTTP side of a cluster
    Gateway(settings::Gateway),
    /// Run the games of a share of a cluster's partitions
    Shard(settings::Shard),
}

#[tokio::main]
async fn main() -> ExitCode {
    let command = Arguments::parse().command;
    logs::start();
    let ended = match command {
        Command::Serve(settings) => node::serve(settings).await,
        Command::Gateway(settings) => node::gateway(settings).await,
        Command::Shard(settings) => node::shard(settings).await,
    };
    match ended {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
