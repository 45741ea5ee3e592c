// Draws one frame.

import { chips } from "./frames.js";

const SUITS = { s: "♠", h: "♥", d: "♦", c: "♣" };
const MOST_FULL_PANELS = 6;
const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function card(code) {
  if (!code) return element("span", "card undealt");
  const face = `${code[0] === "T" ? "10" : code[0]}\n${SUITS[code[1]]}`;
  const drawn = element("span", "hd".includes(code[1]) ? "card red" : "card", face);
  drawn.dataset.card = code;
  return drawn;
}

/** Panels last from frame to frame, so that one stays open, and keeps the keyboard's focus. */
function newSeat() {
  const panel = element("button", "panel");
  panel.ariaExpanded = "false";
  panel.onclick = () => {
    const wasOpen = panel.ariaExpanded === "true";
    for (const other of document.querySelectorAll(".panel")) other.ariaExpanded = String(other === panel && !wasOpen);
  };
  return element("div", "seat", panel, element("span", "chips"));
}

function drawSeat(place, { player, stack, bet, deed, folded, acting, winner }, turn, hasButton) {
  // The exponent pushes seats out towards the corners of a table with straight sides.
  const outward = (share) => Math.sign(share) * Math.abs(share) ** 0.75;
  place.style.setProperty("--x", outward(-Math.sin(2 * Math.PI * turn)).toFixed(3));
  place.style.setProperty("--y", outward(Math.cos(2 * Math.PI * turn)).toFixed(3));
  for (const [name, isOn] of Object.entries({ folded, acting, winner })) place.classList.toggle(name, Boolean(isOn));
  const kind = `${player.house ? "House bot" : "Agent"} · ${player.strategy}`;
  const lines = Object.entries({ name: player.name, kind, stack: chips(stack), deed });
  const [panel, chipsBet] = place.children;
  panel.replaceChildren(
    element("span", "hole", ...player.cards.map(card)),
    element("span", "about", ...lines.map(([name, text]) => element("span", name, text))),
    ...(hasButton ? [element("span", "dealer", "D")] : []),
  );
  Object.assign(chipsBet, { hidden: !bet, textContent: chips(bet) });
}

export function draw({ seats = [], board = [], pots = "", caption }, button) {
  const places = byId("seats");
  if (places.children.length !== seats.length) places.replaceChildren(...seats.map(newSeat));
  places.classList.toggle("compact", seats.length > MOST_FULL_PANELS);
  seats.forEach((seat, place) => drawSeat(places.children[place], seat, place / seats.length, seat.player.seat === button));
  byId("board").replaceChildren(...[0, 1, 2, 3, 4].map((place) => card(board[place])));
  byId("pots").textContent = pots;
  byId("caption").textContent = caption;
}
