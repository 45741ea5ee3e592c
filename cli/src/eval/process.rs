//! An engine's process, spoken to in lines.

use std::process::Stdio;

use futures::StreamExt;
use simulate_games::json::excerpt;
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio_util::codec::{AnyDelimiterCodec, FramedRead};

const MAX_LINE_BYTES: usize = 1 << 20;

/// Where Debian puts engines. It is not on root's PATH.
const GAMES_FOLDER: &str = "/usr/games";

/// What an engine did wrong, worded to follow its name.
#[derive(Debug)]
pub struct Fault {
    /// The reason of its forfeit.
    pub reason: &'static str,
    pub what: String,
}

impl Fault {
    pub fn crash(what: impl Into<String>) -> Self {
        Self { reason: "crash", what: what.into() }
    }
}

/// Dropping it kills the engine.
pub struct Process {
    child: Child,
    input: ChildStdin,
    output: FramedRead<ChildStdout, AnyDelimiterCodec>,
}

impl Process {
    pub fn start(command: &[String]) -> Result<Self, Fault> {
        let mut path = std::env::var_os("PATH").unwrap_or_default();
        path.push(format!(":{GAMES_FOLDER}"));
        let mut child = Command::new(&command[0])
            .args(&command[1..])
            .env("PATH", path)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            // Ctrl+C must not reach it, or an interruption would count as its crash.
            .process_group(0)
            .kill_on_drop(true)
            .spawn()
            .map_err(|error| Fault::crash(format!("cannot be started: {}: {error}", command[0])))?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both were piped");
        let lines = AnyDelimiterCodec::new_with_max_length(b"\n".into(), Vec::new(), MAX_LINE_BYTES);
        Ok(Self { child, input, output: FramedRead::new(output, lines) })
    }

    /// Whatever is in `command`, the engine gets one line.
    pub async fn send(&mut self, command: &str) -> Result<(), Fault> {
        let line = command.replace(char::is_control, " ") + "\n";
        match self.input.write_all(line.as_bytes()).await {
            Ok(()) => Ok(()),
            Err(_) => Err(self.ended().await),
        }
    }

    pub async fn line(&mut self) -> Result<String, Fault> {
        match self.output.next().await {
            Some(Ok(line)) => Ok(String::from_utf8_lossy(&line).trim().to_owned()),
            Some(Err(error)) => Err(Fault::crash(format!("cannot be read: {}", excerpt(&error.to_string())))),
            None => Err(self.ended().await),
        }
    }

    async fn ended(&mut self) -> Fault {
        let status =
            self.child.wait().await.map_or_else(|error| error.to_string(), |status| status.to_string());
        Fault::crash(format!("exited ({status})"))
    }
}
