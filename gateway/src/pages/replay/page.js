// Gets a replay's frames from the server, and plays them.

import { stage } from "./stage.js";

const TICKS_A_SECOND = 60;
const MAX_FILE_BYTES = 64 << 20;
const element = (id) => document.getElementById(id);

// What is on show: its frames, its result, the function that draws it, and the place reached.
let film = null;
let animation = null;
let loads = 0;

async function ask(path, options) {
  const response = await fetch(path, options);
  if (response.status === 401) throw new Error("no published match has this id");
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

function make(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

function count(number, noun, plural = `${noun}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
}

function names(result) {
  return Object.keys(result.outcomes).map((agent) => (result.singleAgent && agent === "p1" ? "p1 (bot)" : agent));
}

function ending({ finished, winners, outcomes }) {
  if (!finished) return "unfinished";
  if (winners.length === 0) return "nobody survived";
  return outcomes[winners[0]] === "cap" ? `capped, with ${winners.join(", ")} ahead on HP` : `${winners[0]} won`;
}

function show(place) {
  const last = film.frames.length - 1;
  film.place = Math.max(0, Math.min(place, last));
  const frame = film.frames[film.place];
  film.draw(frame);
  element("position").value = film.place;
  for (const field of ["turn", "tick", "radius"]) element(field).textContent = frame[field].toLocaleString("en");
  element("ending").textContent = film.place === last && !film.difference ? `Result: ${ending(film.result)}` : "";
}

function pause() {
  cancelAnimationFrame(animation);
  animation = null;
  element("play").textContent = "Play";
}

function play() {
  if (film.place === film.frames.length - 1) show(0);
  let tick = film.frames[film.place].tick;
  let before = null;
  const advance = (now) => {
    // A hidden tab gets no calls, and must not skip ahead when it is shown again.
    tick += (Math.min(now - (before ?? now), 250) / 1000) * TICKS_A_SECOND * element("speed").value;
    before = now;
    let place = film.place;
    while (film.frames[place + 1]?.tick <= tick) place++;
    show(place);
    if (place === film.frames.length - 1) pause();
    else animation = requestAnimationFrame(advance);
  };
  animation = requestAnimationFrame(advance);
  element("play").textContent = "Pause";
}

// Goes to the nearest end of a turn in `direction`.
function skip(direction) {
  const { frames } = film;
  let place = film.place + direction;
  while (place > 0 && frames[place + 1] && frames[place + 1].turn === frames[place].turn) place += direction;
  pause();
  show(place);
}

function present(title, { frames, result, difference }) {
  pause();
  const draw = stage(element("stage"), element("fighters"), frames[0], names(result));
  film = { frames, result, difference, draw, place: 0 };
  element("title").textContent = title;
  element("subtitle").textContent = `${result.scenario} · seed ${result.seed} · ${count(result.turnTicks, "tick")} a turn`;
  element("verdict").textContent = difference
    ? `Turn ${difference.turn} differs: ${difference.reason}`
    : `Verified: ${count(result.turns, "turn")}, every hash.`;
  element("verdict").classList.toggle("differs", Boolean(difference));
  element("position").max = frames.length - 1;
  element("player").hidden = false;
  show(0);
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) play();
}

async function load(title, read) {
  const number = ++loads;
  try {
    // Sent compact, since indentation would more than double it.
    const reply = await ask("/api/research/frames", { method: "POST", body: JSON.stringify(await read()) });
    if (number !== loads) return;
    element("error").hidden = true;
    present(title, reply);
  } catch (error) {
    if (number !== loads) return;
    element("error").textContent = `Cannot play ${title}: ${error.message}`;
    element("error").hidden = false;
  }
}

function loadFile(file) {
  if (!file) return;
  history.replaceState(null, "", location.pathname);
  load(file.name, async () => {
    if (file.size > MAX_FILE_BYTES) throw new Error("it is larger than any replay");
    const text = await file.text();
    try {
      return JSON.parse(text);
    } catch {
      throw new Error("it is not JSON encoded as UTF-8");
    }
  });
}

function listSuite({ manifest, createdAt, status }, place) {
  const links = manifest.matches.map((match) => {
    const link = make("a", `${match.scenario}, seed ${match.seed}`);
    link.href = `?match=${encodeURIComponent(match.id)}`;
    return make("li", link, ` · ${count(match.turns, "turn")} · ${ending(match)}`);
  });
  const facts = ` ${count(links.length, "match", "matches")} · ${status} · ${createdAt.slice(0, 10)}`;
  const suite = make("details", make("summary", make("b", manifest.name), facts), make("ul", ...links));
  suite.open = place === 0;
  return suite;
}

element("play").onclick = () => (animation === null ? play() : pause());
element("back").onclick = () => skip(-1);
element("forward").onclick = () => skip(1);
element("position").oninput = ({ target }) => {
  pause();
  show(target.valueAsNumber);
};
element("file").onchange = ({ target }) => {
  loadFile(target.files[0]);
  // So that the same file can be opened again after an edit.
  target.value = "";
};
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  loadFile(event.dataTransfer.files[0]);
};

const match = new URLSearchParams(location.search).get("match")?.trim();
if (match) load(match, () => ask(`/api/matches/${encodeURIComponent(match)}/replay`));
ask("/api/proof/suites").then(
  ({ suites }) => element("suites").append(...(suites.length ? suites.map(listSuite) : ["None yet."])),
  (error) => element("suites").append(`Cannot list them: ${error.message}`),
);
