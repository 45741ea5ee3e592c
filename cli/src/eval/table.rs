//! A session's report, for people.

use comfy_table::{CellAlignment, Table, presets};
use serde_json::Value;

pub fn render(session: &Value) -> String {
    let report = &session["report"];
    let is_poker = session["game"] == "poker";
    let mut table = Table::new();
    table.load_style(presets::ASCII_MARKDOWN).set_header(if is_poker {
        vec!["Agent", "Hands", "bb/100", "95% interval", "All-in adjusted", "95% interval"]
    } else {
        vec!["Agent", "Won", "Drawn", "Lost", "Score", "Elo", "95% interval", "LOS", "Forfeits"]
    });
    for agent in report["agents"].as_array().into_iter().flatten() {
        let figures = if is_poker { poker_figures(agent) } else { board_figures(agent) };
        table.add_row([text(&agent["agent"])].into_iter().chain(figures));
    }
    table.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(CellAlignment::Right));

    let (game, scored, planned) = (text(&session["game"]), &report["scored_matches"], &session["matches"]);
    let mut lines = vec![format!("{game}: {scored} of {planned} matches\n\n{table}")];
    if let Some(sprt) = report.get("sprt") {
        let verdict = match sprt["decision"].as_str() {
            Some("h1") => format!("accepted H1, Elo {} or more", session["stop"]["elo1"]),
            Some(_) => format!("accepted H0, Elo {} or less", session["stop"]["elo0"]),
            None => "undecided".to_owned(),
        };
        let [llr, lower, upper] = ["llr", "lower", "upper"].map(|name| signed(&sprt[name], 2));
        lines.push(format!(
            "SPRT: {verdict} (LLR {llr}, bounds {lower} and {upper}, pairs {})",
            report["pentanomial"]
        ));
    }
    let warnings = report["warnings"].as_array().into_iter().flatten();
    lines.extend(warnings.map(|warning| format!("Warning: {}", text(warning))));
    lines.join("\n\n")
}

/// How the first agent stands, for the progress bar.
pub fn standing(session: &Value) -> String {
    let first = &session["report"]["agents"][0];
    match first.get("bb_per_100") {
        Some(rate) => format!("{} bb/100 ({})", signed(rate, 1), interval(&first["bb_per_100_ci95"], 1)),
        None => format!("+{} ={} -{}", first["wins"], first["draws"], first["losses"]),
    }
}

fn board_figures(agent: &Value) -> Vec<String> {
    let share =
        |name: &str| agent[name].as_f64().map_or("-".to_owned(), |share| format!("{:.1}%", share * 100.0));
    let forfeits: u64 =
        agent["forfeits"].as_object().into_iter().flatten().filter_map(|(_, n)| n.as_u64()).sum();
    let counts = ["wins", "draws", "losses"].map(|name| agent[name].to_string());
    let rest = [share("score"), signed(&agent["elo"], 0), interval(&agent["elo_ci95"], 0), share("los")];
    counts.into_iter().chain(rest).chain([forfeits.to_string()]).collect()
}

fn poker_figures(agent: &Value) -> Vec<String> {
    let rate = |of: &Value| [signed(&of["bb_per_100"], 2), interval(&of["bb_per_100_ci95"], 2)];
    [agent["hands"].to_string()]
        .into_iter()
        .chain(rate(agent))
        .chain(rate(&agent["all_in_adjusted"]))
        .collect()
}

fn signed(number: &Value, places: usize) -> String {
    number.as_f64().map_or("-".to_owned(), |number| format!("{number:+.places$}"))
}

fn interval(bounds: &Value, places: usize) -> String {
    let bound = |place: usize, open: &str| {
        if bounds[place].is_null() { open.to_owned() } else { signed(&bounds[place], places) }
    };
    if bounds[0].is_null() && bounds[1].is_null() {
        "-".to_owned()
    } else {
        format!("{} to {}", bound(0, "-inf"), bound(1, "+inf"))
    }
}

/// Names come from users, and must not steer the terminal.
fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().replace(char::is_control, " ")
}
