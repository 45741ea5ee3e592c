//! Writes a vector's description, and its frame with nothing packed.

use simulate_common::api::{Id, write_time};
use simulate_games::json::Json;
use simulate_games::tensors::{Description, Layout, Observations};

use super::entity::Vector;
use super::packed::skipped_rewards;

pub fn description(Vector { about, rules, .. }: &Vector, id: Id) -> Vec<u8> {
    let mut out = Vec::new();
    id.write(out.raw(r#"{"id":"#));
    out.raw(r#","game":"#).word(rules.game_type.name).raw(r#","count":"#).int(about.count);
    out.raw(r#","step":"#).int(about.step).raw(r#","num_players":"#).int(rules.seats);
    if let Some(agents) = &about.agents {
        out.raw(r#","agents":"#).array(agents, |out, agent| {
            out.string(agent);
        });
    }
    out.raw(r#","config":"#).raw(&about.config_echo).raw(r#","seed":"#).int_or_null(about.seed);
    let tensors = Description { encoding: rules.game_type.tensors, layout: &rules.layout };
    serde_json::to_writer(out.raw(r#","tensors":"#), &tensors).expect("a description is plain data");
    write_time(about.created_at, out.raw(r#","created_at":"#));
    write_time(about.updated_at, out.raw(r#","updated_at":"#));
    out.raw("}");
    out
}

pub fn frame(vector: &Vector) -> Vec<u8> {
    let (layout, seats) = (&vector.rules.layout, vector.rules.seats);
    let frames = || vector.blocks.iter().map(|block| &block.frame);
    let transitions = || vector.blocks.iter().map(|block| &block.transition);
    let flag = |out: &mut Vec<u8>, flag: &u8| {
        out.bool(*flag != 0);
    };
    let rewards = |out: &mut Vec<u8>, row: &[u8]| {
        out.floats(floats(row));
    };

    let mut out = Vec::new();
    out.raw(r#"{"step":"#).int(vector.about.step);
    write_observations(frames().map(|frame| &frame.observations), layout, out.raw(r#","observations":"#));
    out.raw(r#","legal_actions":"#).array(
        frames().flat_map(|frame| frame.legal_rows(layout)),
        |out, legal| {
            out.array(legal.indices(), |out, index| {
                out.int(index);
            });
        },
    );
    out.raw(r#","seat":"#).array(frames().flat_map(|frame| &frame.seats), |out, seat| {
        out.int(*seat);
    });
    out.raw(r#","rewards":"#).array(transitions().flat_map(|done| done.rewards.chunks(4 * seats)), rewards);
    if let Some(skipped) = skipped_rewards(vector) {
        out.raw(r#","skipped_rewards":"#).array(skipped.chunks(4 * seats), rewards);
    }
    out.raw(r#","terminated":"#).array(transitions().flat_map(|done| &done.terminated), flag);
    out.raw(r#","truncated":"#).array(transitions().flat_map(|done| &done.truncated), flag);
    write_observations(transitions().map(|done| &done.finals), layout, out.raw(r#","final_observations":"#));
    out.raw("}");
    out
}

fn floats(bytes: &[u8]) -> impl Iterator<Item = f64> {
    bytes.as_chunks().0.iter().map(|float| f32::from_le_bytes(*float).into())
}

fn write_observations<'a>(
    blocks: impl Iterator<Item = &'a Observations>,
    layout: &Layout,
    out: &mut Vec<u8>,
) {
    let amount_bytes = 4 * layout.amounts;
    let rows = blocks.flat_map(|block| {
        let bits = block.bits.chunks(layout.bits.div_ceil(8)).enumerate();
        bits.map(|(row, bits)| (bits, &block.amounts[row * amount_bytes..][..amount_bytes]))
    });
    out.array(rows, |out, (bits, amounts)| {
        let (mut cell, mut amounts) = (0, floats(amounts));
        write_nested(&layout.shape, out, &mut |out| {
            if cell < layout.bits {
                out.push(b'0' + (bits[cell / 8] >> (cell % 8) & 1));
            } else {
                out.float(amounts.next().expect("the shape holds the bits and the amounts"));
            }
            cell += 1;
        });
    });
}

fn write_nested(shape: &[usize], out: &mut Vec<u8>, write_cell: &mut impl FnMut(&mut Vec<u8>)) {
    match shape.split_first() {
        Some((length, inner)) => {
            out.array(0..*length, |out, _| write_nested(inner, out, write_cell));
        }
        None => write_cell(out),
    }
}
