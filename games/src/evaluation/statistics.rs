//! Means, intervals and the Elo scale. `libm` makes every machine give the same digits.

/// The normal quantile that leaves 2.5% on each side.
const Z_95: f64 = 1.96;

/// The mean of independent values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// `None` without a value.
    pub mean: Option<f64>,
    /// At 95%. `None` without two values.
    pub interval: Option<[f64; 2]>,
}

impl Estimate {
    pub fn of(values: &[f64]) -> Self {
        let count = values.len() as f64;
        let mean = ratio(values.iter().sum(), values.len());
        let interval = mean.filter(|_| values.len() > 1).map(|mean| {
            let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
            let reach = Z_95 * (squares / (count - 1.0) / count).sqrt();
            [mean - reach, mean + reach]
        });
        Self { mean, interval }
    }
}

pub fn ratio(total: f64, count: usize) -> Option<f64> {
    (count > 0).then(|| total / count as f64)
}

/// The rating difference that gives this expected score. It has no bound at 0 and 1.
pub fn elo(score: f64) -> Option<f64> {
    (0.0 < score && score < 1.0).then(|| -400.0 * libm::log10(1.0 / score - 1.0))
}

pub fn expected_score(elo: f64) -> f64 {
    1.0 / (1.0 + libm::pow(10.0, -elo / 400.0))
}

pub fn likelihood_of_superiority(wins: usize, losses: usize) -> f64 {
    if wins + losses == 0 {
        return 0.5;
    }
    let (wins, losses) = (wins as f64, losses as f64);
    0.5 * (1.0 + libm::erf((wins - losses) / (2.0 * (wins + losses)).sqrt()))
}

pub fn round(number: f64, places: u32) -> f64 {
    let scale = f64::from(10u32.pow(places));
    // Adding zero turns -0.0 into 0.0.
    (number * scale).round() / scale + 0.0
}
