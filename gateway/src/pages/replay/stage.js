// Draws frames: the ring from above, with y upward, and a card for each fighter.

const POSES = {
  strike_windup: "striking",
  shove_windup: "shoving",
  recover: "recovering",
  stun: "stunned",
  ko: "knocked out",
  ring_out: "out of the ring",
};
// Bodies have no size in the rules. This one leaves room for an attack between two that have closed in.
const BODY_RADIUS = 270;

function shape(parent, tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return parent.appendChild(node);
}

// A figure's body has radius 100, and its marks point along +x until they are turned.
function figure(svg, seat) {
  const group = shape(svg, "g", { class: `fighter seat${seat}` });
  const facing = shape(group, "g", {});
  shape(facing, "path", { class: "strike", d: "M115 0H200M165 -32L200 0L165 32" });
  shape(facing, "path", { class: "shove", d: "M115 -60L150 0L115 60M160 -60L195 0L160 60" });
  shape(facing, "path", { class: "guard", d: "M88 -105A137 137 0 0 1 88 105" });
  shape(group, "circle", { class: "dazed", r: 132 });
  shape(group, "circle", { class: "body", r: 100 });
  shape(group, "text", { "font-size": 105 }).textContent = `p${seat}`;
  const bar = { x: -100, y: -185, width: 200, height: 26, rx: 13 };
  shape(group, "rect", { class: "track", ...bar });
  return { group, facing, health: shape(group, "rect", { class: "health", ...bar }) };
}

function card(list, seat, name) {
  const item = document.getElementById("card").content.firstElementChild.cloneNode(true);
  item.className = `seat${seat}`;
  item.querySelector(".name").textContent = name;
  return list.appendChild(item);
}

function doing({ pose, move, skill, target }) {
  if (pose === "ko" || pose === "ring_out") return POSES[pose];
  if (move === null) return "ready";
  const order = skill === "none" ? move : `${move}, ${skill}`;
  return POSES[pose] && target !== null ? `${order} · ${POSES[pose]}` : order;
}

// Clears `svg` and `list` for an episode, and returns the function that shows one of its frames.
export function stage(svg, list, first, names) {
  const reach = first.radius * 1.1;
  svg.replaceChildren();
  list.replaceChildren();
  svg.setAttribute("viewBox", [-reach, -reach, 2 * reach, 2 * reach].join(" "));
  shape(svg, "circle", { class: "first-ring", r: first.radius });
  const ring = shape(svg, "circle", { class: "ring" });
  shape(svg, "circle", { class: "centre", r: first.radius / 120 });
  const figures = names.map((_, seat) => figure(svg, seat));
  const cards = names.map((name, seat) => card(list, seat, name));
  const scale = BODY_RADIUS / 100;

  return ({ radius, fighters }) => {
    ring.setAttribute("r", radius);
    fighters.forEach((fighter, seat) => {
      const { group, facing, health } = figures[seat];
      const target = fighters[fighter.target] ?? fighter;
      const degrees = (Math.atan2(fighter.y - target.y, target.x - fighter.x) * 180) / Math.PI;
      group.setAttribute("transform", `translate(${fighter.x} ${-fighter.y}) scale(${scale})`);
      facing.setAttribute("transform", `rotate(${degrees})`);
      health.setAttribute("width", 2 * fighter.hp);
      group.dataset.pose = cards[seat].dataset.pose = fighter.pose;
      cards[seat].querySelector(".doing").textContent = doing(fighter);
      cards[seat].querySelector(".hp").textContent = `${fighter.hp} HP`;
      cards[seat].querySelector("progress").value = fighter.hp;
    });
  };
}
