//! A shard's writes travel to the gateway that commits them.

use simulate_proto as proto;

use super::{Lease, Write};

impl From<Write> for proto::Write {
    fn from(Write { lease, record, usage, grows }: Write) -> Self {
        let Lease { partition, epoch, token } = lease;
        Self { partition: partition.into(), epoch, token, record, usage: usage.into(), grows }
    }
}

impl From<proto::Write> for Write {
    fn from(proto::Write { partition, epoch, token, record, usage, grows }: proto::Write) -> Self {
        let usage = std::array::from_fn(|pool| usage.get(pool).copied().unwrap_or(0));
        Self { lease: Lease { partition: partition as u16, epoch, token }, record, usage, grows }
    }
}
