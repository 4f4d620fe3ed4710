//! The chart of compression ratio against speed.

use std::error::Error;
use std::path::Path;

use harness::Direction;
use plotters::coord::Shift;
use plotters::prelude::*;

use crate::measure::Line;

/// The first word of each charted job, and its colour. The colours stay apart for colour-blind readers.
const FAMILIES: [(&str, RGBColor); 6] = [
    ("zstd", RGBColor(0, 114, 178)),
    ("blosc", RGBColor(213, 94, 0)),
    ("gzip", RGBColor(0, 158, 115)),
    ("lz4", RGBColor(204, 121, 167)),
    ("lz4hc", RGBColor(204, 121, 167)),
    ("snappy", RGBColor(90, 90, 90)),
];

/// Draws each job's mean as our dot and the peer's ring, in a panel for each direction.
pub fn draw(path: &Path, means: &[(Direction, Line)]) -> Result<(), Box<dyn Error>> {
    let sheet = SVGBackend::new(path, (900, 1000)).into_drawing_area();
    sheet.fill(&WHITE)?;
    let (top, bottom) = sheet.split_vertically(600);
    for (area, direction, title) in
        [(top, Direction::Encode, "Encoding"), (bottom, Direction::Decode, "Decoding")]
    {
        let coloured = means.iter().filter(|mean| mean.0 == direction).filter_map(|(_, line)| {
            FAMILIES
                .iter()
                .find(|family| line.name.split(' ').next() == Some(family.0))
                .map(|family| (line, family.1))
        });
        panel(&area, title, &coloured.collect::<Vec<_>>())?;
    }
    Ok(sheet.present()?)
}

fn panel(
    area: &DrawingArea<SVGBackend, Shift>,
    title: &str,
    lines: &[(&Line, RGBColor)],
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
        .x_label_area_size(44)
        .y_label_area_size(52)
        .build_cartesian_2d(span(&speeds, 0.8, 2.0).log_scale(), span(&ratios, 0.95, 1.05))?;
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
        let label = line.name.replace(" encode", "").replace(" decode", "");
        let font = ("sans-serif", 14).into_font().color(colour);
        chart.draw_series(LineSeries::new([peer, ours], colour))?;
        chart.draw_series([Circle::new(peer, 4, colour)])?;
        chart.draw_series([EmptyElement::at(ours)
            + Circle::new((0, 0), 4, colour.filled())
            + Text::new(label, (7, -5), font)])?;
    }
    Ok(())
}
