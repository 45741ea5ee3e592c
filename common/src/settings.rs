//! What the flags of gateways and shards have in common.

/// The variable behind a flag that has two: `usual`, unless only `other` is set.
pub fn variable(usual: &'static str, other: &'static str) -> &'static str {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if is_set(other) && !is_set(usual) { other } else { usual }
}
