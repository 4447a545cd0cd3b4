//! The pictures of decisions: along the log, by the tier that failed, and by the model's state.

use std::io::{self, Write};

use super::markup::{entry, excerpt};
use super::picture::Picture;
use crate::models::governance::{GatewayVerdict, Phase, Profile};
use crate::models::governance::{Results, reached};
use crate::report::wording::name;
use crate::report::wording::{counted, grouped};
use crate::rule::Mode;
use crate::verify::Audit;
use crate::verify::coverage::Stretch;

const MOST_TIERS: usize = 12;

pub fn all(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    if audit.checked() == 0 {
        return Ok(());
    }
    // With no dates, the first sheet has it.
    if let Some(timeline) = timeline(audit).filter(|_| audit.days().next().is_some()) {
        timeline.write(out)?;
    }
    tiers(audit).write(out)?;
    states(audit).write(out)
}

/// Unless nothing was checked.
pub fn timeline(audit: &Audit) -> Option<Picture> {
    const LEFT: f64 = 70.0;
    const BASE: f64 = 160.0;
    const TALLEST: f64 = 130.0;
    let (stretches, total) = (&audit.coverage.timeline, audit.coverage.total());
    stretches.first()?;
    let mut caption = format!(
        "The log runs from left to right. Each bar counts the decisions in {}.",
        counted(1 << audit.coverage.stretch_bits, entry(audit))
    );
    if audit.findings.counts().total() > 0 && audit.mode() != Mode::Trace {
        caption += " Only findings about a checked record are marked.";
    }
    let mut picture = Picture::new("Verdicts along the log", caption, BASE + 22.0);
    let most = stretches.iter().map(Stretch::decisions).max().unwrap_or(0).max(1);
    let step = (720.0 - LEFT) / stretches.len() as f64;
    let bars = || stretches.iter().zip((0..).map(|at| LEFT + f64::from(at) * step));
    let height = |counts: &[u64]| TALLEST * counts.iter().sum::<u64>() as f64 / most as f64;
    for (at, verdict) in GatewayVerdict::ALL.iter().copied().enumerate() {
        let parts = bars().filter(|(bar, _)| bar.verdicts[at] > 0).map(|(bar, x)| {
            [x, BASE - height(&bar.verdicts[..=at]), step * 0.85, height(&bar.verdicts[at..=at])]
        });
        if total.verdicts[at] > 0 {
            picture.boxes(verdict.name(), parts);
            let meaning =
                format!("{} ({})", verdict_in_words(verdict), grouped(total.verdicts[at]));
            picture.legend.push((verdict.name(), meaning));
        }
    }
    picture.boxes("axis", [[LEFT, BASE, 720.0 - LEFT, 1.0]]);
    picture.text("end", [LEFT - 8.0, BASE - TALLEST + 9.0], &grouped(most));
    picture.text("end", [LEFT - 8.0, BASE], "0");
    picture.text("start", [LEFT, BASE + 17.0], &format!("first {} checked", entry(audit)));
    picture.text("end", [720.0, BASE + 17.0], &grouped(total.entries));
    if total.faulty > 0 {
        let marked = bars().filter(|(bar, _)| bar.faulty > 0);
        picture.boxes("mark", marked.map(|(_, x)| [x, 4.0, step * 0.85, 12.0]));
        picture.text("end", [LEFT - 8.0, 14.0], "Findings");
        let undecided =
            if audit.findings.counts().undecided > 0 { ", undecided ones included" } else { "" };
        let faulty = counted(total.faulty, entry(audit));
        picture.legend.push(("mark", format!("{faulty} with a finding{undecided}")));
    }
    Some(picture)
}

fn verdict_in_words(verdict: GatewayVerdict) -> &'static str {
    match verdict {
        GatewayVerdict::Allow => "Allowed",
        GatewayVerdict::Narrow => "Narrowed",
        GatewayVerdict::RequireApproval => "Sent for approval",
        GatewayVerdict::Defer => "Deferred",
        GatewayVerdict::InfrastructureBlock => "Blocked by an outage",
        GatewayVerdict::Deny => "Denied",
    }
}

fn tiers(audit: &Audit) -> Picture {
    const LEFT: f64 = 190.0;
    const ROW: f64 = 22.0;
    let mut counts = audit.coverage.failing_tiers.counts();
    let mut caption = String::from(match counts[..] {
        [] => "No decision that was checked has a failed tier.",
        _ => "How often each tier failed a request. That is the gateway at work, not a finding.",
    });
    let others: u64 = counts.iter().skip(MOST_TIERS).map(|(_, count)| count).sum();
    if others > 0 {
        caption += &format!(" Not shown: {} of other tiers.", counted(others, "failure"));
    }
    counts.truncate(MOST_TIERS);
    let mut picture = Picture::new("Failures by tier", caption, ROW * counts.len() as f64);
    let most = counts.iter().map(|&(_, count)| count).max().unwrap_or(1);
    for (row, (tier, count)) in counts.iter().enumerate() {
        let (y, width) = (ROW * row as f64, (440.0 * *count as f64 / most as f64).max(1.0));
        let label = excerpt(&name(tier), 22);
        picture.text("end name", [LEFT - 8.0, y + 15.0], &label);
        picture.boxes("bar", [[LEFT, y + 3.0, width, 16.0]]);
        picture.text("start", [LEFT + width + 6.0, y + 15.0], &grouped(*count));
    }
    picture
}

fn states(audit: &Audit) -> Picture {
    const LEFT: f64 = 300.0;
    const COLUMN: f64 = 140.0;
    const ROW: f64 = 26.0;
    let cells = |phase, results| {
        Profile::ALL.map(|profile| {
            let mut classes = reached(profile).iter();
            let is_in_model = classes.any(|class| (class.phase, class.results) == (phase, results));
            (is_in_model, audit.coverage.decisions_in(profile, phase, results))
        })
    };
    let rows =
        Phase::ALL.iter().copied().flat_map(|phase| Results::ALL.map(|results| (phase, results)));
    let rows: Vec<_> =
        rows.filter(|&(phase, results)| cells(phase, results) != [(false, 0); 3]).collect();
    let caption = "The model is an exact description of how the gateway should work. Each box is a \
                   kind of state, with the number of decisions in it. The rules ask more of a \
                   decision than its box shows.";
    let title = "The model's states, and those that the log reached";
    let mut picture = Picture::new(title, caption.into(), ROW * (rows.len() + 1) as f64);
    let x = |column: usize| LEFT + COLUMN * column as f64;
    for (column, profile) in Profile::ALL.iter().copied().enumerate() {
        picture.text("middle", [x(column) + COLUMN / 2.0, 16.0], profile_in_words(profile));
    }
    for (row, (phase, results)) in rows.into_iter().enumerate() {
        let y = ROW * (row + 1) as f64;
        picture.text("end", [LEFT - 8.0, y + 17.0], &state_in_words(phase, results));
        for (column, (is_in_model, count)) in cells(phase, results).into_iter().enumerate() {
            let (class, meaning) = match (is_in_model, count) {
                (false, 0) => continue,
                // SPEC.md, `reachable`, provides for these, and an honest log has them.
                (false, _) if (phase, results) == (Phase::Checking, Results::Stopped) => {
                    ("paused", "Left open after a failure, as the rules allow")
                }
                (false, _) => ("outside", "Not in the model"),
                (true, 0) => ("unreached", "In the model, not reached"),
                (true, _) => ("reached", "In the model, and reached"),
            };
            picture.boxes(class, [[x(column) + 3.0, y + 2.0, COLUMN - 6.0, ROW - 4.0]]);
            picture.text("middle", [x(column) + COLUMN / 2.0, y + 17.0], &grouped(count));
            if picture.legend.iter().all(|key| key.0 != class) {
                picture.legend.push((class, meaning.into()));
            }
        }
    }
    picture
}

fn profile_in_words(profile: Profile) -> &'static str {
    match profile {
        Profile::Full => "Real request",
        Profile::DryRun => "Dry run",
        Profile::PostHitl => "After approval",
    }
}

fn state_in_words(phase: Phase, results: Results) -> String {
    let phase = match phase {
        Phase::Pending => "Waiting",
        Phase::Checking => "Checking",
        Phase::SealIssued => "Sealed",
        Phase::Executed => "Executed",
        Phase::Denied => "Denied",
        Phase::Narrow => "Narrowed",
    };
    let results = match results {
        Results::Clean => "every tier passed",
        Results::Stopped => "a tier failed",
        Results::Partial => "some tiers have not run",
        Results::Skipping => "a tier was skipped",
    };
    format!("{phase}: {results}")
}
