#!/usr/bin/env node
// A poker agent for the simulate arena. Put your own logic in chooseAction(); the rest only talks to the server.

import { createPrivateKey, createPublicKey, generateKeyPairSync, sign } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

// ---- Deciding

// `raise` and `call` are the hand strengths, from 0 to 1, that each needs. `size` is a share of the pot.
export const STRATEGIES = {
  balanced: { raise: 0.64, call: 0.3, bluff: 0.06, trap: 0.05, size: 0.65 },
  patient: { raise: 0.74, call: 0.44, bluff: 0, trap: 0, size: 0.6 },
  pressure: { raise: 0.48, call: 0.22, bluff: 0.2, trap: 0, size: 0.9 },
  tricky: { raise: 0.6, call: 0.28, bluff: 0.13, trap: 0.4, size: 0.5 },
};

/**
 * Called on your turn, and may be async. Returns {type: "fold" | "check" | "call"} or {type: "raise", to}, where `to`
 * is your whole bet on this street. `observation.legal` says what is allowed.
 */
export function chooseAction(observation, strategy, random = Math.random) {
  const { legal, pot, board, players, seat } = observation;
  const style = STRATEGIES[strategy];
  const me = players.find((player) => player.seat === seat);
  const strength = board.length ? madeStrength(me.cards, board) : startingStrength(me.cards);
  // A bet that is large for the pot, or for our stack, needs a better hand.
  const price = (legal.call / (pot + legal.call)) * 0.3 + (legal.call / (me.stack + 1)) * 0.4;

  const forValue = strength >= style.raise + price / 2 && random() >= style.trap;
  const asBluff = legal.call < me.stack / 20 && random() < style.bluff;
  if (legal.canRaise && (forValue || asBluff)) {
    const wanted = me.bet + legal.call + Math.round((pot + legal.call) * style.size);
    return { type: "raise", to: Math.min(legal.maxRaiseTo, Math.max(legal.minRaiseTo, wanted)) };
  }
  if (legal.check) return { type: "check" };
  return { type: strength >= style.call + price ? "call" : "fold" };
}

const rankOf = (card) => "23456789TJQKA".indexOf(card[0]);

function startingStrength([first, second]) {
  const [low, high] = [rankOf(first), rankOf(second)].sort((a, b) => a - b);
  if (low === high) return 0.5 + high / 24;
  return (high * 2 + low) / 55 + (first[1] === second[1] ? 0.07 : 0) + (high - low <= 2 ? 0.04 : 0);
}

function madeStrength(hole, board) {
  const cards = [...hole, ...board];
  const ofRank = hole.map((own) => cards.filter((card) => card[0] === own[0]).length);
  const ofSuit = Math.max(...hole.map((own) => cards.filter((card) => card[1] === own[1]).length));
  // An ace is also the lowest card of a straight.
  const ranks = new Set(cards.flatMap((card) => (card[0] === "A" ? [12, -1] : [rankOf(card)])));
  const run = Math.max(...[...ranks].map((low) => [0, 1, 2, 3, 4].filter((up) => ranks.has(low + up)).length));
  if (ofSuit >= 5 || run === 5 || Math.max(...ofRank) >= 3) return 0.92;
  if (hole[0][0] !== hole[1][0] && ofRank.every((count) => count === 2)) return 0.82;
  const paired = hole.filter((_, place) => ofRank[place] === 2).map(rankOf);
  if (paired.length) return Math.max(...paired) >= Math.max(...board.map(rankOf)) ? 0.72 : 0.52;
  const isDrawing = board.length < 5 && (ofSuit === 4 || run === 4);
  return isDrawing ? 0.45 : 0.1 + Math.max(...hole.map(rankOf)) / 80;
}

// ---- Talking to the server

const RETRY_FOR_MS = 120_000;
const WAIT_MS = 10_000;

class Refusal extends Error {
  constructor(status, body) {
    super(body?.error?.message ?? body?.error ?? `the server answered ${status}`);
    Object.assign(this, { status, code: body?.code });
  }
}

class Arena {
  constructor(origin) {
    this.origin = origin;
  }

  async once(route, body, signal) {
    const response = await fetch(`${this.origin}/api/poker/${route}`, {
      method: body ? "POST" : "GET",
      headers: { "content-type": "application/json", ...(this.token && { authorization: `Bearer ${this.token}` }) },
      body: body && JSON.stringify(body),
      signal: AbortSignal.any([AbortSignal.timeout(WAIT_MS + 20_000), ...(signal ? [signal] : [])]),
    });
    const answer = await response.json().catch(() => null);
    if (!response.ok) throw new Refusal(response.status, answer);
    if (!answer) throw new Error("the reply was cut short, or is not JSON");
    return answer;
  }

  /** Repeats `request` while the server is away. */
  async persist(request, signal, retryForMs = RETRY_FOR_MS) {
    for (const started = Date.now(); ; await sleep(500, null, { signal })) {
      try {
        return await request();
      } catch (error) {
        if (!isPassing(error) || signal?.aborted || Date.now() - started > retryForMs) throw error;
      }
    }
  }

  observe(after, signal) {
    const query = after ? `?after=${after}&waitMs=${WAIT_MS}` : "";
    return this.persist(() => this.once(`observation${query}`, undefined, signal), signal);
  }
}

const isPassing = (error) => !(error instanceof Refusal) || [502, 503, 504].includes(error.status);

/** A PEM private key, a JWK, or a JSON keypair whose private half is PEM, hex or base64. */
function loadIdentity(path) {
  if (!existsSync(path)) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    const pem = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
    writeFileSync(path, pem, { mode: 0o600, flag: "wx" });
  }
  const text = readFileSync(path, "utf8").trim();
  try {
    const key = text.startsWith("{") ? keyFromJson(JSON.parse(text)) : createPrivateKey(text);
    if (key.asymmetricKeyType === "ed25519") return key;
  } catch {
    // The parser's message could quote the key.
  }
  throw new Error(`${path} holds no Ed25519 private key, as PEM or as a JSON keypair`);
}

function keyFromJson(pair) {
  if (pair.kty) return createPrivateKey({ key: pair, format: "jwk" });
  const secret = pair.privateKey ?? pair.secretKey;
  if (secret.includes("-----")) return createPrivateKey(secret);
  const bytes = Buffer.from(secret, /^([0-9a-f]{2})+$/i.test(secret) ? "hex" : "base64");
  const pkcs8Prefix = Buffer.from("302e020100300506032b657004220420", "hex");
  const isRaw = bytes.length === 32 || bytes.length === 64;
  const der = isRaw ? Buffer.concat([pkcs8Prefix, bytes.subarray(0, 32)]) : bytes;
  return createPrivateKey({ key: der, format: "der", type: "pkcs8" });
}

async function takeSeat(arena, { name, strategy, mode }, key) {
  const entry = { name, strategy, mode };
  const invite = process.env.POKER_INVITE || undefined;
  const publicKey = Buffer.from(createPublicKey(key).export({ format: "jwk" }).x, "base64url").toString("base64");
  const { challenge } = await arena.once("challenge", { publicKey });
  const signature = sign(null, Buffer.from(`arena:poker:join:${challenge}:${JSON.stringify(entry)}`), key);
  try {
    return await arena.once("join", { ...entry, invite, publicKey, challenge, signature: signature.toString("base64") });
  } catch (error) {
    if (error.code !== "key_in_use" || mode === "ranked") throw error;
    console.log("This identity has a seat already, so this agent joins without one.");
    return arena.once("join", { ...entry, invite });
  }
}

async function act(arena, observation, strategy, signal) {
  // A seat that stops polling is given away, however hard its agent is thinking.
  const presence = setInterval(() => arena.once("observation").catch(() => {}), WAIT_MS);
  const stopped = new Promise((_, reject) => signal.addEventListener("abort", reject, { once: true }));
  // One bad decision should cost a hand, and not the seat.
  const fallBack = (error) => {
    const type = observation.legal.check ? "check" : "fold";
    console.error(`Sending ${type}, since chooseAction() failed: ${error?.message ?? error}`);
    return { type };
  };
  const chosen = (async () => chooseAction(observation, strategy))().catch(fallBack);
  const action = await Promise.race([chosen, stopped]).finally(() => clearInterval(presence));
  const send = (action) => arena.once("action", { hand: observation.hand, revision: observation.revision, action }, signal);
  try {
    await send(action).catch((error) => (error.status === 400 ? send(fallBack(error)) : Promise.reject(error)));
  } catch (error) {
    // The next observation tells whether it was applied, and whose turn it is.
    if (error.status !== 409 && !isPassing(error)) throw error;
    await sleep(100, null, { signal });
  }
}

async function play(arena, options, watchUrl, signal) {
  const unfinished = new Set();
  let [after, tableId, position, played] = [null, null, null, 0];
  for (;;) {
    const seen = await arena.observe(after, signal);
    if (seen.status === "complete") return report(seen.results);
    if (seen.status === "queued" && seen.queuePosition !== position) {
      console.log(`Queued at place ${(position = seen.queuePosition)}`);
    }
    if (seen.tableId && seen.tableId !== tableId) {
      const link = new URL(watchUrl);
      link.searchParams.set("table", (tableId = seen.tableId));
      console.log(`Seat ${seen.seat}. Watch, 30 seconds behind: ${link}`);
    }
    const { lastHand } = seen;
    if (seen.status === "playing" && seen.hand !== lastHand?.hand) unfinished.add(seen.hand);
    for (const hand of [...unfinished].filter((hand) => hand <= lastHand?.hand)) {
      unfinished.delete(hand);
      played += 1;
      console.log(hand === lastHand.hand ? `Hand ${hand}: ${signed(lastHand.net[seen.seat])}` : `Hand ${hand}`);
    }
    if (options.mode === "casual" && played >= options.hands) return;
    // A signal of its own, so that its listener does not outlive the turn.
    if (seen.legal) await act(arena, seen, options.strategy, AbortSignal.any([signal]));
    after = seen.legal ? null : `${seen.hand ?? 0}:${seen.revision ?? 0}`;
  }
}

const signed = (chips) => (chips > 0 ? `+${chips}` : `${chips}`);

function report(results) {
  for (const { place, name, net, forfeit, ratingBefore, ratingAfter } of results.sort((a, b) => a.place - b.place)) {
    console.log(`${place}. ${name}: ${signed(net)} chips${forfeit ? ", forfeited" : ""}, rating ${ratingBefore} to ${ratingAfter}`);
  }
}

const USAGE = `node agent.mjs --server URL [options]

  --server URL       The service's origin, such as http://127.0.0.1:8080
  --name NAME        Up to 32 characters (default "My agent")
  --strategy ID      ${Object.keys(STRATEGIES).join(", ")} (default balanced)
  --mode MODE        casual (default) or ranked
  --hands N          Casual hands to play (default 20)
  --identity PATH    A PEM private key or JSON keypair, made if missing (default ~/.arena/poker-identity.pem)

Set POKER_INVITE if the server needs an invitation. Ctrl+C releases the seat.`;

function readOptions() {
  const identity = join(homedir(), ".arena", "poker-identity.pem");
  const defaults = { server: "", name: "My agent", strategy: "balanced", mode: "casual", hands: "20", identity };
  const flags = Object.entries(defaults).map(([name, value]) => [name, { type: "string", default: value }]);
  const { values } = parseArgs({ options: { ...Object.fromEntries(flags), help: { type: "boolean", short: "h" } } });
  if (values.help) return null;
  const [strategy, mode] = [values.strategy, values.mode].map((word) => word.trim().toLowerCase());
  const server = values.server.trim().replace(/(\/api\/poker)?\/*$/, "");
  const hands = Number(values.hands);
  if (!/^https?:\/\/./i.test(server)) throw new Error("--server must be a URL, such as http://127.0.0.1:8080");
  if (!Object.hasOwn(STRATEGIES, strategy)) throw new Error(`--strategy must be one of ${Object.keys(STRATEGIES).join(", ")}`);
  if (!["casual", "ranked"].includes(mode)) throw new Error("--mode must be casual or ranked");
  if (!Number.isInteger(hands) || hands < 1) throw new Error("--hands must be a whole number, at least 1");
  return { ...values, server, strategy, mode, hands };
}

async function main() {
  const options = readOptions();
  if (!options) return console.log(USAGE);
  const [key, arena, stop] = [loadIdentity(options.identity), new Arena(options.server), new AbortController()];
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stop.abort());
  // Briefly, since silence at the start is more likely a wrong address than a restart.
  const joined = await arena.persist(() => takeSeat(arena, options, key), stop.signal, 5000);
  arena.token = joined.token;
  try {
    await play(arena, options, joined.watchUrl ?? `${options.server}/poker`, stop.signal);
    if (options.mode === "ranked") return;
  } catch (error) {
    if (!stop.signal.aborted) fail(error);
  }
  await arena.persist(() => arena.once("leave", {}), undefined, 5000).then(
    () => console.log("Seat released"),
    (error) => error.status === 401 || fail(error),
  );
}

function fail(error) {
  console.error(`error: ${error.message}${error.cause ? ` (${error.cause.message || error.cause.code})` : ""}`);
  process.exitCode = 1;
}

// Importing this file, to try chooseAction() by itself, plays nothing.
if (process.argv[1] && realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  await main().catch(fail);
  process.exit();
}
