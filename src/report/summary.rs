//! What the views for people say of an audit, in words. Any of it may quote the log.

use super::wording::{counted, grouped, name};
use crate::models::governance::GatewayVerdict;
use crate::rule::Mode;
use crate::verdict::Reason;
use crate::verify::{Audit, ChainCoverage};

/// A line of counts, or a list of chains, shows this many.
const MOST_SHOWN: usize = 8;

/// `CONFORMANT`, `NOT CONFORMANT` or `UNDECIDED`.
pub fn outcome(audit: &Audit) -> &'static str {
    match audit.verdict().reason() {
        _ if audit.verdict().is_verified() => "CONFORMANT",
        Reason::Undecided => "UNDECIDED",
        Reason::EarlierFindings if audit.outstanding.firm == 0 => "UNDECIDED",
        _ => "NOT CONFORMANT",
    }
}

/// The outcome, with all that a reader must not miss beside it.
pub fn headline(audit: &Audit) -> String {
    let start = |chain: &ChainCoverage| {
        let id = chain.chain_id.as_ref().filter(|_| audit.mode() == Mode::Archive);
        let of_chain = id.map_or(String::new(), |id| format!(" of chain {}", name(id)));
        match (chain.from_sequence, chain.first_sequence) {
            (Some(declared), _) => Some(format!("from sequence {declared}{of_chain}")),
            (None, Some(first @ 1..)) => Some(format!("a slice{of_chain} that starts at {first}")),
            _ => None,
        }
    };
    let mut notes = shortened(audit.chains().iter().filter_map(start).collect());
    if let Some(period) = audit.coverage.period {
        let mut days = format!("{} to {}", period.first(), period.last());
        if let context @ 1.. = audit.coverage.context_batches {
            days += &format!(", with {} before it only as context", counted(context, "batch"));
        }
        notes.insert(0, days);
    }
    if let Some(posture) = audit.coverage.postures.first() {
        notes.push(match audit.coverage.batches_without_posture {
            0 => format!("posture {}", name(posture)),
            count => {
                format!("posture {}, but unstated in {}", name(posture), counted(count, "batch"))
            }
        });
    }
    if audit.checked() == 0 {
        notes.push("nothing was checked".into());
    }
    if let Some(earlier @ 1..) = audit.earlier_findings() {
        notes.push(format!("{} in earlier periods", counted(earlier, "finding")));
    }
    if notes.is_empty() {
        outcome(audit).into()
    } else {
        format!("{} ({})", outcome(audit), notes.join("; "))
    }
}

/// What the verdict rests on, as labelled lines.
pub fn facts(audit: &Audit) -> Vec<(&'static str, String)> {
    let (coverage, total) = (&audit.coverage, audit.coverage.total());
    let mut checked =
        counted(audit.checked(), if audit.mode() == Mode::Trace { "event" } else { "record" });
    if audit.mode() == Mode::Archive {
        checked += &format!(" in {}", counted(coverage.batches, "batch"));
    }
    checked += &format!(
        ": {}, {}",
        counted(total.decisions(), "decision"),
        counted(total.executions, "execution")
    );
    let verdicts =
        GatewayVerdict::ALL.iter().map(|verdict| verdict.name().to_owned()).zip(total.verdicts);

    let repeated = match coverage.repeated {
        0 => String::new(),
        count => format!("{} came again, and were checked once", counted(count, "record")),
    };

    let litter = match coverage.litter {
        0 => String::new(),
        count => format!("{} of litter, such as Thumbs.db", counted(count, "file")),
    };

    let mut facts = vec![
        ("Checked", checked),
        ("Repeated", repeated),
        ("Ignored", litter),
        ("Types", counts(coverage.event_types.counts())),
        ("Verdicts", counts(verdicts.filter(|&(_, count)| count > 0).collect())),
        ("Failed tiers", counts(coverage.failing_tiers.counts())),
    ];
    facts.extend(
        shortened(audit.chains().iter().map(chain).collect())
            .into_iter()
            .map(|chain| ("Chain", chain)),
    );
    facts.extend(audit.earlier_findings().map(|earlier| {
        ("Earlier", format!("resumed from a checkpoint that holds {}", counted(earlier, "finding")))
    }));
    facts.retain(|(_, text)| !text.is_empty());
    facts
}

fn chain(chain: &ChainCoverage) -> String {
    let (Some(first), Some(last)) = (chain.first_sequence, chain.last_sequence) else {
        return String::new();
    };
    let id = chain.chain_id.as_deref().map_or("with no id".into(), name);
    let kind = if chain.is_from_genesis() { "from genesis" } else { "a slice" };
    let head = chain.head_hash.map_or("none".into(), |hash| hash.to_string());
    let gaps = shortened(
        chain
            .missing
            .iter()
            .map(
                |(first, last)| {
                    if first == last { first.to_string() } else { format!("{first} to {last}") }
                },
            )
            .collect(),
    );
    let missing =
        if gaps.is_empty() { String::new() } else { format!(", missing {}", gaps.join(", ")) };
    format!("{id}: sequences {first} to {last}, {kind}{missing}; head {head}")
}

/// What was not checked: a lasting name for each, and a sentence.
pub fn not_checked(audit: &Audit) -> Vec<(&'static str, String)> {
    let (mode, coverage) = (audit.mode(), &audit.coverage);
    let is_slice = audit.chains().iter().any(|chain| chain.first_sequence > Some(0));
    let has_chain = mode != Mode::Trace;
    let mut limits = Vec::new();
    let mut limit =
        |name, applies: bool, text: &str| limits.extend(applies.then(|| (name, text.into())));

    let text = "No hash chain was checked, so a deleted or altered event leaves no mark.";
    limit("hash_chain", !has_chain, text);
    let text = format!("{} of other types.", counted(coverage.skipped, "entry"));
    limit("other_entries", coverage.skipped > 0, &text);
    let text = "No signature was checked, so whoever held the log could have rewritten it.";
    limit("signatures", mode == Mode::Stream, text);
    limit("before_slice", is_slice, "Anything before the slice, which is not the whole history.");
    let records = counted(coverage.context, "record");
    let text = format!("{records} before the declared start, but for the hash chain.");
    limit("context", coverage.context > 0, &text);
    let text = "Whether the gateway failed to write any record: --publish-failures was not given.";
    limit("publish_failures", has_chain && !coverage.has_failure_count, text);
    let text = "Whether newer records exist: compare the head with one obtained elsewhere.";
    limit("after_head", has_chain && coverage.period.is_none(), text);
    let text = "Anything after the period, and any stream of which no batch was handed over.";
    limit("outside_period", coverage.period.is_some(), text);
    let text = "Whether the gateway logged the truth, or each tier's own answer was right.";
    limit("gateway", true, text);
    limits
}

/// What to do next, when the findings alone do not say.
pub fn advice(audit: &Audit) -> Vec<String> {
    let mut advice = Vec::new();
    if audit.findings.counts().undecided > 0 {
        let form = if audit.mode() == Mode::Archive { "CHAIN_ID=N" } else { "N" };
        advice.push(format!(
            "An undecided finding accuses no one: the input starts in the middle of a chain, and \
             the cause may lie before the cut. There are two ways on. Give --checkpoint FILE, \
             saved from the period before. Or give --from-sequence {form}, with an N by which the \
             requests under way at the cut had ended. That vouches for nothing before N, so first \
             review any undecided finding that comes long after the cut."
        ));
    }
    match (audit.verdict().reason(), audit.earlier_findings()) {
        (Reason::EarlierFindings, Some(earlier)) => advice.push(format!(
            "This period has no finding, but the earlier ones had {earlier}. Once each is \
             reviewed, give --accept-earlier-findings {earlier}."
        )),
        (Reason::Empty, _) => {
            advice.push("The input holds nothing to check, so nothing is vouched for.".into())
        }
        _ => {}
    }
    advice
}

fn counts(counts: Vec<(String, u64)>) -> String {
    shortened(
        counts.iter().map(|(text, count)| format!("{} {}", name(text), grouped(*count))).collect(),
    )
    .join(", ")
}

fn shortened(mut items: Vec<String>) -> Vec<String> {
    if items.len() > MOST_SHOWN + 1 {
        let more = items.drain(MOST_SHOWN..).count();
        items.push(format!("and {more} more"));
    }
    items
}
