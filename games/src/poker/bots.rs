//! The poker bots. Each decides from a [`Sight`], but for `bot:random`, which looks at no card at all.

use super::cards::{ACE, JACK, KING, QUEEN, SEVEN, TEN};
use super::sight::Sight;
use super::{Category, Decision, Poker, RaiseSize, Strategy};
use crate::Game;
use crate::bots::{Bot, own};

pub(super) const BOTS: &[Bot] = &[
    Bot::random(
        "Any legal kind of action, each as likely as another, and then any of the named raise sizes.",
    ),
    Bot {
        agent: "bot:calling_station",
        description: "Always checks or calls.",
        policy: |game, _| sight(game).check_or_call().into(),
    },
    Bot {
        agent: "bot:maniac",
        description: "Always raises the pot, and calls when it may not raise.",
        policy: |game, _| sight(game).raise_or_call(RaiseSize::Pot).into(),
    },
    Bot {
        agent: "bot:tight",
        description: "Before the flop it raises the pot with TT+ and AK, and calls with 77 to 99, AQ, AJ and \
                      KQ. After it, it raises half the pot with two pair or better, and calls with a pair. \
                      Anything else it checks or folds.",
        policy: |game, _| tight(&sight(game)).into(),
    },
    Bot {
        agent: "bot:balanced",
        description: Strategy::Balanced.description(),
        policy: |game, rng| Strategy::Balanced.decide(&sight(game), rng).into(),
    },
    Bot {
        agent: "bot:patient",
        description: Strategy::Patient.description(),
        policy: |game, rng| Strategy::Patient.decide(&sight(game), rng).into(),
    },
    Bot {
        agent: "bot:pressure",
        description: Strategy::Pressure.description(),
        policy: |game, rng| Strategy::Pressure.decide(&sight(game), rng).into(),
    },
    Bot {
        agent: "bot:tricky",
        description: Strategy::Tricky.description(),
        policy: |game, rng| Strategy::Tricky.decide(&sight(game), rng).into(),
    },
];

fn sight(game: &dyn Game) -> Sight<'_> {
    Sight::of(own::<Poker>(game).hand())
}

fn tight(sight: &Sight) -> Decision {
    if !sight.board.is_empty() {
        return match sight.strength().category() {
            Category::HighCard => sight.check_or_fold(),
            Category::Pair => sight.check_or_call(),
            _ => sight.raise_or_call(RaiseSize::HalfPot),
        };
    }
    match sight.ranks() {
        [high, low] if high == low && low >= TEN => sight.raise_or_call(RaiseSize::Pot),
        [ACE, KING] => sight.raise_or_call(RaiseSize::Pot),
        [high, low] if high == low && low >= SEVEN => sight.check_or_call(),
        [ACE, QUEEN | JACK] | [KING, QUEEN] => sight.check_or_call(),
        _ => sight.check_or_fold(),
    }
}
