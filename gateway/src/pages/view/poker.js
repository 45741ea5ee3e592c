// Draws a poker table from an observation.

import { agentName, count, html, signed, words } from "./shared.js";

// The selector after each sign keeps phones from drawing it as an emoji.
const SUITS = { c: "♣\ufe0e", d: "♦\ufe0e", h: "♥\ufe0e", s: "♠\ufe0e" };
const STATUSES = { folded: "folded", allin: "all-in", out: "out" };

export const seatName = (match, seat) => agentName(match.agents?.[seat] ?? `Seat ${seat}`);
export const actionName = (action) => action.replace(/:(\d+)/, (_, total) => ` to ${count(Number(total))}`);

function card(name) {
  if (!name) return html("span", { class: "card back" });
  const [rank, suit] = name;
  const face = [html("b", {}, rank === "T" ? "10" : rank), SUITS[suit]];
  return html("span", { class: `card suit-${suit}`, role: "img", "aria-label": name }, face);
}

// Seat 0 is at the bottom, and play goes clockwise. The stylesheet sets the size of each ring.
function onRing(element, seat, seats) {
  const angle = 2 * Math.PI * (seat / seats + 0.25);
  element.style.setProperty("--x", Math.cos(angle).toFixed(3));
  element.style.setProperty("--y", Math.sin(angle).toFixed(3));
  return element;
}

function seatBox(match, position, { seat, stack, status, cards }) {
  const { button, actions, street, last_hand: lastHand } = position.observation;
  const isOver = position.current_player === null;
  const said = actions.findLast((action) => action.player === seat && action.street === street)?.action;
  const shown = cards ?? (isOver ? lastHand.showdown.find((hand) => hand.seat === seat)?.cards : null);
  const net = position.returns[seat];
  const note = isOver ? signed(net) : (STATUSES[status] ?? said?.split(":")[0]);
  const holds = shown || status === "active" || status === "allin";
  return html(
    "div",
    { class: `seat ${status}${position.current_player === seat ? " to-move" : ""}` },
    html("div", { class: "cards" }, holds && (shown ?? [null, null]).map(card)),
    html(
      "div",
      { class: "plate" },
      html("strong", {}, seatName(match, seat)),
      html("span", {}, count(stack), note && html("em", { class: isOver && net > 0 ? "won" : "" }, note)),
      seat === button && html("span", { class: "button", title: "Button" }, "D"),
    ),
  );
}

export function describeHand(match, { hand_number: number, board, payouts, showdown }) {
  const lines = payouts.map((payout, seat) => {
    const shown = showdown.find((hand) => hand.seat === seat);
    const told = [payout > 0 ? ` takes ${count(payout)}` : " shows", shown && `${payout > 0 ? " with" : ""} ${words(shown.hand)} `];
    return (payout > 0 || shown) && html("p", {}, seatName(match, seat), told, shown?.cards.map(card));
  });
  return [html("p", {}, html("strong", {}, `Hand ${number} `), board.map(card)), ...lines.filter(Boolean)];
}

export function drawTable(match, position) {
  const { players, board, pot, street, blinds, hand_number: number } = position.observation;
  const centre = html(
    "div",
    { class: "centre" },
    html("div", { class: "pot" }, pot > 0 ? `Pot ${count(pot)}` : "Hand over"),
    html("div", { class: "cards" }, [0, 1, 2, 3, 4].map((place) => board[place] ? card(board[place]) : html("span", { class: "card slot" }))),
    html("div", { class: "street" }, `Hand ${number} · ${street} · ${count(blinds.small)}/${count(blinds.big)}`),
  );
  const seats = players.map((player) => onRing(seatBox(match, position, player), player.seat, players.length));
  const bets = players.map(({ seat, bet }) => bet > 0 && onRing(html("div", { class: "bet" }, count(bet)), seat, players.length));
  return [html("div", { class: players.length <= 3 ? "table roomy" : "table" }, html("div", { class: "felt" }), centre, seats, bets)];
}
