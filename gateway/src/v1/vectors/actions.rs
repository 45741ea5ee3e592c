//! Reads a step's action indices, into two little-endian bytes each.

use bytes::Bytes;
use safetensors::{Dtype, SafeTensors};
use serde_json::value::RawValue;
use simulate_common::api::{ApiError, Code, Fields};
use simulate_games::json::excerpt;
use simulate_games::vector::MAX_GAMES;

/// One tensor needs a small part of this, and the limit bounds the memory that a header can ask for.
const MAX_HEADER_BYTES: u32 = 16 << 10;

/// Such a body starts with a small 64-bit number, where no text has four zero bytes.
pub fn is_safetensors(body: &[u8]) -> bool {
    body.get(4..8) == Some(&[0; 4])
}

pub fn from_safetensors(body: &[u8]) -> Result<Bytes, ApiError> {
    let unreadable = |why: String| ApiError::invalid(format!("the body is not valid safetensors: {why}"));
    if body.first_chunk().is_some_and(|length| u32::from_le_bytes(*length) > MAX_HEADER_BYTES) {
        return Err(unreadable(format!("its header is over {MAX_HEADER_BYTES} bytes")));
    }
    let tensors = SafeTensors::deserialize(body).map_err(|error| unreadable(excerpt(&error.to_string())))?;
    let actions = tensors.tensor("actions").ok().filter(|_| tensors.len() == 1).ok_or_else(|| {
        ApiError::invalid("the body must hold one tensor, named 'actions'; other fields go in the query")
    })?;
    let &[count] = actions.shape() else {
        let shape = excerpt(&format!("{:?}", actions.shape()));
        return Err(ApiError::invalid(format!("actions must have one dimension, not the shape {shape}")));
    };
    check_count(count)?;
    let bytes = actions.data();
    match actions.dtype() {
        Dtype::U16 => Ok(Bytes::copy_from_slice(bytes)),
        Dtype::U8 => narrow(bytes, u8::from_le_bytes),
        Dtype::I8 => narrow(bytes, i8::from_le_bytes),
        Dtype::I16 => narrow(bytes, i16::from_le_bytes),
        Dtype::U32 => narrow(bytes, u32::from_le_bytes),
        Dtype::I32 => narrow(bytes, i32::from_le_bytes),
        Dtype::U64 => narrow(bytes, u64::from_le_bytes),
        Dtype::I64 => narrow(bytes, i64::from_le_bytes),
        other => Err(ApiError::invalid(format!("actions must have an integer type, not {other}"))),
    }
}

fn narrow<const WIDTH: usize, N: Copy + TryInto<u16> + ToString>(
    bytes: &[u8],
    read: impl Fn([u8; WIDTH]) -> N,
) -> Result<Bytes, ApiError> {
    let mut out = Vec::with_capacity(2 * bytes.len() / WIDTH);
    for (game, number) in bytes.as_chunks().0.iter().copied().map(read).enumerate() {
        let index: u16 = number.try_into().map_err(|_| out_of_range(game, &number.to_string()))?;
        out.extend_from_slice(&index.to_le_bytes());
    }
    Ok(out.into())
}

pub fn from_json(fields: &mut Fields) -> Result<Bytes, ApiError> {
    let no_list = || ApiError::invalid("give 'actions': a list with one action index for each game");
    let list = fields.take::<&RawValue>("actions")?.ok_or_else(no_list)?.get();
    // Counted first, since a list takes eight times the memory of its text.
    check_count(list.bytes().filter(|byte| *byte == b',').count() + 1)?;
    let items: Vec<&RawValue> = serde_json::from_str(list).map_err(|_| no_list())?;
    let mut out = Vec::with_capacity(2 * items.len());
    for (game, text) in items.iter().map(|item| item.get()).enumerate() {
        let number = text.parse::<f64>().ok().filter(|number| number.fract() == 0.0).ok_or_else(|| {
            ApiError::invalid(format!("actions[{game}] must be a whole number, not {}", excerpt(text)))
        })?;
        let index = u16::try_from(number as i64).map_err(|_| out_of_range(game, text))?;
        out.extend_from_slice(&index.to_le_bytes());
    }
    Ok(out.into())
}

fn check_count(count: usize) -> Result<(), ApiError> {
    if count > MAX_GAMES {
        return Err(ApiError::invalid(format!(
            "actions has {count} indices, and no vector has so many games"
        )));
    }
    Ok(())
}

fn out_of_range(game: usize, number: &str) -> ApiError {
    let number = excerpt(number);
    Code::IllegalAction.because(format!("game {game}: {number} is not an action index, so no game moved"))
}
