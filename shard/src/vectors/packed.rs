//! Writes a frame as safetensors: the length of a JSON header, the header, and each tensor's bytes.
//!
//! The safetensors crate wants each tensor in one piece, which would copy every block's share twice.

use simulate_games::json::Json;
use simulate_games::tensors::LegalForm;
use simulate_games::vector::Block;

use super::entity::Vector;

/// A type's name and its size in bytes.
type Dtype = (&'static str, usize);

const I64: Dtype = ("I64", 8);
const F32: Dtype = ("F32", 4);
const U16: Dtype = ("U16", 2);
const U8: Dtype = ("U8", 1);
const BOOL: Dtype = ("BOOL", 1);

struct Tensor<'a> {
    name: &'static str,
    dtype: Dtype,
    shape: Vec<usize>,
    pieces: Vec<&'a [u8]>,
}

pub fn frame(vector: &Vector) -> Vec<u8> {
    let (layout, blocks) = (&vector.rules.layout, &vector.blocks);
    // `width` is that of a row, for a tensor that has rows.
    let tensor = |name, dtype: Dtype, width: Option<usize>, share: fn(&Block) -> &[u8]| {
        let pieces: Vec<_> = blocks.iter().map(share).collect();
        let cells = pieces.iter().map(|piece| piece.len()).sum::<usize>() / dtype.1;
        Tensor { name, dtype, shape: width.map_or(vec![cells], |width| vec![cells / width, width]), pieces }
    };
    let step = vector.about.step.to_le_bytes();
    let rewards = tensor("rewards", F32, Some(vector.rules.seats), |block| &block.transition.rewards);
    let skipped = skipped_rewards(vector);

    // From the widest type to the narrowest, which aligns them all.
    let mut tensors = vec![Tensor { name: "step", dtype: I64, shape: Vec::new(), pieces: vec![&step] }];
    if let Some(bytes) = &skipped {
        let shape = rewards.shape.clone();
        tensors.push(Tensor { name: "skipped_rewards", dtype: F32, shape, pieces: vec![bytes] });
    }
    tensors.push(rewards);
    if layout.amounts > 0 {
        tensors.push(tensor("amounts", F32, Some(layout.amounts), |block| &block.frame.observations.amounts));
        tensors.push(tensor("final_amounts", F32, Some(layout.amounts), |block| {
            &block.transition.finals.amounts
        }));
    }
    if layout.legal == LegalForm::List {
        tensors.push(tensor("legal_actions", U16, None, |block| &block.frame.legal));
        tensors.push(tensor("legal_counts", U16, None, |block| &block.frame.legal_counts));
    } else {
        tensors
            .push(tensor("legal_mask", U8, Some(layout.num_actions.div_ceil(8)), |block| &block.frame.legal));
    }
    tensors.extend([
        tensor("bits", U8, Some(layout.bits.div_ceil(8)), |block| &block.frame.observations.bits),
        tensor("final_bits", U8, Some(layout.bits.div_ceil(8)), |block| &block.transition.finals.bits),
        tensor("seat", U8, None, |block| &block.frame.seats),
        tensor("terminated", BOOL, None, |block| &block.transition.terminated),
        tensor("truncated", BOOL, None, |block| &block.transition.truncated),
    ]);
    write(&tensors)
}

/// `None` when no episode was skipped.
pub fn skipped_rewards(vector: &Vector) -> Option<Vec<u8>> {
    let transitions = vector.blocks.iter().map(|block| &block.transition);
    transitions.clone().any(|transition| !transition.skipped_rewards.is_empty()).then(|| {
        let mut bytes = Vec::new();
        for transition in transitions {
            let end = bytes.len() + transition.rewards.len();
            bytes.extend_from_slice(&transition.skipped_rewards);
            bytes.resize(end, 0);
        }
        bytes
    })
}

fn write(tensors: &[Tensor]) -> Vec<u8> {
    let (mut header, mut end) = (Vec::with_capacity(1024), 0);
    for tensor in tensors {
        header.push(if header.is_empty() { b'{' } else { b',' });
        header.word(tensor.name).raw(r#":{"dtype":"#).word(tensor.dtype.0);
        header.raw(r#","shape":"#).array(&tensor.shape, |out, size| {
            out.int(*size);
        });
        header.raw(r#","data_offsets":["#).int(end);
        end += tensor.shape.iter().product::<usize>() * tensor.dtype.1;
        header.raw(",").int(end).raw("]}");
    }
    header.push(b'}');
    header.resize(header.len().next_multiple_of(I64.1), b' ');

    let mut out = Vec::with_capacity(size_of::<u64>() + header.len() + end);
    out.extend_from_slice(&(header.len() as u64).to_le_bytes());
    out.extend_from_slice(&header);
    tensors.iter().flat_map(|tensor| &tensor.pieces).for_each(|piece| out.extend_from_slice(piece));
    out
}
