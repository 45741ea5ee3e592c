//! What a seat may do: its numbering, its spellings, and why it may be refused.

use arrayvec::ArrayVec;

use super::{Chips, Hand};
use crate::json::{Json, excerpt};
use crate::{Action, IllegalAction, Rng};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Fold,
    Check,
    Call,
    /// To this total for the street. An opening bet is a raise from nothing.
    Raise(Chips),
}

/// This is a stored format. A raise is to at least 1, so its numbers start at 3.
impl From<Decision> for Action {
    fn from(decision: Decision) -> Self {
        Self(match decision {
            Decision::Fold => 0,
            Decision::Check => 1,
            Decision::Call => 2,
            Decision::Raise(total) => total + 2,
        })
    }
}

impl From<Action> for Decision {
    fn from(action: Action) -> Self {
        match action.0 {
            0 => Self::Fold,
            1 => Self::Check,
            2 => Self::Call,
            number => Self::Raise(number - 2),
        }
    }
}

impl Decision {
    /// The spelling without an amount.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Fold => "fold",
            Self::Check => "check",
            Self::Call => "call",
            Self::Raise(_) => "raise",
        }
    }

    /// Writes the canonical spelling, without quotes.
    pub fn write(self, out: &mut Vec<u8>) {
        out.raw(self.kind());
        if let Self::Raise(total) = self {
            out.raw(":").int(total);
        }
    }
}

/// Both ends are legal totals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RaiseRange {
    pub min: Chips,
    pub max: Chips,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RaiseSize {
    Min,
    HalfPot,
    Pot,
    Max,
}

impl RaiseSize {
    /// From the smallest to the largest.
    pub const ALL: [Self; 4] = [Self::Min, Self::HalfPot, Self::Pot, Self::Max];

    pub fn name(self) -> &'static str {
        ["min", "half_pot", "pot", "max"][self as usize]
    }
}

/// These all speak of the seat to act.
impl Hand {
    /// One decision of each legal kind, the raise being the smallest. Empty once the hand is over.
    pub fn legal_kinds(&self) -> ArrayVec<Decision, 3> {
        let mut kinds = ArrayVec::new();
        if self.to_call() > 0 {
            kinds.push(Decision::Fold);
            kinds.push(Decision::Call);
        } else if !self.is_over() {
            kinds.push(Decision::Check);
        }
        if let Ok(range) = self.raise_range() {
            kinds.push(Decision::Raise(range.min));
        }
        kinds
    }

    pub fn check_or_call(&self) -> Decision {
        if self.to_call() > 0 { Decision::Call } else { Decision::Check }
    }

    /// The legal raise nearest to a named size, if raising is legal.
    pub fn sized_raise(&self, size: RaiseSize) -> Option<Decision> {
        self.raise_range().ok().map(|range| Decision::Raise(self.raise_total(size, range)))
    }

    /// Uniform over the kinds, then over the distinct named sizes. The hand must not be over.
    pub fn random_decision(&self, rng: &mut Rng) -> Decision {
        let kind = rng.choose(&self.legal_kinds());
        let (Decision::Raise(_), Ok(range)) = (kind, self.raise_range()) else { return kind };
        let mut totals = ArrayVec::<Chips, 4>::new();
        for total in RaiseSize::ALL.map(|size| self.raise_total(size, range)) {
            if totals.last() != Some(&total) {
                totals.push(total);
            }
        }
        Decision::Raise(rng.choose(&totals))
    }

    pub fn validate(&self, decision: Decision) -> Result<(), IllegalAction> {
        let to_call = self.to_call();
        let problem = match decision {
            _ if self.is_over() => return Err(IllegalAction("the hand is over".to_owned())),
            Decision::Fold | Decision::Call if to_call == 0 => "there is nothing to call".to_owned(),
            Decision::Check if to_call > 0 => format!("it costs {to_call} to call"),
            Decision::Raise(total) => match self.raise_range() {
                Ok(range) => return validate_total(total, range),
                Err(reason) => reason.to_owned(),
            },
            _ => return Ok(()),
        };
        Err(IllegalAction(format!("cannot {}: {problem}; {}", decision.kind(), self.choices())))
    }

    /// Reads a decision as people type it, and validates it.
    pub fn parse_decision(&self, text: &str) -> Result<Decision, IllegalAction> {
        let text = text.trim();
        let decision = self.read(text).ok_or_else(|| {
            IllegalAction(format!(
                "'{}' is not a poker action: write fold, check, call, allin or raise:<total>, where the \
                 total is a whole number, min, half_pot, pot or max; {}",
                excerpt(text),
                self.choices()
            ))
        })?;
        self.validate(decision).map(|()| decision)
    }

    fn read(&self, text: &str) -> Option<Decision> {
        let (verb, amount) = match text.split_once(':').or_else(|| text.split_once(char::is_whitespace)) {
            Some((verb, amount)) => (verb.trim_end(), Some(amount.trim_start())),
            None => (text, None),
        };
        let is = |word: &str| verb.eq_ignore_ascii_case(word);
        if is("raise") || is("bet") {
            let amount = amount.unwrap_or(RaiseSize::Min.name());
            return match RaiseSize::ALL.into_iter().find(|size| amount.eq_ignore_ascii_case(size.name())) {
                // Where no raise is legal any total will do, as validation then gives the reason.
                Some(size) => self.sized_raise(size).or(Some(Decision::Raise(0))),
                None => read_chips(amount).map(Decision::Raise),
            };
        }
        if amount.is_some() {
            None
        } else if is("allin") || is("all-in") {
            self.sized_raise(RaiseSize::Max).or(Some(self.check_or_call()))
        } else {
            [Decision::Fold, Decision::Check, Decision::Call].into_iter().find(|plain| is(plain.kind()))
        }
    }

    fn raise_total(&self, size: RaiseSize, range: RaiseRange) -> Chips {
        let pot_after_call = self.pot() + self.to_call();
        let total = match size {
            RaiseSize::Min => range.min,
            RaiseSize::HalfPot => self.current_bet() + pot_after_call / 2,
            RaiseSize::Pot => self.current_bet() + pot_after_call,
            RaiseSize::Max => range.max,
        };
        total.clamp(range.min, range.max)
    }

    fn choices(&self) -> String {
        let passive = if self.to_call() > 0 { "fold or call" } else { "check" };
        match self.raise_range() {
            Ok(RaiseRange { min, max }) if min == max => format!("you may {passive}, or raise to {max}"),
            Ok(RaiseRange { min, max }) => format!("you may {passive}, or raise to between {min} and {max}"),
            Err(_) => format!("you may {passive}"),
        }
    }
}

fn validate_total(total: Chips, RaiseRange { min, max }: RaiseRange) -> Result<(), IllegalAction> {
    if total < min {
        Err(IllegalAction(format!("the smallest raise is to {min}")))
    } else if total > max {
        Err(IllegalAction(format!("the largest raise is to {max}, which is all-in")))
    } else {
        Ok(())
    }
}

/// Reads `40` or `40.0`. A number too long to count is still a number, and more than any stack.
fn read_chips(text: &str) -> Option<Chips> {
    let (digits, decimals) = text.split_once('.').unwrap_or((text, "0"));
    let is_whole = !decimals.is_empty() && decimals.bytes().all(|byte| byte == b'0');
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    (is_whole && is_number).then(|| digits.parse().unwrap_or(Chips::MAX))
}
