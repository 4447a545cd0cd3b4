//! The page's first printed sheet: the verdict, dates, incidents, money and activity.
//!
//! Its tables have limits, so that it fits A4 and US Letter.

use std::io::{self, Write};

use super::days::by_day;
use super::markup::{entry, escaped, excerpt, note, table};
use super::pictures::timeline;
use crate::report::explain::explanation;
use crate::report::overview::Cause;
use crate::report::standing::Standing;
use crate::report::summary;
use crate::report::text::layout::{moment, sum, with_short_hashes};
use crate::report::wording::{counted, grouped, name};
use crate::rule::Mode;
use crate::verdict::Reason;
use crate::verify::views::{Account, Dates};
use crate::verify::{Audit, ChainCoverage};

const MOST_CAUSES: usize = 11;
const MOST_ACCOUNTS: usize = 3;
/// A cause shows its sums for this many invariants.
const MOST_SUMS: usize = 2;
const LONGEST_EXAMPLE: usize = 150;
const LONGEST_ACTION: usize = 48;
const LONGEST_NAME: usize = 32;

pub fn write(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    writeln!(out, "<div class='board'>")?;
    verdict(out, audit)?;
    incidents(out, audit)?;
    money(out, audit)?;
    if let Some(picture) = by_day(audit).or_else(|| timeline(audit)) {
        picture.write(out)?;
    }
    let limit = match audit.mode() {
        Mode::Trace => "A trace has no dates or amounts, and an event can be removed unseen.",
        Mode::Stream => {
            "No signature was checked, so whoever held the log could have rewritten it."
        }
        Mode::Archive => "It covers only the streams that were handed over.",
    };
    let lead = "<b>No audit of a log shows that the gateway logged the truth.</b>";
    note(out, &format!("{lead} {limit} The next sheets say what else was not checked."))?;
    writeln!(out, "</div>")
}

fn verdict(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    let kind = match audit.mode() {
        Mode::Trace => "trace, a plain log of its decisions",
        Mode::Stream => "evidence stream, a log of chained records",
        Mode::Archive => "custody archive, a log of chained and signed records",
    };
    let (outcome, headline) = (summary::outcome(audit), summary::headline(audit));
    let notes = escaped(headline.strip_prefix(outcome).unwrap_or(&headline));
    writeln!(out, "<header>\n<p class='note'>Audit of an AI-agent gateway's {kind}</p>")?;
    writeln!(out, "<h1>{outcome}<small>{notes}</small></h1>\n<p>{}</p>", meaning(audit))?;

    let mut scope = Vec::from_iter(population(audit));
    let is_part = |chain: &ChainCoverage| chain.first_sequence.max(chain.from_sequence) > Some(0);
    if audit.chains().iter().any(is_part) {
        let part = "nothing is claimed of the records before the start that is named above";
        scope.push(format!("<strong>This is not the whole history:</strong> {part}."));
    }
    writeln!(out, "<p>{}</p>\n</header>", scope.join(" "))
}

/// The verdict's reason, in a sentence or two.
fn meaning(audit: &Audit) -> String {
    let undecided: u64 =
        audit.causes().iter().filter(|it| it.undecided).map(|it| it.incidents).sum();
    match audit.verdict().reason() {
        _ if audit.verdict().is_verified() => {
            let is_idle = |&(rule, _): &_| Standing::of(rule, audit).0 == Standing::NotExercised;
            let passed = "There is no incident: no rule is broken in what was checked.";
            match audit.rules().filter(is_idle).count() {
                0 => passed.into(),
                idle => format!(
                    "{passed} Of the {} rules, {idle} had nothing to check.",
                    audit.rules().count()
                ),
            }
        }
        Reason::Violated => {
            let others = format!(", and {} more that cannot be decided", grouped(undecided));
            format!(
                "The log breaks the rules: {}{}. Have a reviewer look before you rely on it.",
                counted(audit.incidents() - undecided, "incident"),
                if undecided > 0 { &others } else { "" }
            )
        }
        Reason::Undecided => format!(
            "The log neither passes nor fails, and no one is accused. It has {} that an honest \
             gateway or an incomplete copy can cause. Ask the operator what happened.",
            counted(undecided, "incident")
        ),
        Reason::EarlierFindings => {
            "The log cannot pass until the findings of earlier periods are reviewed.".into()
        }
        _ => "There was nothing to check, so this page vouches for nothing.".into(),
    }
}

/// How much was checked, and of which dates.
fn population(audit: &Audit) -> Option<String> {
    let dates = audit.dates().first().zip(audit.dates().last()).map(|(first, last)| {
        format!(", from <b>{}</b> to <b>{}</b> UTC", moment(first), moment(last))
    });
    let used = match audit.mode() {
        Mode::Trace => counted(audit.executions(), "execution"),
        Mode::Stream | Mode::Archive => counted(audit.executions(), "seal") + " consumed",
    };
    let (entries, decisions) =
        (counted(audit.checked(), entry(audit)), counted(audit.decisions(), "decision"));
    let dates = dates.unwrap_or_default();
    (audit.checked() > 0)
        .then(|| format!("Checked: {entries}{dates}, with {decisions} and {used}."))
}

fn incidents(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    let causes = audit.causes();
    if causes.is_empty() {
        return Ok(());
    }
    let (shown, others) = causes.split_at(causes.len().min(MOST_CAUSES));
    writeln!(out, "<section>\n<h2>Incidents <small>By cause, the rarest first.</small></h2>")?;
    causes_table(out, shown)?;
    if !others.is_empty() {
        let incidents = counted(others.iter().map(|cause| cause.incidents).sum(), "more incident");
        note(out, &format!("<b>The next sheet has {incidents}.</b>"))?;
    }
    writeln!(out, "</section>")
}

/// The causes for which the first sheet has no room.
pub fn more_incidents(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    let causes = audit.causes();
    let Some(others @ [_, ..]) = causes.get(MOST_CAUSES..) else { return Ok(()) };
    writeln!(out, "<section class='long'>\n<h2>More incidents</h2>")?;
    causes_table(out, others)?;
    writeln!(out, "</section>")
}

fn causes_table(out: &mut dyn Write, causes: &[Cause]) -> io::Result<()> {
    let when = if causes.iter().any(|cause| cause.dates.first().is_some()) { "When" } else { "" };
    let amount = if causes.iter().any(|cause| !cause.amounts.is_empty()) { "Amount" } else { "" };
    let headings = [when, "Count", "The rule in question, and the first case", amount];
    table(out, "causes", headings, causes.iter().map(cause_row))
}

fn cause_row(cause: &Cause) -> [String; 4] {
    let class = match cause.undecided {
        true => "<span class='result open'>Undecided</span>",
        false => "<span class='result bad'>Broken</span>",
    };
    let action =
        cause.example.action.as_deref().map(|it| excerpt(&name(it), LONGEST_ACTION) + ": ");
    let what = format!(
        "{class} <b>{}</b><q><code>{}</code> {}{}</q>",
        explanation(cause.clause.rule()).title,
        cause.clause,
        action.unwrap_or_default(),
        excerpt(&with_short_hashes(&cause.example.message), LONGEST_EXAMPLE),
    );
    let sums = cause.amounts.iter().take(MOST_SUMS).map(|(invariant, total)| {
        format!("<small>{}</small> {}", invariant_name(invariant.as_deref()), sum(total.amount()))
    });
    let mut sums = Vec::from_iter(sums);
    if let more @ 1.. = cause.amounts.len() - sums.len() {
        sums.push(format!("<small>and {}</small>", counted(more as u64, "more sum")));
    }
    [days(cause.dates), grouped(cause.incidents), what, sums.join("<br>")]
}

fn days(dates: Dates) -> String {
    crate::report::text::layout::days(dates).replace(" to ", " to<br>")
}

fn money(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    let mut accounts = audit.ledger();
    if accounts.is_empty() {
        return Ok(());
    }
    accounts.sort_by_key(|account| std::cmp::Reverse(account.committed.count()));
    let aside = "As logged, in each balance's own unit. The number of debits is in brackets.";
    writeln!(out, "<section>\n<h2>Money <small>{aside}</small></h2>")?;
    accounts_table(out, &accounts[..accounts.len().min(MOST_ACCOUNTS)])?;
    if let more @ 1.. = accounts.len().saturating_sub(MOST_ACCOUNTS) {
        note(out, &format!("The JSON result has {}.", counted(more as u64, "more balance")))?;
    }
    writeln!(out, "</section>")
}

fn accounts_table(out: &mut dyn Write, accounts: &[Account]) -> io::Result<()> {
    let row = |Account { invariant, committed, confirmed, refunded, open, .. }: &Account| {
        let [committed, confirmed, refunded, open] = [committed, confirmed, refunded, open]
            .map(|it| format!("{} <small>({})</small>", sum(it.amount()), grouped(it.count())));
        [invariant_name(invariant.as_deref()), committed, confirmed, refunded, open]
    };
    let headings = ["Balance", "Debited", "Confirmed", "Refunded", "Open at the end"];
    table(out, "figures", headings, accounts.iter().map(row))
}

fn invariant_name(invariant: Option<&str>) -> String {
    invariant.map_or("(other)".into(), |invariant| excerpt(&name(invariant), LONGEST_NAME))
}
