// What the match page and the session page both use.

const POLL_MS = 1000;

export const GAMES = {
  chess: { title: "Chess", sides: ["White", "Black"], format: "PGN" },
  go: { title: "Go", sides: ["Black", "White"], format: "SGF" },
  connect4: { title: "Connect Four", sides: ["Red", "Yellow"] },
  poker: { title: "No-limit hold’em", sides: [], format: "PHH" },
};

export const id = location.pathname.split("/").pop();
export const find = (selector) => document.querySelector(selector);
export const words = (name) => name.replaceAll("_", " ");
export const count = (number) => number.toLocaleString("en");

export function signed(number, places = 0) {
  const digits = Math.abs(number).toLocaleString("en", { minimumFractionDigits: places, maximumFractionDigits: places });
  return (number > 0 ? "+" : number < 0 ? "−" : "") + digits;
}

// Strings become text nodes, so that a name can never be markup.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Isolated, so that right-to-left text in a name cannot reorder the words around it.
export const agentName = (name) => html("bdi", {}, name);

export async function get(path) {
  const response = await fetch(path);
  const body = await response.json();
  if (!response.ok) throw Object.assign(new Error(body.error.message), { status: response.status });
  return body;
}

export function showError(error) {
  find("#notice").hidden = !error;
  find("#notice").textContent = error?.status ? error.message : "The server cannot be reached.";
}

export function showHeading(game, agents, status) {
  const names = agents?.length === 2 ? [agentName(agents[0]), html("span", {}, " v "), agentName(agents[1])] : null;
  find("h1").replaceChildren(...(names ?? [GAMES[game].title]));
  document.title = `${find("h1").textContent} · simulate`;
  find("#status").textContent = status === "active" ? "Live" : "Finished";
  find("#status").classList.toggle("live", status === "active");
  find("main").hidden = false;
}

export function showLink(selector, text, href) {
  Object.assign(find(selector), { hidden: !text, textContent: text || "", href });
}

// Calls `refresh` for as long as it returns true. It waits out a server that is away, and a hidden tab.
export async function follow(refresh) {
  for (let first = true; ; first = false) {
    try {
      if (first || !document.hidden) {
        const goesOn = await refresh();
        showError(null);
        if (!goesOn) return;
      }
    } catch (error) {
      showError(error);
      if (error.status === 404) return;
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}
