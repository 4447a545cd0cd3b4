//! What the views for people say of an audit, in words. Any of it may quote the log.

use super::wording::{counted, grouped, name};
use crate::json::Json;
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
    let mut notes = Vec::new();
    if let Some(period) = audit.coverage.period {
        let mut days = format!("{} to {}", period.first(), period.last());
        if let context @ 1.. = audit.coverage.context_batches {
            days += &format!(", with {} before it only as context", counted(context, "batch"));
        }
        notes.push(days);
    }
    notes.extend(shortened(starts(audit)));
    let silent = audit.chains().iter().filter(|chain| chain.is_silent);
    notes.extend(shortened(silent.map(|it| format!("chain {} was silent", id_of(it))).collect()));
    notes.extend(posture(audit));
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

/// Where each chain starts of which the whole history is not vouched for.
fn starts(audit: &Audit) -> Vec<String> {
    // The context of a period is already named, and chain by chain it would only be longer.
    let is_only_context = audit.coverage.context_batches > 0 && !declares_start(audit);
    let start = |chain: &ChainCoverage| {
        let id = chain.chain_id.as_ref().filter(|_| audit.mode() == Mode::Archive);
        let of_chain = id.map_or(String::new(), |id| format!(" of chain {}", name(id)));
        match (chain.from_sequence, chain.first_sequence) {
            (Some(_), _) if is_only_context => None,
            (Some(declared), _) => Some(format!("from sequence {declared}{of_chain}")),
            (None, Some(first @ 1..)) => Some(format!("a slice{of_chain} that starts at {first}")),
            _ => None,
        }
    };
    audit.chains().iter().filter_map(start).collect()
}

fn declares_start(audit: &Audit) -> bool {
    let Json::Object(options) = &audit.options else { return false };
    options.iter().any(|(option, _)| option == "from_sequence")
}

/// A posture is named alone only if every batch states it.
fn posture(audit: &Audit) -> Option<String> {
    let stated = shortened(audit.coverage.postures.iter().map(|posture| name(posture)).collect());
    match (stated.join(" and "), audit.coverage.batches_without_posture) {
        (_, 0) if stated.is_empty() => None,
        _ if stated.is_empty() => Some("no posture stated".into()),
        (stated, 0) => Some(format!("posture {stated}")),
        (stated, count) => {
            Some(format!("posture {stated}, but unstated in {}", counted(count, "batch")))
        }
    }
}

/// What the verdict rests on, as labelled lines.
pub fn facts(audit: &Audit) -> Vec<(&'static str, String)> {
    let chains = shortened(audit.chains().iter().filter_map(reach).collect());
    counts(audit).into_iter().chain(chains.into_iter().map(|chain| ("Chain", chain))).collect()
}

/// Those of the facts that are not of one chain.
pub fn counts(audit: &Audit) -> Vec<(&'static str, String)> {
    let (coverage, total) = (&audit.coverage, audit.coverage.total());
    let mut checked =
        counted(audit.checked(), if audit.mode() == Mode::Trace { "event" } else { "record" });
    if audit.mode() == Mode::Archive {
        checked += &format!(" in {}", counted(coverage.batches, "batch"));
    }
    // Only a receipt shows that the action of a consumed seal ran.
    let used = match audit.mode() {
        Mode::Trace => counted(total.executions, "execution"),
        Mode::Stream | Mode::Archive => counted(total.executions, "seal") + " consumed",
    };
    checked += &format!(": {}, {used}", counted(total.decisions(), "decision"));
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
        ("Types", tally(coverage.event_types.counts())),
        ("Verdicts", tally(verdicts.filter(|&(_, count)| count > 0).collect())),
        ("Failed tiers", tally(coverage.failing_tiers.counts())),
    ];
    facts.extend(audit.earlier_findings().map(|earlier| {
        ("Earlier", format!("resumed from a checkpoint that holds {}", counted(earlier, "finding")))
    }));
    facts.retain(|(_, text)| !text.is_empty());
    facts
}

/// How far a chain reaches, if it has any valid sequence.
pub fn reach(chain: &ChainCoverage) -> Option<String> {
    let (first, last) = chain.first_sequence.zip(chain.last_sequence)?;
    let kind = if chain.is_from_genesis() { "from genesis" } else { "a slice" };
    let head = chain.head_hash.map_or("none".into(), |hash| hash.to_string());
    let gap = |(first, last): &(u64, u64)| {
        if first == last { first.to_string() } else { format!("{first} to {last}") }
    };
    let gaps = shortened(chain.missing.iter().map(gap).collect());
    let missing =
        if gaps.is_empty() { String::new() } else { format!(", missing {}", gaps.join(", ")) };
    Some(format!("{}: sequences {first} to {last}, {kind}{missing}; head {head}", id_of(chain)))
}

fn id_of(chain: &ChainCoverage) -> String {
    chain.chain_id.as_deref().map_or("with no id".into(), name)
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
    let start = if coverage.context_batches > 0 { "period" } else { "declared start" };
    let text = format!("{records} before the {start}, but for the hash chain.");
    limit("context", coverage.context > 0, &text);
    let has_hole = audit.chains().iter().any(|chain| chain.gaps > 0);
    limit("missing_records", has_hole, "Whatever the missing records hold: no sum includes them.");
    let has_restart = audit.chains().iter().any(|chain| chain.successor.is_some());
    let text = "Any records that Redis lost at a restart, before the custodian had taken them.";
    limit("lost_at_restart", has_restart, text);
    let in_flight = [(coverage.debits_in_flight, "debit"), (coverage.seals_in_flight, "seal")];
    let in_flight = in_flight.into_iter().filter(|&(count, _)| count > 0);
    let in_flight = Vec::from_iter(in_flight.map(|(count, noun)| counted(count, noun)));
    let text = format!("The end of {} in flight at the last record.", in_flight.join(" and "));
    limit("in_flight", !in_flight.is_empty(), &text);
    let records = counted(coverage.unjudged_records, "record");
    let text = format!("{records}, under the clauses that need a member which is not there.");
    limit("unjudged_records", coverage.unjudged_records > 0, &text);
    let requests = counted(coverage.migrated_requests, "request");
    let text = format!("{requests} of a format 1 checkpoint, under the clauses that need more.");
    limit("migrated_requests", coverage.migrated_requests > 0, &text);
    let text = "Whether a debit's cost is the amount that its action moved. It has no currency.";
    limit("costs", !audit.ledger().is_empty(), text);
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
    let mut advice = Vec::from_iter(advice_on_slices(audit));
    if audit.findings.counts().undecided > 0 {
        advice.push(
            "An undecided finding accuses no one, since an honest gateway or an incomplete copy \
             can cause it. It still prevents a pass, so ask the operator what happened."
                .into(),
        );
    }
    if let earlier @ 1.. = audit.outstanding.total() {
        let had = counted(earlier, "finding");
        advice.push(format!(
            "The earlier periods had {had}, so no later one can pass. Once each is reviewed, \
             give --accept-earlier-findings {earlier}."
        ));
    }
    if audit.verdict().reason() == Reason::Empty {
        advice.push("The input holds nothing to check, so nothing is vouched for.".into());
    }
    advice
}

/// For the chains whose start in the middle gave findings.
fn advice_on_slices(audit: &Audit) -> Option<String> {
    let flag = |chain: &ChainCoverage| {
        let start = chain.clean_start?;
        // The flag is there to be copied into a shell, so it takes only a plain id from the log.
        let id = chain.chain_id.as_deref().filter(|id| name(id) == *id).unwrap_or("CHAIN_ID");
        Some(match audit.mode() {
            Mode::Archive => format!("--from-sequence {id}={start}"),
            Mode::Trace | Mode::Stream => format!("--from-sequence {start}"),
        })
    };
    let flags = Vec::from_iter(audit.chains().iter().filter_map(flag)).join(" ");
    let is_all_cut = |chain: &ChainCoverage| chain.clean_start > chain.last_sequence;
    let other_way = if audit.chains().iter().all(is_all_cut) {
        "Or export more records: all of these may belong to requests that began earlier.".into()
    } else {
        format!(
            "Or give {flags} to start after the requests that are cut. That vouches for nothing \
             before, so first review the findings there."
        )
    };
    (!flags.is_empty()).then(|| {
        format!(
            "The input starts in the middle of a chain, and some findings only say that earlier \
             records are not here. Give --checkpoint FILE, saved from the period before. {other_way}"
        )
    })
}

fn tally(counts: Vec<(String, u64)>) -> String {
    shortened(
        counts.iter().map(|(text, count)| format!("{} {}", name(text), grouped(*count))).collect(),
    )
    .join(", ")
}

fn shortened(items: Vec<String>) -> Vec<String> {
    first_few(items, |more| more)
}

/// Of many `items` only the first, and then one that says how many more there are.
pub fn first_few<T>(mut items: Vec<T>, as_item: fn(String) -> T) -> Vec<T> {
    if items.len() > MOST_SHOWN + 1 {
        let more = items.drain(MOST_SHOWN..).count();
        items.push(as_item(format!("and {more} more")));
    }
    items
}
