use serde_json::{Value, json};
use shakmaty::fen::Fen;
use shakmaty::san::SanPlus;
use shakmaty::{CastlingMode, EnPassantMode, Position};
use simulate_games::{Action, Game, Play, Rng, Seed, View};

use crate::support::{legal_actions, observation, played, read, result, spelling, try_start};

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
/// White can castle both ways, promote with and without a capture, and take en passant.
const RICH: &str = "r3k3/1P6/8/2pP4/8/1N3N2/8/R3K2R w KQq c6 0 1";

/// The six standard positions of the Chess Programming Wiki, with a depth and its count.
const PERFT: [(&str, u32, usize); 6] = [
    (START, 5, 4_865_609),
    ("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1", 4, 4_085_603),
    ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1", 5, 674_624),
    ("r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1", 4, 422_333),
    ("rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8", 4, 2_103_487),
    ("r4rk1/1pp1qppp/p1np1n2/2b1p1B1/2B1P1b1/P1NP1N2/1PP1QPPP/R4RK1 w - - 0 10", 4, 3_894_594),
];

fn after(fen: &str, moves: &str) -> Play {
    played("chess", json!({"fen": fen}), moves)
}

fn reason(play: &Play) -> Option<&'static str> {
    play.game().outcome().map(|outcome| outcome.reason)
}

fn fen_of(play: &Play) -> Value {
    observation(play, View::Current)["fen"].take()
}

fn perft(game: &dyn Game, depth: u32) -> usize {
    let moves = legal_actions(game);
    if depth == 1 {
        return moves.len();
    }
    let below = |text: &String| {
        let mut child = game.boxed_clone();
        child.apply(game.parse_action(text).unwrap());
        perft(&*child, depth - 1)
    };
    moves.iter().map(below).sum()
}

#[test]
fn perft_matches_the_published_counts() {
    for (fen, depth, count) in PERFT {
        assert_eq!(perft(after(fen, "").game(), depth), count, "{fen}");
    }
}

#[test]
fn random_games_agree_with_shakmaty_on_moves_fen_and_san() {
    for (seed, (fen, ..)) in (0..60).zip(PERFT.iter().cycle()) {
        let (mut play, mut rng) = (after(fen, ""), Rng::new(&Seed::from(seed)));
        let mut position: shakmaty::Chess =
            fen.parse::<Fen>().unwrap().into_position(CastlingMode::Standard).unwrap();
        while reason(&play).is_none() {
            let legal = position.legal_moves().into_iter();
            let mut moves: Vec<_> =
                legal.map(|legal| (legal.to_uci(CastlingMode::Standard).to_string(), legal)).collect();
            moves.sort_by(|left, right| left.0.cmp(&right.0));
            assert!(legal_actions(play.game()).iter().eq(moves.iter().map(|(uci, _)| uci)), "{position:?}");

            let (uci, chosen) = &moves[rng.clone().below(moves.len())];
            let action = play.game().random_action(&mut rng);
            assert_eq!(&spelling(play.game(), action), uci, "a rollout draws from the sorted list");
            let san = SanPlus::from_move_and_play_unchecked(&mut position, *chosen).to_string();
            assert_eq!(play.game().parse_action(&san), Ok(action), "{san}");
            play.apply(action);
            assert_eq!(fen_of(&play), Fen::from_position(&position, EnPassantMode::Legal).to_string());
        }
    }
}

#[test]
fn the_observation_has_every_field() {
    let expected = json!({
        "fen": "rnbqkbnr/ppppp1pp/8/5p1Q/4P3/8/PPPP1PPP/RNB1KBNR b KQkq - 1 2",
        "board": ["rnbqkbnr", "ppppp.pp", "........", ".....p.Q", "....P...", "........", "PPPP.PPP", "RNB.KBNR"],
        "turn": "black", "in_check": true, "last_move": "d1h5", "fullmove_number": 2, "halfmove_clock": 1,
    });
    assert_eq!(observation(&played("chess", json!({}), "e4 f5 Qh5"), View::Current), expected);
}

#[test]
fn an_en_passant_square_shows_only_when_the_capture_is_legal() {
    assert_eq!(fen_of(&after("4k3/2p5/8/3P4/8/8/8/4K3 b - -", "c5")), "4k3/8/8/2pP4/8/8/8/4K3 w - c6 0 2");
    assert_eq!(fen_of(&after("3rk3/2p5/8/3P4/8/8/8/3K4 b - -", "c5")), "3rk3/8/8/2pP4/8/8/8/3K4 w - - 0 2");
    assert_eq!(fen_of(&after("4k3/8/8/2p5/8/8/8/4K3 w - c6 0 2", "")), "4k3/8/8/2p5/8/8/8/4K3 w - - 0 2");
}

#[test]
fn moves_are_read_as_people_type_them() {
    let play = after(RICH, "");
    for (canonical, spellings) in [
        ("d5d6", &["d5d6", "D5D6", " d6\n", "d6+", "d6!?", "d5d6#"][..]),
        ("d5c6", &["dxc6"]),
        ("e1g1", &["O-O", "0-0", "o-o", "O-O+", "E1G1"]),
        ("e1c1", &["O-O-O", "0-0-0"]),
        ("b7b8q", &["b8=Q+", "b8=Q", "b8Q", "b8q", "b7b8Q", "B7B8Q"]),
        ("b7a8n", &["bxa8=N", "bxa8N"]),
        ("b3d4", &["Nbd4", "Nb3d4"]),
        ("resign", &["resign", " Resign "]),
    ] {
        for text in spellings {
            assert_eq!(read(&play, text).as_deref(), Ok(canonical), "{text}");
        }
    }
}

#[test]
fn a_capital_b_is_a_bishop_wherever_one_fits() {
    let play = after("4k3/8/8/8/8/2p5/1P1B4/4K3 w - -", "");
    for (text, canonical) in
        [("bxc3", "b2c3"), ("Bxc3", "d2c3"), ("B2e3", "d2e3"), ("B2b4", "b2b4"), ("B2C3", "b2c3")]
    {
        assert_eq!(read(&play, text).as_deref(), Ok(canonical), "{text}");
    }
    let play = after("4k3/8/8/B7/8/8/8/1N2B1K1 w - -", "");
    assert_eq!(read(&play, "B1c3").as_deref(), Ok("e1c3"));
    assert_eq!(read(&play, "b1c3").as_deref(), Ok("b1c3"));
}

#[test]
fn a_refusal_says_what_is_wrong_and_what_would_be_right() {
    let pinned = "4r1k1/8/8/8/8/8/4N3/4K3 w - -";
    for (fen, text, ending) in [
        (START, "e2e5", "'e2e5' is not a legal move in this position: the pawn on e2 can play e2e3 or e2e4"),
        (START, "e7e5", "the pawn on e7 is black's, but white is to move"),
        (START, "e4e5", "there is no piece on e4"),
        (START, "e2e4q", "write e2e4"),
        (START, "Nd4", "no white knight can go to d4; a knight can play Na3, Nc3, Nf3 or Nh3"),
        (START, "Bc4", "white has no bishop that can move"),
        (START, "nf3", "'nf3' is not a chess move: write Nf3"),
        (START, "e2-e4", "write e2e4"),
        (START, "0000", "write UCI (e2e4, e7e8q), SAN (Nf3, O-O) or resign"),
        (START, "--", "write UCI (e2e4, e7e8q), SAN (Nf3, O-O) or resign"),
        (START, "O-O", "a piece stands between the king and the rook"),
        (RICH, "Nd4", "'Nd4' is ambiguous: write Nbd4 or Nfd4"),
        (RICH, "Nc5", "write Nxc5"),
        (RICH, "b8", "write b8=B, b8=N, b8=Q or b8=R"),
        (RICH, "b7b8", "write b7b8b, b7b8n, b7b8q or b7b8r"),
        (RICH, "b7b8k", "write b7b8b, b7b8n, b7b8q or b7b8r"),
        (RICH, "e1h1", "write e1g1"),
        (pinned, "e2c3", "it would leave the king attacked; the knight on e2 cannot move"),
        (pinned, "e1g1", "white has lost the right to castle on that side"),
        ("5rk1/8/8/8/8/8/8/4K2R w K -", "O-O", "the king cannot castle out of, through or into check"),
        ("4r1k1/8/8/8/8/8/8/4K2R w K -", "Rh2", "white is in check, and white has no rook that can move"),
    ] {
        let message = read(&after(fen, ""), text).unwrap_err();
        assert!(message.ends_with(ending), "{message}");
    }
}

#[test]
fn stored_action_numbers_never_change() {
    let play = after(RICH, "");
    let numbers = [("resign", 0), ("a1b1", 1), ("O-O", 262), ("O-O-O", 258), ("dxc6", 2282)];
    let promotions = [("b8=B", 7289), ("b8=N", 11385), ("b8=Q", 15481), ("b8=R", 19577)];
    for (text, number) in numbers.into_iter().chain(promotions) {
        assert_eq!(play.game().parse_action(text), Ok(Action(number)), "{text}");
    }
}

#[test]
fn the_side_that_is_mated_or_resigns_loses() {
    let mate = after(START, "f3 e5 g4 Qh4");
    assert_eq!(result(&mate), json!({"winner": 1, "reason": "checkmate"}));
    assert_eq!(*mate.game().returns(), [-1.0, 1.0]);
    let resigned = after("4k3/8/8/8/8/8/8/R3K3 b - -", "Kd7 Ra2 resign");
    assert_eq!(result(&resigned), json!({"winner": 0, "reason": "resignation"}));
    assert_eq!(observation(&resigned, View::Current)["last_move"], "a1a2");
}

#[test]
fn endings_apply_in_their_order_and_to_a_starting_position() {
    for (fen, moves, expected) in [
        ("k7/8/1K6/8/8/8/8/7R w - - 99 80", "Rh8", Some("checkmate")),
        ("k6R/8/1K6/8/8/8/8/8 b - - 200 180", "", Some("checkmate")),
        ("k7/8/1K6/4B3/8/8/8/8 b - -", "", Some("insufficient_material")),
        ("k7/8/1K6/8/8/8/8/2Q5 w - - 99 80", "Qc7", Some("stalemate")),
        ("k7/8/1K6/8/8/8/8/7R w - - 98 80", "Rh2", None),
        ("k7/8/1K6/8/8/8/8/7R w - - 99 80", "Rh2", Some("fifty_moves")),
        ("k7/8/1K6/8/8/8/7P/8 w - - 99 80", "h3", None),
        ("k7/8/1K6/8/8/8/8/7R w - - 149 80", "", Some("fifty_moves")),
        ("k7/8/1K6/8/8/8/8/7R w - - 150 80", "", Some("seventyfive_moves")),
        ("k7/8/8/8/8/8/8/K6R w - - 92 80", "Rh2 Kb8 Rh1 Ka8 Rh2 Kb8 Rh1 Ka8", Some("fifty_moves")),
    ] {
        assert_eq!(reason(&after(fen, moves)), expected, "{fen} {moves}");
    }
}

#[test]
fn material_is_insufficient_with_one_knight_or_bishops_of_one_colour() {
    for (middle, insufficient) in [
        ("8", true),
        ("2N5", true),
        ("2B1B1b1", true),
        ("2Bb4", false),
        ("2NN4", false),
        ("2Nn4", false),
        ("2Nb4", false),
        ("2P5", false),
    ] {
        let play = after(&format!("k7/8/8/{middle}/8/8/8/7K w - -"), "");
        assert_eq!(reason(&play), insufficient.then_some("insufficient_material"), "{middle}");
    }
}

#[test]
fn the_third_occurrence_of_a_position_draws() {
    // Each line would have been refused had the game ended before its last move.
    for (fen, moves) in [
        (START, "Nf3 Nf6 Ng1 Ng8 Nc3 Nc6 Nb1 Nb8"),
        // A lost right to castle makes another position.
        ("4k3/8/8/8/8/8/8/4K2R w K -", "Rh2 Kd8 Rh1 Ke8 Rh2 Kd8 Rh1 Ke8 Rh2"),
        // So does a lost chance to take en passant, unless the capture was never legal.
        ("4k3/2p5/8/3P4/8/8/8/3K4 b - -", "c5 Kd2 Kf8 Kd1 Ke8 Kd2 Kf8 Kd1 Ke8 Kd2"),
        ("3rk3/2p5/8/3P4/8/8/8/3K4 b - -", "c5 Kd2 Kf8 Kd1 Ke8 Kd2 Kf8 Kd1 Ke8"),
        // And so does the other side's being to move.
        ("k7/8/8/8/8/8/8/K6R w - -", "Rh2 Kb8 Rh3 Ka8 Rh1 Kb8 Rg1 Ka8 Rh1 Kb8 Rf1 Ka8 Rh1"),
    ] {
        assert_eq!(
            result(&after(fen, moves)),
            json!({"winner": null, "reason": "threefold_repetition"}),
            "{moves}"
        );
    }
}

#[test]
fn max_plies_counts_the_plies_of_this_match_and_comes_last() {
    let late = json!({"fen": "k7/8/8/8/8/8/8/K6R w - - 0 300", "max_plies": 2.0});
    assert_eq!(result(&played("chess", late, "Rh2 Kb8")), json!({"winner": null, "reason": "max_plies"}));
    assert_eq!(reason(&played("chess", json!({"max_plies": 4}), "f3 e5 g4 Qh4")), Some("checkmate"));
    let unlimited = (0..100).map(|seed| {
        let (mut play, mut rng) = (after(START, ""), Rng::new(&Seed::from(seed)));
        while reason(&play).is_none() {
            play.apply(play.game().random_action(&mut rng));
        }
        play.ply()
    });
    assert_eq!(unlimited.max(), Some(500));
}

#[test]
fn a_fen_may_lack_its_counters_and_have_any_spacing() {
    let typed = " rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR\tw  KQkq -\r\n";
    assert_eq!(fen_of(&after(typed, "")), START);
}

#[test]
fn the_position_with_the_most_moves_lists_them_all() {
    let play = after("R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - -", "");
    assert_eq!(legal_actions(play.game()).len(), 218);
}

#[test]
fn a_bad_option_is_refused_with_its_cause() {
    for (config, cause) in [
        (json!({"max_plies": 0}), "max_plies must be a whole number from 1 to 2000"),
        (json!({"max_plies": 2001}), "from 1 to 2000"),
        (json!({"plies": 9}), "this game has fen, max_plies"),
        (json!({"fen": 1}), "fen must be a string"),
        (json!({"fen": "4k3/8/8/8/8/8/8/4K3"}), "it needs the board, the side to move"),
        (json!({"fen": "4k3/8/8/8/8/8/8/4K3 w - - 3+3 0"}), "it needs the board, the side to move"),
        (json!({"fen": "4k3/8/8/8/8/8/4K3 w - -"}), "8 ranks of 8 squares"),
        (json!({"fen": "4k3/8/8/8/8/8/8/4K3[Q] w - -"}), "8 ranks of 8 squares"),
        (json!({"fen": "4k3/8/8/8/8/8/8/4K3 x - -"}), "'w' or 'b'"),
        (json!({"fen": "4k3/8/8/8/8/8/8/4K3 w - - -1 1"}), "halfmove clock"),
        (json!({"fen": "8/8/8/8/8/8/8/4K3 w - -"}), "exactly one king"),
        (json!({"fen": "P3k3/8/8/8/8/8/8/4K3 w - -"}), "no pawn can stand"),
        (json!({"fen": "4k3/8/8/8/8/PPPPPPPP/P7/4K3 w - -"}), "more pieces"),
        (json!({"fen": "4k3/8/8/8/8/8/8/4K3 w K -"}), "castling right"),
        (json!({"fen": "4k3/8/8/8/8/8/8/4K3 w - e6"}), "has just passed"),
        (json!({"fen": "R3k3/8/8/8/8/8/8/4K3 w - -"}), "not to move is in check"),
        (json!({"fen": "R3k2R/8/8/8/8/8/8/4K3 b - -"}), "no move could have given this check"),
    ] {
        let message = try_start("chess", &config, 0).err().expect(cause).0;
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_game_takes_under_a_kilobyte() {
    assert!(size_of::<simulate_games::chess::Chess>() < 1000);
}
