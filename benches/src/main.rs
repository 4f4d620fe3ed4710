//! Prints the speed table: ours beside the peers, measured in one run.

use std::path::PathBuf;
use std::time::Duration;

use clap::Parser;
use harness::{Contender, Job, Role, Sample, Trial, corpus};

/// Where one round on this much of an array takes longer than `SLOW_ROUND`, the rest is left out and the
/// rounds are fewer. The strong levels would otherwise take an hour.
const PART_BYTES: usize = 1 << 20;
const SLOW_ROUND: Duration = Duration::from_millis(25);
const SLOW_ROUNDS: usize = 2;

#[derive(Parser)]
struct Arguments {
    /// Run the jobs whose name contains one of these, or ends with one that ends in `$`
    jobs: Vec<String>,
    /// Use chunks of 16 KiB instead of about 1 MiB
    #[arg(long)]
    small: bool,
    /// Use only these arrays
    #[arg(long, value_delimiter = ',')]
    files: Vec<String>,
    /// Add a row for each array
    #[arg(long)]
    each: bool,
    /// Use about this many KiB of each array, and at least one chunk
    #[arg(long)]
    kib: Option<usize>,
    /// Run only these contenders, as for a profile
    #[arg(long, value_delimiter = ',')]
    contenders: Vec<String>,
    /// The least number of rounds
    #[arg(long, default_value_t = 5)]
    rounds: usize,
    /// The least time for each job and array, in milliseconds
    #[arg(long, default_value_t = 100)]
    millis: u64,
    /// The corpus folder
    #[arg(long, default_value_os_t = corpus::cache().join("corpus"))]
    corpus: PathBuf,
}

#[derive(Clone, Copy)]
struct Score {
    /// Decoded MB/s.
    speed: f64,
    ratio: f64,
}

fn geometric_mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(f64::ln).sum::<f64>() / count).exp()
}

fn measure(job: &Job, contenders: &[&Contender], sample: &Sample, arguments: &Arguments) -> Vec<Score> {
    let part = sample.clone().thinned(PART_BYTES);
    let (mut trial, mut rounds) = (Trial::new(job, contenders, &part), arguments.rounds);
    let round: Duration = trial.race(1, Duration::ZERO).iter().sum();
    let is_slow = round > SLOW_ROUND;
    if is_slow {
        rounds = rounds.min(SLOW_ROUNDS);
    } else if part.bytes() < sample.bytes() {
        trial = Trial::new(job, contenders, sample);
    }
    let sample = if is_slow { &part } else { sample };
    let times = trial.race(rounds, Duration::from_millis(arguments.millis));
    let speeds = times.iter().map(|time| sample.bytes() as f64 / 1e6 / time.as_secs_f64());
    speeds.zip(&trial.entrants).map(|(speed, entrant)| Score { speed, ratio: entrant.ratio }).collect()
}

fn report(job: &Job, samples: &[Sample], arguments: &Arguments) {
    let wanted =
        |name: &str| arguments.contenders.is_empty() || arguments.contenders.iter().any(|c| c == name);
    let contenders: Vec<_> = job.contenders.iter().filter(|contender| wanted(contender.name)).collect();
    let samples: Vec<_> = samples.iter().filter(|sample| (job.applies_to)(sample)).collect();
    if samples.is_empty() || contenders.is_empty() {
        return;
    }
    let scores: Vec<_> = samples.iter().map(|sample| measure(job, &contenders, sample, arguments)).collect();
    let means: Vec<_> = (0..contenders.len())
        .map(|i| Score {
            speed: geometric_mean(scores.iter().map(|row| row[i].speed)),
            ratio: geometric_mean(scores.iter().map(|row| row[i].ratio)),
        })
        .collect();
    let fastest = |role| {
        let in_role = (0..contenders.len()).filter(|&i| contenders[i].role == role);
        in_role.max_by(|&a, &b| means[a].speed.total_cmp(&means[b].speed))
    };
    let ours = fastest(Role::Ours).unwrap_or(0);
    let peer = fastest(Role::Peer).unwrap_or(ours);
    let relative = |row: &[Score]| row[ours].speed / row[peer].speed;
    let print = |name: &str, row: &[Score], worst: &str| {
        let cell = |i: usize| format!("{} {:.0} ({:.3})", contenders[i].name, row[i].speed, row[i].ratio);
        let others: Vec<_> = (0..row.len()).filter(|&i| i != ours && i != peer).map(cell).collect();
        let ratio = 100.0 * row[ours].ratio / row[peer].ratio;
        let (speed, others) = (relative(row), others.join(", "));
        println!(
            "| {name} | {speed:.2} | {ratio:.1}% | {worst} | {} | {} | {others} |",
            cell(ours),
            cell(peer)
        );
    };
    let by_file = || samples.iter().zip(&scores);
    let worst = by_file().min_by(|a, b| relative(a.1).total_cmp(&relative(b.1))).expect("there is a sample");
    print(&job.name, &means, &format!("{:.2} {}", relative(worst.1), worst.0.name));
    if arguments.each {
        by_file().for_each(|(sample, row)| print(&format!("- {}", sample.name), row, ""));
    }
}

fn main() -> Result<(), String> {
    let arguments = Arguments::parse();
    let samples: Vec<_> = corpus::load(&arguments.corpus)
        .map_err(|error| format!("{}: {error}; benches/run makes the corpus", arguments.corpus.display()))?
        .into_iter()
        .filter(|sample| arguments.files.is_empty() || arguments.files.contains(&sample.name))
        .map(|sample| if arguments.small { sample.small() } else { sample })
        .map(|sample| sample.thinned(arguments.kib.map_or(usize::MAX, |kib| kib << 10)))
        .collect();
    println!(
        "| Job | Speed, of the peer's | Ratio, of the peer's | Worst array | Ours, MB/s (ratio) | Fastest peer | Others |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    for job in zcodecs_benches::jobs() {
        let name = format!("{}$", job.name);
        if arguments.jobs.is_empty() || arguments.jobs.iter().any(|part| name.contains(part)) {
            report(&job, &samples, &arguments);
        }
    }
    Ok(())
}
