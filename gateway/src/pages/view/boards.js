// Draws the three board games from their observations. A cell is 100 units wide.

import { piece } from "./pieces.js";
import { agentName, GAMES, html, svg } from "./shared.js";

const GO_COLUMNS = "ABCDEFGHJKLMNOPQRST";

const cells = (rows) => rows.flatMap((text, row) => [...text].map((mark, column) => ({ mark, row, column })));
const drawing = (game, viewBox, ...parts) =>
  svg("svg", { class: `board ${game}`, viewBox, role: "img", "aria-label": `${GAMES[game].title} board` }, ...parts);

function chessBoard({ board, last_move: lastMove, in_check: inCheck, turn }, flipped) {
  const squares = cells(board).map(({ mark, row, column }) => {
    const [x, y] = [column, row].map((place) => 100 * (flipped ? 7 - place : place));
    const name = "abcdefgh"[column] + (8 - row);
    const cover = (kind) => svg("rect", { class: kind, x, y, width: 100, height: 100 });
    return svg(
      "g",
      { class: (row + column) % 2 ? "dark" : "light" },
      cover("square"),
      lastMove?.includes(name) && cover("moved"),
      inCheck && mark === (turn === "white" ? "K" : "k") && cover("check"),
      x === 0 && svg("text", { x: 4, y: y + 18 }, name[1]),
      y === 700 && svg("text", { x: x + 86, y: 795 }, name[0]),
      mark !== "." && piece(mark, x, y, name),
    );
  });
  return drawing("chess", "0 0 800 800", squares);
}

function starPoints(size) {
  const [near, middle] = [size < 13 ? 2 : 3, (size - 1) / 2];
  const lines = size < 9 ? [] : [near, size - 1 - near, ...(size >= 15 && size % 2 ? [middle] : [])];
  return [...lines.flatMap((x) => lines.map((y) => [x, y])), ...(size % 2 ? [[middle, middle]] : [])];
}

function goBoard({ board, size, last_move: lastMove }) {
  const [far, letter] = [100 * (size - 1), 14 + 1.5 * size];
  const margin = 55 + 1.6 * letter;
  const label = (x, y, text) => svg("text", { x, y, "font-size": letter }, text);
  const grid = board.flatMap((_, line) => [
    svg("path", { class: "grid", d: `M0 ${100 * line}h${far}M${100 * line} 0v${far}` }),
    label(100 * line, far + 50 + 0.8 * letter, GO_COLUMNS[line]),
    label(-50 - 0.8 * letter, 100 * line, size - line),
  ]);
  const stars = starPoints(size).map(([x, y]) => svg("circle", { class: "star", cx: 100 * x, cy: 100 * y, r: 8 }));
  const stones = cells(board).filter(({ mark }) => mark !== ".").map(({ mark, row, column }) => {
    const [colour, name] = [mark === "X" ? "black" : "white", GO_COLUMNS[column] + (size - row)];
    return svg(
      "g",
      { class: `stone ${colour}`, transform: `translate(${100 * column} ${100 * row})` },
      svg("title", {}, `${colour} on ${name}`),
      svg("circle", { r: 47 }),
      name === lastMove && svg("circle", { class: "last", r: 22 }),
    );
  });
  return drawing("go", `${-margin} ${-margin} ${far + 2 * margin} ${far + 2 * margin}`, grid, stars, stones);
}

function connect4Board({ board, last_move: lastMove }) {
  const lastRow = board.findIndex((row) => row[lastMove] !== ".");
  const discs = cells(board).map(({ mark, row, column }) => {
    const colour = { X: "red", O: "yellow" }[mark];
    return svg(
      "g",
      { class: colour ? `disc ${colour}` : "hole", transform: `translate(${100 * column + 50} ${100 * row + 50})` },
      colour && svg("title", {}, `${colour} in column ${column}, row ${board.length - row}`),
      svg("circle", { r: 41 }),
      mark === "X" && svg("circle", { class: "rim", r: 28 }),
      column === lastMove && row === lastRow && svg("circle", { class: "last", r: 10 }),
    );
  });
  const numbers = [...board[0]].map((_, column) => svg("text", { x: 100 * column + 50, y: 622 }, column));
  return drawing("connect4", "-14 -14 728 656", discs, numbers);
}

function player(match, position, seat) {
  const side = GAMES[match.game].sides[seat];
  const { captures, area_score: area } = position.observation;
  const colour = side.toLowerCase();
  return html(
    "div",
    { class: position.current_player === seat ? "player to-move" : "player" },
    html("span", { class: `token ${colour}`, role: "img", "aria-label": side }),
    html("strong", {}, agentName(match.agents?.[seat] ?? side)),
    area && html("span", { class: "note" }, `${area[colour]} points · ${captures[colour]} taken`),
  );
}

export function drawBoard(match, position, flipped) {
  const board = { chess: chessBoard, go: goBoard, connect4: connect4Board }[match.game](position.observation, flipped);
  return [player(match, position, flipped ? 0 : 1), board, player(match, position, flipped ? 1 : 0)];
}
