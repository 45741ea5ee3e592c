use std::io::Write;
use std::time::{Duration, SystemTime};

/// Writes epoch milliseconds as a JSON string such as `"2026-10-20T16:02:11.402Z"`.
pub fn write_time(epoch_ms: u64, out: &mut Vec<u8>) {
    let time = humantime::format_rfc3339_millis(SystemTime::UNIX_EPOCH + Duration::from_millis(epoch_ms));
    write!(out, "\"{time}\"").expect("writing to memory cannot fail");
}
