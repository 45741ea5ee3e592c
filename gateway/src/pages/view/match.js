// The match page. The server gives every position, so no rules are known here.

import { drawBoard } from "./boards.js";
import { actionName, describeHand, drawTable, seatName } from "./poker.js";
import { agentName, count, find, follow, GAMES, get, html, id, showError, showHeading, showLink, signed, words } from "./shared.js";

// A poker match can be very long, so positions are fetched and listed a stretch at a time.
const STRETCH = 1000;

let match;
// The ply asked for, or null to stay with the latest.
let wanted = /^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) : null;
let view = null;
let flipped = false;
let stretch = {};
// Counts the calls of `show`, so that a slow one cannot overwrite a later one.
let showing = 0;

const isPoker = () => match.game === "poker";
const isSealed = () => isPoker() && match.session && match.status === "active";
const currentPly = () => Math.min(wanted ?? match.ply, match.ply);
const currentView = () => view ?? (match.status === "active" ? "public" : "all");

async function load(ply) {
  const [first, seen] = [ply - (ply % STRETCH), currentView()];
  let positions = stretch.first === first && stretch.view === seen ? stretch.positions : [];
  const length = Math.min(STRETCH, match.ply + 1 - first);
  while (positions.length < length) {
    const query = `offset=${first + positions.length}&limit=${length - positions.length}&view=${seen}`;
    positions = positions.concat((await get(`/v1/matches/${id}/positions?${query}`)).positions);
  }
  return { first, view: seen, positions };
}

function moveButton({ ply }, ...content) {
  return html("button", { "data-ply": ply }, ...content);
}

function boardMoves(positions) {
  return positions.flatMap((position, place) => {
    const opens = position.player === 0 || place === 0;
    const turn = position.observation.fullmove_number;
    const number = turn ? turn - position.player : position.ply;
    return [
      opens && html("span", { class: "number" }, `${number}.`),
      opens && position.player === 1 && html("span"),
      moveButton(position, position.notation),
    ];
  });
}

function pokerMoves(positions) {
  let heading;
  return positions.flatMap((position) => {
    const { actions, hand_number: number, last_hand: lastHand } = position.observation;
    // An action that ends a hand leads to a position in the next.
    const played = actions.at(-1) ?? lastHand.actions.at(-1);
    const before = heading;
    heading = played ? `Hand ${actions.length ? number : lastHand.hand_number} · ${played.street}` : before;
    return [
      heading !== before && html("h2", {}, heading),
      moveButton(position, seatName(match, position.player), html("span", {}, actionName(position.notation))),
    ];
  });
}

function listMoves() {
  const moves = stretch.positions.filter((position) => position.ply > 0);
  const items = moves.length ? (isPoker() ? pokerMoves : boardMoves)(moves) : [html("p", { class: "note" }, "No moves yet.")];
  find("#moves").replaceChildren(...items.filter(Boolean));
}

function markMove(ply) {
  const list = find("#moves");
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const move = list.querySelector(`[data-ply="${ply}"]`);
  move?.setAttribute("aria-current", "step");
  // scrollIntoView would move the page too, and on a phone take the board out of sight.
  const top = move?.offsetTop ?? 0;
  if (top < list.scrollTop || top > list.scrollTop + list.clientHeight - 40) list.scrollTop = top - list.clientHeight / 2;
}

function showControls(ply) {
  Object.assign(find("#slider"), { max: match.ply, value: ply, disabled: isSealed() });
  find("#ply").textContent = `${count(ply)} / ${count(match.ply)}`;
  find("#first").disabled = find("#previous").disabled = isSealed() || ply === 0;
  find("#next").disabled = find("#last").disabled = ply === match.ply;
}

async function show() {
  const call = ++showing;
  if (isSealed()) {
    wanted = null;
    find("#board").replaceChildren(...drawTable(match, match));
    const why = "This hand counts in a session. Until it is over, only the seat to act can be seen.";
    find("#moves").replaceChildren(html("p", { class: "note" }, why));
    return showControls(match.ply);
  }
  const ply = currentPly();
  const loaded = await load(ply);
  if (call !== showing) return;
  const isNew = loaded.positions !== stretch.positions;
  stretch = loaded;
  const position = { ...stretch.positions[ply - stretch.first] };
  const lastHand = position.observation.last_hand;
  find(".last-hand").replaceChildren(...(lastHand ? describeHand(match, lastHand) : []));
  // A forfeit ends a board game without a ply.
  if (ply === match.ply) position.current_player = match.current_player;
  find("#board").replaceChildren(...(isPoker() ? drawTable(match, position) : drawBoard(match, position, flipped)));
  if (isNew) listMoves();
  markMove(ply);
  showControls(ply);
}

const redraw = () => show().then(() => showError(null), showError);

function go(ply) {
  wanted = ply >= match.ply ? null : Math.max(0, ply);
  redraw();
  history.replaceState(null, "", wanted === null ? location.pathname : `#${wanted}`);
}

function summary() {
  const { title, sides } = GAMES[match.game];
  const name = (seat) => agentName(match.agents?.[seat] ?? sides[seat] ?? `Seat ${seat}`);
  const game = match.agents?.length === 2 ? `${title} · ` : "";
  if (!match.result) return [game, name(match.current_player), " to play"];
  const { winner, reason, score } = match.result;
  if (winner === null) return [game, `${isPoker() ? "Tie" : "Draw"}: ${words(reason)}`];
  const isCounted = score && ["two_passes", "max_moves"].includes(reason);
  const margin = isPoker() ? ` ${signed(match.returns[winner])}` : isCounted ? ` by ${Math.abs(score.margin)}` : "";
  return [game, name(winner), ` wins${margin}: ${words(reason)}`];
}

function showTools() {
  const hasFile = GAMES[match.game].format && !isSealed() && (!isPoker() || match.observation.last_hand);
  showLink("#export", hasFile && `Download ${GAMES[match.game].format}`, `/v1/matches/${id}/export`);
  showLink("#session", match.session && `Match ${count(match.session_index + 1)} of its session`, `/view/${match.session}`);
  find("#flip").hidden = match.game !== "chess";
  find("#cards").hidden = !isPoker() || isSealed();
  const select = find("#cards select");
  if (select.length === 0) {
    const seats = match.returns.map((_, seat) => new Option(match.agents?.[seat] ?? `Seat ${seat}`, seat));
    select.append(new Option("Nobody’s", "public"), new Option("Everybody’s", "all"), ...seats);
  }
  select.value = currentView();
}

let shownVersion;
follow(async () => {
  match = await get(`/v1/matches/${id}`);
  const version = `${match.ply} ${match.status}`;
  if (version !== shownVersion) {
    find("main").dataset.game = match.game;
    showHeading(match.game, match.agents, match.status);
    find("#summary").replaceChildren(...summary());
    showTools();
    await show();
    shownVersion = version;
  }
  return match.status === "active";
});

const STEPS = { first: () => 0, previous: () => currentPly() - 1, next: () => currentPly() + 1, last: () => match.ply };
const KEYS = { Home: STEPS.first, ArrowLeft: STEPS.previous, ArrowRight: STEPS.next, End: STEPS.last };

for (const [name, step] of Object.entries(STEPS)) find(`#${name}`).addEventListener("click", () => go(step()));
find("#slider").addEventListener("input", (event) => go(Number(event.target.value)));
find("#moves").addEventListener("click", (event) => {
  const move = event.target.closest("[data-ply]");
  if (move) go(Number(move.dataset.ply));
});
find("#flip").addEventListener("click", () => {
  flipped = !flipped;
  redraw();
});
find("#cards select").addEventListener("change", (event) => {
  view = event.target.value;
  redraw();
});
document.addEventListener("keydown", (event) => {
  const isTaken = event.altKey || event.ctrlKey || event.metaKey || event.target.matches("select, input");
  if (match && KEYS[event.key] && !isTaken) {
    event.preventDefault();
    go(KEYS[event.key]());
  }
});
