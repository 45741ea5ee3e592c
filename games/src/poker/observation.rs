//! What each view sees of a match, as JSON.

use super::{Card, Hand, Poker};
use crate::json::Json;
use crate::{Seat, View};

pub fn write_observation(poker: &Poker, view: View, out: &mut Vec<u8>) {
    let hand = poker.hand();
    out.raw(r#"{"hand_number":"#).int(poker.hand_number()).raw(r#","street":"#).word(hand.street().name());
    write_cards(hand.board(), out.raw(r#","board":"#));
    out.raw(r#","button":"#).int(hand.button());
    out.raw(r#","blinds":{"small":"#).int(hand.blinds().small).raw(r#","big":"#).int(hand.blinds().big);
    out.raw(r#"},"pot":"#).int(hand.pot()).raw(r#","current_bet":"#).int(hand.current_bet());
    out.raw(r#","to_call":"#).int(hand.to_call()).raw(r#","raise_range":"#);
    match hand.raise_range() {
        Ok(range) => out.raw(r#"{"min":"#).int(range.min).raw(r#","max":"#).int(range.max).raw("}"),
        Err(_) => out.raw("null"),
    };
    write_moves(hand, out.raw(r#","actions":"#));
    out.raw(r#","players":"#).array(hand.players().iter().enumerate(), |out, (seat, player)| {
        out.raw(r#"{"seat":"#).int(seat).raw(r#","stack":"#).int(player.stack);
        out.raw(r#","bet":"#).int(player.bet).raw(r#","committed":"#).int(player.committed);
        out.raw(r#","status":"#).word(hand.status(seat).name());
        write_hole_cards(hand.hole_cards(seat).filter(|_| shows(view, hand, seat)), out.raw(r#","cards":"#));
        out.raw("}");
    });
    out.raw(r#","last_hand":"#);
    match poker.history().next_back() {
        Some((number, last)) => write_finished_hand(number, last, view, out),
        None => _ = out.raw("null"),
    }
    out.raw("}");
}

fn shows(view: View, hand: &Hand, seat: Seat) -> bool {
    match view {
        View::Current => hand.actor().is_none_or(|actor| actor == seat),
        View::Seat(viewer) => viewer == seat,
        View::All => true,
        View::Public => false,
    }
}

pub fn write_finished_hand(number: u64, hand: &Hand, view: View, out: &mut Vec<u8>) {
    out.raw(r#"{"hand_number":"#).int(number).raw(r#","button":"#).int(hand.button());
    write_cards(hand.board(), out.raw(r#","board":"#));
    write_moves(hand, out.raw(r#","actions":"#));
    out.raw(r#","pots":"#).array(hand.pots(), |out, pot| {
        out.raw(r#"{"amount":"#).int(pot.amount);
        write_numbers(pot.eligible.iter(), out.raw(r#","eligible":"#));
        write_numbers(hand.winners(pot).iter(), out.raw(r#","winners":"#));
        out.raw("}");
    });
    write_numbers(hand.players().iter().map(|player| player.payout), out.raw(r#","payouts":"#));
    out.raw(r#","showdown":"#).array(hand.showdown().iter(), |out, seat| {
        out.raw(r#"{"seat":"#).int(seat);
        write_hole_cards(hand.hole_cards(seat), out.raw(r#","cards":"#));
        out.raw(r#","hand":"#).word(hand.strength(seat).category().name()).raw("}");
    });
    if view == View::All {
        let seats = 0..hand.players().len();
        out.raw(r#","hole_cards":"#).array(seats, |out, seat| write_hole_cards(hand.hole_cards(seat), out));
    }
    out.raw("}");
}

pub fn write_numbers(numbers: impl Iterator<Item = impl itoa::Integer>, out: &mut Vec<u8>) {
    out.array(numbers, |out, number| {
        out.int(number);
    });
}

fn write_moves(hand: &Hand, out: &mut Vec<u8>) {
    out.array(hand.moves(), |out, played| {
        out.raw(r#"{"street":"#).word(played.street.name()).raw(r#","player":"#).int(played.seat());
        played.decision().write(out.raw(r#","action":""#));
        out.raw(r#""}"#);
    });
}

fn write_hole_cards(cards: Option<[Card; 2]>, out: &mut Vec<u8>) {
    match cards {
        Some(cards) => write_cards(&cards, out),
        None => _ = out.raw("null"),
    }
}

fn write_cards(cards: &[Card], out: &mut Vec<u8>) {
    out.array(cards, |out, card| {
        let [rank, suit] = card.letters();
        out.extend_from_slice(&[b'"', rank, suit, b'"']);
    });
}
