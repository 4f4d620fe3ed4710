//! The chart of compression ratio against speed.

use std::error::Error;
use std::path::Path;

use harness::{Direction, Job, Sample};
use plotters::coord::Shift;
use plotters::prelude::*;

use crate::measure::{Line, Method, PART_BYTES};

/// The usual settings, in families of one colour. More would hide each other's labels. The colours stay apart for
/// colour-blind readers.
const FAMILIES: [(&[&str], RGBColor); 5] = [
    (&["zstd -1", "zstd 1", "zstd 3", "zstd 5", "zstd 9", "zstd 13", "zstd 19"], RGBColor(0, 114, 178)),
    (&["blosc lz4 5 shuffle", "blosc zstd 3 bitshuffle"], RGBColor(213, 94, 0)),
    (&["gzip", "gzip 1", "gzip 5", "gzip 9"], RGBColor(0, 158, 115)),
    (&["lz4", "lz4hc 5", "lz4hc 9"], RGBColor(204, 121, 167)),
    (&["snappy"], RGBColor(90, 90, 90)),
];

fn label(job: &str) -> String {
    job.replace(" encode", "").replace(" decode", "")
}

/// Measures the usual jobs, and draws each as our dot and the peer's ring, in a panel for each direction.
pub fn draw(path: &Path, method: &Method, jobs: &[Job], samples: &[Sample]) -> Result<(), Box<dyn Error>> {
    // Slow jobs use only this much, and ratios compare only on the same data.
    let parts: Vec<_> = samples.iter().map(|sample| sample.clone().thinned(PART_BYTES)).collect();
    let sheet = SVGBackend::new(path, (900, 1000)).into_drawing_area();
    sheet.fill(&WHITE)?;
    let (top, bottom) = sheet.split_vertically(600);
    for (area, direction, title) in
        [(top, Direction::Encode, "Encoding"), (bottom, Direction::Decode, "Decoding")]
    {
        let coloured = jobs.iter().filter(|job| job.direction == direction).filter_map(|job| {
            let (_, colour) = FAMILIES.iter().find(|family| family.0.contains(&label(&job.name).as_str()))?;
            Some((method.row(job, &parts)?.mean, *colour))
        });
        panel(&area, title, &coloured.collect::<Vec<_>>())?;
    }
    Ok(sheet.present()?)
}

fn panel(
    area: &DrawingArea<SVGBackend, Shift>,
    title: &str,
    lines: &[(Line, RGBColor)],
) -> Result<(), Box<dyn Error>> {
    if lines.is_empty() {
        return Ok(());
    }
    let points = |line: &Line| [line.peer, line.ours].map(|score| (score.speed, score.ratio));
    let (speeds, ratios): (Vec<_>, Vec<_>) = lines.iter().flat_map(|(line, _)| points(line)).unzip();
    let span = |values: &[f64], below: f64, above: f64| {
        values.iter().copied().fold(f64::MAX, f64::min) * below
            ..values.iter().copied().fold(0.0, f64::max) * above
    };
    let mut chart = ChartBuilder::on(area)
        .caption(format!("{title}: zcodecs (dots) and the fastest peer (rings)"), ("sans-serif", 20))
        .margin(12)
        .margin_right(100)
        .x_label_area_size(44)
        .y_label_area_size(52)
        .build_cartesian_2d(span(&speeds, 0.8, 1.3).log_scale(), span(&ratios, 0.95, 1.05))?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .label_style(("sans-serif", 15))
        .x_desc("Speed, MB/s")
        .y_desc("Compression ratio")
        .x_label_formatter(&|speed| format!("{speed:.0}"))
        .draw()?;
    for (line, colour) in lines {
        let [peer, ours] = points(line);
        let font = ("sans-serif", 14).into_font().color(colour);
        chart.draw_series(LineSeries::new([peer, ours], colour))?;
        chart.draw_series([Circle::new(peer, 4, colour)])?;
        chart.draw_series([EmptyElement::at(ours)
            + Circle::new((0, 0), 4, colour.filled())
            + Text::new(label(&line.name), (7, -5), font)])?;
    }
    Ok(())
}
