//! The SQL. Callers check leases and open transactions.

use bytes::Bytes;
use rusqlite::{Connection, OptionalExtension, Result};

use crate::api::Id;
use crate::store::checks::stored_id;
use crate::store::{Checkpoint, FORMAT_VERSION, PartitionNumber, Position, Tail, Usage, Write};

const POSITION_BITS: u32 = 48;

fn log_key(partition: PartitionNumber, position: i64) -> i64 {
    i64::from(partition) << POSITION_BITS | position
}

/// SQLite's integers are signed.
fn clamped(number: impl TryInto<i64>) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

pub fn is_empty(sql: &Connection) -> Result<bool> {
    sql.query_row("SELECT count(*) = 0 FROM sqlite_schema", [], |row| row.get(0))
}

pub fn create(sql: &Connection, partitions: u16) -> Result<()> {
    sql.execute_batch(include_str!("schema.sql"))?;
    sql.execute("INSERT INTO meta VALUES ('format', ?), ('partitions', ?)", (FORMAT_VERSION, partitions))?;
    let mut insert = sql.prepare("INSERT INTO partitions VALUES (?, 0, 0)")?;
    (0..partitions).try_for_each(|number| insert.execute([number]).map(drop))
}

pub fn meta(sql: &Connection, name: &str) -> Result<u16> {
    sql.query_row("SELECT value FROM meta WHERE name = ?", [name], |row| row.get(0))
}

fn trimmed_and_head(sql: &Connection, partition: PartitionNumber) -> Result<(i64, i64)> {
    sql.prepare_cached("SELECT trimmed, head FROM partitions WHERE number = ?")?
        .query_row([partition], |row| row.try_into())
}

pub fn append(sql: &Connection, write: &Write) -> Result<Position> {
    if write.record.is_empty() {
        return Ok(0);
    }
    let partition = write.lease.partition;
    let position = trimmed_and_head(sql, partition)?.1 + 1;
    sql.prepare_cached("UPDATE partitions SET head = ? WHERE number = ?")?.execute((position, partition))?;
    sql.prepare_cached("INSERT INTO log VALUES (?, ?)")?
        .execute((log_key(partition, position), &*write.record))?;
    for (pool, amount) in (0u8..).zip(write.usage).filter(|(_, amount)| *amount != 0) {
        sql.prepare_cached(
            "INSERT INTO usage VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET amount = amount + ?3",
        )?
        .execute((partition, pool, amount))?;
    }
    Ok(position as Position)
}

/// The partition's head, and its tail.
pub fn tail(sql: &Connection, partition: PartitionNumber) -> Result<(Position, Tail)> {
    let (trimmed, head) = trimmed_and_head(sql, partition)?;
    let records = sql
        .prepare_cached("SELECT CAST(record AS BLOB) FROM log WHERE key > ? AND key <= ? ORDER BY key")?
        .query_map([log_key(partition, trimmed), log_key(partition, head)], |row| row.get::<_, Vec<u8>>(0))?
        .map(|record| record.map(Bytes::from))
        .collect::<Result<_>>()?;
    let mut usage = Usage::default();
    let mut select = sql.prepare_cached("SELECT amount FROM usage WHERE partition = ? AND pool = ?")?;
    for (pool, amount) in (0u8..).zip(&mut usage) {
        *amount = select.query_row((partition, pool), |row| row.get(0)).optional()?.unwrap_or(0);
    }
    Ok((head as Position, Tail { trimmed: trimmed as Position, records, usage }))
}

pub fn load(sql: &Connection, partition: PartitionNumber, ids: &[Id]) -> Result<Vec<Option<Bytes>>> {
    let mut select =
        sql.prepare_cached("SELECT CAST(snapshot AS BLOB) FROM snapshots WHERE partition = ? AND id = ?")?;
    let snapshot = |row: &rusqlite::Row<'_>| row.get::<_, Vec<u8>>(0).map(Bytes::from);
    ids.iter().map(|id| select.query_row((partition, id.to_bytes()), snapshot).optional()).collect()
}

/// Frees pages before it asks for any, which matters on a full disk.
pub fn checkpoint(sql: &Connection, partition: PartitionNumber, checkpoint: &Checkpoint) -> Result<()> {
    let (trimmed, head) = trimmed_and_head(sql, partition)?;
    let through = clamped(checkpoint.trim_through).min(head);
    if through > trimmed {
        sql.prepare_cached("DELETE FROM log WHERE key > ? AND key <= ?")?
            .execute([log_key(partition, trimmed), log_key(partition, through)])?;
        sql.prepare_cached("UPDATE partitions SET trimmed = ? WHERE number = ?")?
            .execute((through, partition))?;
    }

    let mut delete = sql.prepare_cached("DELETE FROM snapshots WHERE partition = ? AND id = ?")?;
    for id in &checkpoint.deleted {
        delete.execute((partition, id.to_bytes()))?;
    }
    let mut save = sql.prepare_cached(
        "INSERT INTO snapshots VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET snapshot = ?3",
    )?;
    for (id, snapshot) in &checkpoint.snapshots {
        save.execute((partition, id.to_bytes(), &**snapshot))?;
    }

    let mut set =
        sql.prepare_cached("INSERT INTO timers VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET due_ms = ?3")?;
    let mut clear = sql.prepare_cached("DELETE FROM timers WHERE partition = ? AND id = ?")?;
    for (id, due) in checkpoint.timers.iter().copied().chain(checkpoint.deleted.iter().map(|id| (*id, None)))
    {
        match due {
            Some(due) => set.execute((partition, id.to_bytes(), clamped(due)))?,
            None => clear.execute((partition, id.to_bytes()))?,
        };
    }
    Ok(())
}

pub fn due(sql: &Connection, partition: PartitionNumber, now_ms: u64, limit: usize) -> Result<Vec<Id>> {
    sql.prepare_cached("SELECT id FROM timers WHERE partition = ? AND due_ms <= ? ORDER BY due_ms LIMIT ?")?
        .query_map((partition, clamped(now_ms), clamped(limit)), |row| row.get::<_, Vec<u8>>(0))?
        .filter_map(|id| id.map(|id| stored_id(&id)).transpose())
        .collect()
}
