//! One job on every array of one chunk size.

use std::time::Duration;

use clap::Args;
use harness::{Contender, Job, Role, Sample, Trial};

/// Where one round on this much of an array takes longer than `SLOW_ROUND`, the rest is left out and the
/// rounds are fewer. The strong levels would otherwise take an hour.
pub const PART_BYTES: usize = 1 << 20;
const SLOW_ROUND: Duration = Duration::from_millis(25);
const SLOW_ROUNDS: usize = 2;
/// A shared machine has slow spells that outlast an array's rounds, so each array gets its rounds this often, in turn.
const VISITS: usize = 3;

#[derive(Args)]
pub struct Method {
    /// Run only these contenders, as for a profile
    #[arg(long, value_delimiter = ',')]
    contenders: Vec<String>,
    /// The least number of rounds for each visit to an array
    #[arg(long, default_value_t = 3)]
    rounds: usize,
    /// The least time for each visit to an array, in milliseconds
    #[arg(long, default_value_t = 25)]
    millis: u64,
}

#[derive(Clone, Copy)]
pub struct Score {
    pub contender: &'static str,
    /// Decoded MB/s.
    pub speed: f64,
    pub ratio: f64,
}

/// Every contender on one array, or their means.
pub struct Line {
    pub name: String,
    pub ours: Score,
    /// The peer with the best mean.
    pub peer: Score,
    pub others: Vec<Score>,
}

impl Line {
    pub fn relative_speed(&self) -> f64 {
        self.ours.speed / self.peer.speed
    }
}

pub struct Row {
    pub mean: Line,
    pub arrays: Vec<Line>,
}

fn geometric_mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(f64::ln).sum::<f64>() / count).exp()
}

impl Method {
    /// `None` if no array or no contender applies.
    pub fn row(&self, job: &Job, samples: &[Sample]) -> Option<Row> {
        let wanted = |name: &str| self.contenders.is_empty() || self.contenders.iter().any(|c| c == name);
        let contenders: Vec<_> = job.contenders.iter().filter(|contender| wanted(contender.name)).collect();
        let samples: Vec<_> = samples.iter().filter(|sample| (job.applies_to)(sample)).collect();
        if samples.is_empty() || contenders.is_empty() {
            return None;
        }
        let mut races: Vec<_> = samples.iter().map(|sample| Race::new(job, &contenders, sample)).collect();
        for visit in 0..VISITS {
            races.iter_mut().filter(|race| visit == 0 || !race.is_slow).for_each(|race| race.run(self));
        }
        let scores: Vec<_> = races.iter().map(|race| race.scores(&contenders)).collect();
        let means: Vec<_> = (0..contenders.len())
            .map(|i| Score {
                contender: contenders[i].name,
                speed: geometric_mean(scores.iter().map(|line| line[i].speed)),
                ratio: geometric_mean(scores.iter().map(|line| line[i].ratio)),
            })
            .collect();
        let fastest = |role| {
            let in_role = (0..contenders.len()).filter(|&i| contenders[i].role == role);
            in_role.max_by(|&a, &b| means[a].speed.total_cmp(&means[b].speed))
        };
        let ours = fastest(Role::Ours).unwrap_or(0);
        let peer = fastest(Role::Peer).unwrap_or(ours);
        let line = |name: &str, scores: &[Score]| Line {
            name: name.into(),
            ours: scores[ours],
            peer: scores[peer],
            others: (0..scores.len()).filter(|&i| i != ours && i != peer).map(|i| scores[i]).collect(),
        };
        let arrays = samples.iter().zip(&scores).map(|(sample, scores)| line(&sample.name, scores)).collect();
        Some(Row { mean: line(&job.name, &means), arrays })
    }
}

/// One array's trial, and each contender's best time so far.
struct Race {
    trial: Trial,
    is_slow: bool,
    megabytes: f64,
    times: Vec<Duration>,
}

impl Race {
    fn new(job: &Job, contenders: &[&Contender], sample: &Sample) -> Self {
        let part = sample.clone().thinned(PART_BYTES);
        let mut trial = Trial::new(job, contenders, &part);
        let is_slow = trial.race(1, Duration::ZERO).iter().sum::<Duration>() > SLOW_ROUND;
        if !is_slow && part.bytes() < sample.bytes() {
            trial = Trial::new(job, contenders, sample);
        }
        let megabytes = if is_slow { &part } else { sample }.bytes() as f64 / 1e6;
        Self { trial, is_slow, megabytes, times: vec![Duration::MAX; contenders.len()] }
    }

    fn run(&mut self, method: &Method) {
        let rounds = if self.is_slow { method.rounds.min(SLOW_ROUNDS) } else { method.rounds };
        let times = self.trial.race(rounds, Duration::from_millis(method.millis));
        self.times.iter_mut().zip(times).for_each(|(best, time)| *best = time.min(*best));
    }

    fn scores(&self, contenders: &[&Contender]) -> Vec<Score> {
        (0..contenders.len())
            .map(|i| Score {
                contender: contenders[i].name,
                speed: self.megabytes / self.times[i].as_secs_f64(),
                ratio: self.trial.entrants[i].ratio,
            })
            .collect()
    }
}
