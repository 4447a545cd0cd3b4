//! The picture of activity by day.

use super::picture::Picture;
use crate::report::wording::{counted, grouped};
use crate::time::{Day, Time};
use crate::verify::Audit;
use crate::verify::views::DayCounts;

/// More days than this share bars.
const MOST_BARS: i64 = 124;
const LEFT: f64 = 140.0;
const WIDTH: f64 = 720.0 - LEFT;
/// So that a few days do not fill the sheet.
const WIDEST_BAR: f64 = 60.0;

/// Unless nothing has a date. A day with no record is a gap, also at either end of a period.
pub fn by_day(audit: &Audit) -> Option<Picture> {
    let period = audit.coverage.period.into_iter().flat_map(|it| [it.first(), it.last()]);
    audit.days().next()?;
    let days = Vec::from_iter(audit.days().map(|(day, _)| day).chain(period));
    let (first, last) = (*days.iter().min()?, *days.iter().max()?);
    let a_day = first.next().start().micros() - first.start().micros();
    let number = |day: Day| (day.start().micros() - first.start().micros()) / a_day;
    let days_a_bar = number(last) / MOST_BARS + 1;

    let mut bars = vec![DayCounts::default(); (number(last) / days_a_bar + 1) as usize];
    for (day, counts) in audit.days() {
        let bar = &mut bars[(number(day) / days_a_bar) as usize];
        bar.decisions += counts.decisions;
        bar.denied += counts.denied;
        bar.incidents += counts.incidents;
    }
    let step = (WIDTH / bars.len() as f64).min(WIDEST_BAR);
    let has_incidents = bars.iter().any(|bar| bar.incidents > 0);
    let base = if has_incidents { 84.0 } else { 100.0 };
    let caption = format!("Each bar is {} (UTC).", counted(days_a_bar as u64, "day"));
    let mut picture = Picture::new("Activity by day", caption, base + 16.0);
    let chart = Chart { bars: &bars, step };

    if has_incidents {
        chart.strip(&mut picture, "Incidents", [22.0, 20.0], &[("mark", |bar| bar.incidents)]);
    }
    let tallest = if has_incidents { 52.0 } else { 94.0 };
    let layers: [Layer; 2] = [("ALLOW", |bar| bar.decisions), ("DENY", |bar| bar.denied)];
    chart.strip(&mut picture, "Decisions", [base, tallest], &layers);

    // As many dates as there is room for, each under the start of its bar.
    let apart = (100.0 / step).ceil() as usize;
    for at in (0..bars.len()).step_by(apart).filter(|&at| chart.x(at) < 720.0 - 64.0) {
        let day = Time::from_micros(first.start().micros() + at as i64 * days_a_bar * a_day).day();
        picture.boxes("axis", [[chart.x(at), base, 1.0, 4.0]]);
        picture.text("start", [chart.x(at), base + 14.0], &day.to_string());
    }
    let total = |count: fn(&DayCounts) -> u64| grouped(bars.iter().map(count).sum());
    picture
        .legend
        .push(("ALLOW", format!("Not denied ({})", total(|it| it.decisions - it.denied))));
    picture.legend.push(("DENY", format!("Denied ({})", total(|bar| bar.denied))));
    if has_incidents {
        let meaning =
            format!("Incidents with a date, undecided or not ({})", total(|it| it.incidents));
        picture.legend.push(("mark", meaning));
    }
    Some(picture)
}

/// The class of some bars, and what they count.
type Layer = (&'static str, fn(&DayCounts) -> u64);

struct Chart<'a> {
    bars: &'a [DayCounts],
    step: f64,
}

impl Chart<'_> {
    fn x(&self, bar: usize) -> f64 {
        LEFT + self.step * bar as f64
    }

    /// One row of bars with a scale of its own. Each layer lies over the one before, and is part of it.
    fn strip(
        &self,
        picture: &mut Picture,
        label: &str,
        [base, tallest]: [f64; 2],
        layers: &[Layer],
    ) {
        let most = self.bars.iter().map(layers[0].1).max().unwrap_or(0);
        for &(class, count) in layers {
            let counts = self.bars.iter().map(count).enumerate().filter(|&(_, count)| count > 0);
            let boxes = counts.map(|(at, count)| {
                // One among thousands must still show.
                let height = (tallest * count as f64 / most as f64).max(1.5);
                [self.x(at), base - height, self.step * 0.8, height]
            });
            picture.boxes(class, boxes);
        }
        picture.boxes("axis", [[LEFT, base, self.step * self.bars.len() as f64, 0.6]]);
        picture.text(
            "end",
            [LEFT - 6.0, base - tallest + 8.0],
            &format!("up to {}", grouped(most)),
        );
        picture.text("start", [0.0, base - tallest + 8.0], label);
    }
}
