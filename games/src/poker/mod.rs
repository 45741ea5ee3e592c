pub static POKER: crate::GameType = crate::GameType {
    name: "poker",
    title: "",
    version: 1,
    min_players: 2,
    max_players: 2,
    hidden_information: false,
    rules: "",
    action_format: "",
    reasons: &[],
    config: &[],
    start: |_, _, _| Err(crate::config::ConfigError(String::new())),
};
