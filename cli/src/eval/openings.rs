//! Reads a file of openings, and checks each one here so that a message can say where it is.

use std::ops::ControlFlow::{self, Continue};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use pgn_reader::{RawTag, Reader, SanPlus, Visitor};
use serde_json::Value;
use simulate_games::config::Config;
use simulate_games::{GameType, Play, Seed, View};

#[derive(Default)]
struct Opening {
    fen: Option<String>,
    moves: Vec<String>,
}

/// The first `most` openings, as the session's `openings`, each cut to `plies`.
pub fn read(
    path: &Path,
    game: &'static GameType,
    config: &Config,
    plies: Option<usize>,
    most: usize,
) -> Result<Value> {
    let file = path.display();
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {file}"))?;
    ensure!(!bytes.contains(&0), "{file} is not plain text: unpack it, or save it as UTF-8");
    let text = String::from_utf8_lossy(&bytes);
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let is_pgn = text.trim_start().starts_with('[')
        || path.extension().is_some_and(|it| it.eq_ignore_ascii_case("pgn"));

    let mut found = Vec::new();
    if is_pgn {
        for (number, opening) in (1..).zip(Reader::new(text.as_bytes()).read_games(&mut Mainline)).take(most)
        {
            found
                .push((format!("game {number}"), opening.with_context(|| format!("{file}, game {number}"))?));
        }
    } else {
        let lines = (1..)
            .zip(text.lines().map(str::trim))
            .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
        found.extend(lines.take(most).map(|(number, line)| (format!("line {number}"), from_line(line))));
    }
    ensure!(!found.is_empty(), "{file} holds no openings");
    let check = |(place, mut opening): (String, Opening)| {
        opening.moves.truncate(plies.unwrap_or(usize::MAX));
        checked(opening, game, config).with_context(|| format!("{file}, {place}"))
    };
    found.into_iter().map(check).collect()
}

fn from_line(line: &str) -> Opening {
    let words: Vec<_> = line.split([' ', '\t', ',', ';']).filter(|word| !word.is_empty()).collect();
    if !words.first().is_some_and(|word| word.contains('/')) {
        let moves = simulate_games::evaluation::Opening::moves_in(line);
        return Opening { fen: None, moves: moves.map(String::from).collect() };
    }
    // A FEN has its two counters next. An EPD has them, if at all, among its operations.
    let (position, rest) = words.split_at(words.len().min(4));
    let counters: Vec<u32> = rest.iter().map_while(|word| word.parse().ok()).collect();
    let operand = |code| rest.windows(2).find(|pair| pair[0] == code).and_then(|pair| pair[1].parse().ok());
    let clock = counters.first().copied().or_else(|| operand("hmvc")).unwrap_or(0);
    let number = counters.get(1).copied().or_else(|| operand("fmvn")).unwrap_or(1);
    Opening { fen: Some(format!("{} {clock} {number}", position.join(" "))), moves: Vec::new() }
}

fn checked(Opening { fen, moves }: Opening, game: &'static GameType, config: &Config) -> Result<Value> {
    let mut config = config.clone();
    config.extend(fen.iter().map(|fen| ("fen".to_owned(), fen.as_str().into())));
    let mut play = Play::new(game, &config, None, Seed::from(0))?;
    let unfinished = |play: &Play| match play.game().outcome() {
        Some(end) => Err(anyhow!("the game is over ({}); --opening-plies cuts a long one short", end.reason)),
        None => Ok(()),
    };
    unfinished(&play)?;
    for text in &moves {
        play.apply(play.game().parse_action(text)?);
        unfinished(&play)?;
    }
    if fen.is_none() {
        return Ok(moves.into());
    }
    // A session takes a position or moves, not both.
    let mut observation = Vec::new();
    play.game().write_observation(View::All, &mut observation);
    Ok(serde_json::from_slice::<Value>(&observation)?["fen"].take())
}

struct Mainline;

impl Visitor for Mainline {
    type Tags = Opening;
    type Movetext = Opening;
    type Output = Opening;

    fn begin_tags(&mut self) -> ControlFlow<Opening, Opening> {
        Continue(Opening::default())
    }

    fn tag(&mut self, opening: &mut Opening, name: &[u8], value: RawTag<'_>) -> ControlFlow<Opening> {
        if name.eq_ignore_ascii_case(b"FEN") {
            opening.fen = Some(value.decode_utf8_lossy().into_owned());
        }
        Continue(())
    }

    fn begin_movetext(&mut self, opening: Opening) -> ControlFlow<Opening, Opening> {
        Continue(opening)
    }

    fn san(&mut self, opening: &mut Opening, san: SanPlus) -> ControlFlow<Opening> {
        opening.moves.push(san.to_string());
        Continue(())
    }

    fn end_game(&mut self, opening: Opening) -> Opening {
        opening
    }
}
