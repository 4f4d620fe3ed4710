//! Prints the speed table: ours beside the peers, measured in one run.

mod chart;
mod measure;

use std::error::Error;
use std::path::PathBuf;

use clap::Parser;
use harness::{Direction, ONE_CALL, Sample, corpus};

use measure::{Line, Method, Score};

#[derive(Parser)]
struct Arguments {
    /// Run the jobs whose name contains one of these, or ends with one that ends in `$`
    jobs: Vec<String>,
    /// Use only chunks of about 1 MiB
    #[arg(long, conflicts_with = "small")]
    large: bool,
    /// Use only chunks of 16 KiB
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
    #[command(flatten)]
    method: Method,
    /// The corpus folder
    #[arg(long, default_value_os_t = corpus::cache().join("corpus"))]
    corpus: PathBuf,
    /// Draw ratio against speed, for the usual jobs and the first chunk size, into this SVG file
    #[arg(long)]
    chart: Option<PathBuf>,
}

/// Prints one line of each chunk size side by side, each with its worst relative speed, if it is a mean.
fn print(name: &str, direction: Direction, sizes: &[(&Line, Option<f64>)]) {
    let first = sizes[0].0;
    print!("| {name} | {} | {:.0} |", first.peer.contender, first.ours.speed);
    for (line, worst) in sizes {
        let worst = worst.map(|worst| format!("{worst:.2}")).unwrap_or_default();
        let ratio = match direction {
            Direction::Encode => format!("{:.1}%", 100.0 * line.ours.ratio / line.peer.ratio),
            Direction::Decode => String::new(),
        };
        print!(" {:.2} | {worst} | {ratio} |", line.relative_speed());
    }
    let describe = |other: &Score| match other.contender {
        ONE_CALL => {
            format!("{ONE_CALL} {:.0} (ours is {:.2} of it)", other.speed, first.ours.speed / other.speed)
        }
        name => format!("{name} {:.0}", other.speed),
    };
    let others: Vec<_> = first.others.iter().map(describe).collect();
    println!(" {} |", others.join(", "));
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Arguments::parse();
    let mut samples = corpus::load(&arguments.corpus)
        .map_err(|error| format!("{}: {error}; benches/run makes the corpus", arguments.corpus.display()))?;
    samples.retain(|sample| arguments.files.is_empty() || arguments.files.contains(&sample.name));
    let cut = |cut: fn(&Sample) -> Sample| -> Vec<_> {
        samples
            .iter()
            .map(|sample| cut(sample).thinned(arguments.kib.map_or(usize::MAX, |kib| kib << 10)))
            .collect()
    };
    let large = (!arguments.small).then(|| ("1 MiB", cut(Sample::clone)));
    let small = (!arguments.large).then(|| ("16 KiB", cut(Sample::small)));
    let sizes: Vec<_> = large.into_iter().chain(small).collect();

    let titles: String = sizes.iter().map(|(size, _)| format!(" Speed, {size} | Worst | Ratio |")).collect();
    println!("| Job | Peer | Ours, MB/s |{titles} Others at {}, MB/s |", sizes[0].0);
    println!("| --- | --- |{} --- |", " ---: |".repeat(1 + 3 * sizes.len()));
    let jobs = zcodecs_benches::jobs();
    for job in &jobs {
        let name = format!("{}$", job.name);
        if !arguments.jobs.is_empty() && !arguments.jobs.iter().any(|part| name.contains(part)) {
            continue;
        }
        let rows = sizes.iter().map(|(_, samples)| arguments.method.row(job, samples));
        let Some(rows) = rows.collect::<Option<Vec<_>>>() else { continue };
        let worst = |lines: &[Line]| lines.iter().map(Line::relative_speed).min_by(f64::total_cmp);
        print(
            &job.name,
            job.direction,
            &rows.iter().map(|row| (&row.mean, worst(&row.arrays))).collect::<Vec<_>>(),
        );
        for (index, line) in rows[0].arrays.iter().enumerate().filter(|_| arguments.each) {
            let lines: Vec<_> = rows.iter().filter_map(|row| Some((row.arrays.get(index)?, None))).collect();
            print(&format!("- {}", line.name), job.direction, &lines);
        }
    }
    arguments.chart.map_or(Ok(()), |path| chart::draw(&path, &arguments.method, &jobs, &sizes[0].1))
}
