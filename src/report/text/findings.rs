//! The listed findings, incident by incident.

use std::io::{self, Write};

use super::layout::{Paths, moment, sum, with_short_hashes};
use crate::report::finding::{Finding, Location};
use crate::report::overview::Site;
use crate::report::wording::{grouped, name, printable};
use crate::verify::Audit;

pub fn write(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    let mut listed: Vec<_> = audit.findings.listed().collect();
    listed.sort_unstable_by_key(|kept| (audit.told(kept).incident, kept.number));
    let more = audit.findings.counts().total() - listed.len() as u64;
    if !listed.is_empty() {
        writeln!(out)?;
    }
    let (mut paths, mut incident, mut request_above) = (Paths::default(), None, String::new());
    audit.each_finding(listed, |finding| {
        let request = request(finding);
        if incident.replace(finding.incident) != Some(finding.incident) {
            let parts = [finding.time.map(moment), Some(request.clone())].into_iter().flatten();
            let about = Vec::from_iter(parts.filter(|part| !part.is_empty())).join(", ");
            let colon = if about.is_empty() { "" } else { ": " };
            writeln!(out, "Incident {}{colon}{about}", finding.incident)?;
        } else if !request.is_empty() && request != request_above {
            writeln!(out, "  Of the request: {request}")?;
        }
        request_above = request;
        writeln!(out, "  {}", printable(&short_line(finding, &mut paths)))
    })?;
    if more > 0 {
        writeln!(out, "... and {} more; --max-findings all lists them", grouped(more))?;
    }
    Ok(())
}

/// `file:line: rule: message`, with nothing cut short. It is not yet escaped.
pub fn line(finding: &Finding) -> String {
    let place = finding.location.map_or_else(|| subject(finding), |at| at.to_string());
    let related = finding.related.map_or(String::new(), |related| format!(" (see {related})"));
    let Finding { rule, clause, message, .. } = finding;
    format!("{place}: {}: {message}{related} [{clause}]{}", rule.name(), class(finding))
}

/// What the log says of the request, escaped.
pub fn request(finding: &Finding) -> String {
    let parts = [
        finding.action().map(|action| name(&action)),
        finding.amount.map(|amount| format!("amount {}", sum(amount))),
        finding.seal().map(|seal| format!("seal {}", name(&seal))),
        finding.debit().map(|debit| format!("debit {}", name(&debit))),
    ];
    printable(&with_short_hashes(&Vec::from_iter(parts.into_iter().flatten()).join(", ")))
}

fn short_line(finding: &Finding, paths: &mut Paths) -> String {
    let place = match finding.location {
        Some(at) => place(at, finding.sequence, paths),
        None => subject(finding),
    };
    let related = finding.related.map_or(String::new(), |at| {
        let is_in_same_file = finding.location.is_some_and(|own| own.file == at.file);
        match at.line.filter(|_| is_in_same_file) {
            Some(line) => format!(" (see line {line}{})", sequence(finding.related_sequence)),
            None => format!(" (see {})", self::place(at, finding.related_sequence, paths)),
        }
    });
    let message = with_short_hashes(finding.message);
    format!("{place}: {}{}: {message}{related}", finding.clause, class(finding))
}

pub fn site(site: &Site, paths: &mut Paths) -> Option<String> {
    Some(place(Location { file: site.file.as_ref()?, line: site.line }, site.sequence, paths))
}

/// A Redis dump is one line, so a record is placed by its sequence too.
fn place(at: Location, number: Option<u64>, paths: &mut Paths) -> String {
    format!("{}{}", Location { file: &paths.shown(at.file), line: at.line }, sequence(number))
}

fn sequence(number: Option<u64>) -> String {
    number.map_or(String::new(), |number| format!(", sequence {number}"))
}

/// What a finding that stands in no file is about.
fn subject(finding: &Finding) -> String {
    finding.chain_id.map_or("stream".into(), |chain| format!("chain {}", name(chain)))
}

fn class(finding: &Finding) -> &'static str {
    if finding.undecided { " (undecided)" } else { "" }
}
