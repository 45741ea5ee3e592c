// The session page. Every figure is the server's.

import { plot } from "./plot.js";
import { agentName, count, find, follow, GAMES, get, html, id, showError, showHeading, showLink, signed, words } from "./shared.js";

const PAGE = 20;
const MAX_ACTIVE_LINKS = 40;
const NONE = "–";

const rate = (value) => (value === null ? NONE : signed(value, 2));
const elo = (value) => (value === null ? NONE : signed(value, 1));
const score = (value) => value?.toFixed(3) ?? NONE;
const percent = (value) => `${(100 * value).toFixed(1)}%`;
const between = (bounds, text) => bounds?.map(text).join(" to ") ?? NONE;
const eloBounds = (agent) => {
  // A bound is null where the score's bound is 0 or 1.
  const unbounded = (side) => (agent.score_ci95[side] < 0.5 ? "−∞" : "+∞");
  return agent.elo_ci95?.map((bound, side) => (bound === null ? unbounded(side) : elo(bound))).join(" to ") ?? NONE;
};
const record = ({ wins, draws, losses }) => [wins, draws, losses].map(count).join(" / ");

const SCALES = {
  score: { title: "Score", even: 0.5, least: 0, most: 1, text: score },
  bb_per_100: { title: "Big blinds per 100 hands", even: 0, least: -Infinity, most: Infinity, text: rate },
};

let session;
let estimates;
let offset = 0;

const isPoker = () => session.game === "poker";
const matchLink = (matchId, text) => html("a", { href: `/view/${matchId}` }, text);

// `columns` maps each heading to the function that gives its cells.
function fillTable(selector, columns, rows) {
  find(selector).replaceChildren(
    html("thead", {}, html("tr", {}, Object.keys(columns).map((heading) => html("th", { scope: "col" }, heading)))),
    html("tbody", {}, rows.map((row) => html("tr", {}, Object.values(columns).map((cell) => html("td", {}, cell(row)))))),
  );
}

// Each is a title, a value and a remark.
function figures(agent) {
  if (isPoker()) {
    const adjusted = agent.all_in_adjusted;
    return [
      ["bb/100", rate(agent.bb_per_100), between(agent.bb_per_100_ci95, rate)],
      ["All-in adjusted", rate(adjusted.bb_per_100), between(adjusted.bb_per_100_ci95, rate)],
      ["Net chips", signed(agent.net_chips), `in ${count(agent.hands)} hands`],
    ];
  }
  const { sprt } = session.report;
  const decision = { h0: "H0 accepted", h1: "H1 accepted" }[sprt?.decision] ?? "Undecided";
  return [
    ["Score", score(agent.score), between(agent.score_ci95, score)],
    ["Elo", elo(agent.elo), eloBounds(agent)],
    ["Likelihood of superiority", percent(agent.los), `won ${count(agent.wins)}, lost ${count(agent.losses)}`],
    ...(sprt ? [["SPRT", decision, `LLR ${rate(sprt.llr)} (${between([sprt.lower, sprt.upper], rate)})`]] : []),
  ];
}

function showEstimate() {
  const [place, scale] = [find("#agent").selectedIndex, SCALES[estimates.measure]];
  find("#measure").textContent = scale.title;
  find("#figures").replaceChildren(
    ...figures(session.report.agents[place]).map(([title, value, remark]) =>
      html("div", {}, html("dt", {}, title), html("dd", {}, html("strong", {}, value), remark)),
    ),
  );
  const matches = session.status === "active" ? session.matches : session.finished;
  find("#plot").replaceChildren(plot(estimates.agents[place].points, matches, scale, find("#plot").clientWidth));
}

function showReport({ agents, warnings }) {
  const each = (field, cell) =>
    Object.fromEntries(Object.keys(agents[0][field]).map((key) => [words(key), (agent) => cell(agent[field][key])]));
  const results = isPoker()
    ? {
        "bb/100": (agent) => rate(agent.bb_per_100),
        "95% interval": (agent) => between(agent.bb_per_100_ci95, rate),
        ...each("by_position", (position) => rate(position.bb_per_100)),
      }
    : {
        "won / drawn / lost": record,
        score: (agent) => score(agent.score),
        Elo: (agent) => elo(agent.elo),
        "95% interval": eloBounds,
        ...each("by_seat", record),
        ...(session.game === "go" && { margin: (agent) => rate(agent.average_margin) }),
      };
  const conduct = {
    illegal: (agent) => count(agent.illegal_actions),
    forfeits: (agent) => count(Object.values(agent.forfeits).reduce((sum, some) => sum + some, 0)),
  };
  fillTable("#report", { agent: (agent) => agentName(agent.agent), ...results, ...conduct }, agents);
  find("#warnings").replaceChildren(...warnings.map((warning) => html("p", {}, warning)));
}

async function showResults() {
  const page = await get(`/v1/sessions/${id}/results?offset=${offset}&limit=${PAGE}`);
  if (page.offset !== offset) return;
  const seat = (place) => [
    GAMES[session.game].sides[place] ?? `seat ${place}`,
    ({ agents, winner, returns }) => [
      html(winner === place ? "strong" : "span", {}, agentName(agents[place])),
      isPoker() && html("span", { class: "note" }, ` ${signed(returns[place])}`),
    ],
  ];
  const outcome = ({ winner }) => (winner === null ? "½–½" : ["1–0", "0–1"][winner]);
  const columns = {
    match: (result) => matchLink(result.id, count(result.index + 1)),
    ...Object.fromEntries(session.agents.map((_, place) => seat(place))),
    ...(!isPoker() && { result: outcome, ending: (result) => words(result.reason) }),
    plies: (result) => count(result.plies),
  };
  fillTable("#results", columns, page.results);
  const last = offset + page.results.length;
  find("#range").textContent = page.total ? `${count(offset + 1)}–${count(last)} of ${count(page.total)}` : "None finished";
  find("#earlier").disabled = offset === 0;
  find("#later").disabled = last >= page.total;
}

function showProgress() {
  const { title, format } = GAMES[session.game];
  const { agents, active, finished, matches } = session;
  showHeading(session.game, agents, session.status);
  const game = agents.length === 2 ? title : `${agents.length} agents`;
  find("#summary").textContent = `${game} · ${count(finished)} of ${count(matches)} matches finished`;
  Object.assign(find("progress"), { max: matches, value: finished });
  find("#caveat").hidden = session.status !== "active";
  find("#running").hidden = active.length === 0;
  const links = active.slice(0, MAX_ACTIVE_LINKS).map((matchId) => matchLink(matchId, `${matchId.slice(0, 2)}…${matchId.slice(-5)}`));
  find("#active").replaceChildren(...links, active.length > links.length ? `and ${count(active.length - links.length)} more` : "");
  showLink("#export", format && finished > 0 && `Download ${format}`, `/v1/sessions/${id}/export`);
  if (find("#agent").length === 0) find("#agent").append(...agents.map((agent) => new Option(agent)));
}

let shownVersion;
follow(async () => {
  // The report costs a pass over every result, so it is asked for only when something has changed.
  const { started, finished, status, updated_at: updatedAt } = await get(`/v1/sessions/${id}?report=false`);
  const version = [started, finished, status, updatedAt].join();
  if (version !== shownVersion) {
    [session, estimates] = await Promise.all([get(`/v1/sessions/${id}`), get(`/v1/sessions/${id}/estimates`)]);
    showProgress();
    showEstimate();
    showReport(session.report);
    await showResults();
    shownVersion = version;
  }
  return status === "active";
});

function turnPage(pages) {
  offset = Math.max(0, Math.min(offset + pages * PAGE, PAGE * Math.floor((session.finished - 1) / PAGE)));
  showResults().catch(showError);
}

find("#earlier").addEventListener("click", () => turnPage(-1));
find("#later").addEventListener("click", () => turnPage(1));
find("#agent").addEventListener("change", showEstimate);
addEventListener("resize", () => estimates && showEstimate());
