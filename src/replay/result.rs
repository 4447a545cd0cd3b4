//! A saved JSON result against today's, member by member.
//!
//! Whatever is not named here as wording or a file's name is compared, so a member that a later
//! change adds to results is compared from the start.

use std::collections::HashMap;
use std::io::{self, Write};

use super::differences::{Differences, sentence, shown, shown_name};
use super::figures::misstatement;
use super::first::{Counterpart, FirstList, has_other_pointer};
use super::options::compare_options;
use super::record::SavedRecord;
use crate::crypto::sha256;
use crate::id;
use crate::json::{Document, Json, Kind, Value};
use crate::rule::Rule;
use crate::verdict::Error;
use crate::verify::Options;

const MONEY_RULES: [Rule; 3] = [Rule::CbfBarrier, Rule::CbfRollback, Rule::Settlement];

/// How much of today's result a record must have.
#[derive(Clone, Copy, PartialEq)]
pub enum Edition {
    /// `sealcheck-result/1`, which lacks the members and the runs that came later.
    First,
    /// Today's, which has all of it.
    Current,
}

/// One step on the way from a result's root to a value in it.
#[derive(Clone, Copy)]
enum Segment<'a> {
    Member(&'a str),
    Element(usize),
}
use Segment::{Element, Member};

/// What `write` gives, parsed.
pub fn parsed(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Document, Error> {
    let mut text = Vec::new();
    write(&mut text).map_err(Error::internal)?;
    Document::from_file(&text).map_err(Error::internal)
}

/// Compares `record` with the result that `write` gives. `options` are those of the new run.
pub fn compare_result(
    record: &SavedRecord,
    edition: Edition,
    options: &Options,
    write: impl FnOnce(&mut dyn Write, &mut dyn FnMut(&str)) -> io::Result<()>,
) -> Result<Differences, Error> {
    let comparison =
        || Comparison { edition, options, is_pointer_free: false, out: Differences::default() };
    let mut of_findings = comparison();
    let mut first_list = (edition == Edition::First).then(|| FirstList::of(record));
    let (mut saved_finding, mut new_finding) = (Document::default(), Document::default());
    let mut compare = |at: usize, text: &str| {
        let Some(saved) = record.finding(at).filter(|saved| *saved != text.as_bytes()) else {
            return;
        };
        match new_finding.parse(text) {
            Ok(now) => of_findings.finding(at, saved_finding.parse_bytes(saved).ok(), now),
            Err(error) => of_findings.out.add(|| format!("findings[{at}]: {error}")),
        }
    };
    let mut listed = 0_usize;
    let mut take_finding = |text: &str| {
        match first_list.as_mut().map_or(Counterpart::At(listed), |list| list.counterpart(text)) {
            Counterpart::Unlisted => return,
            Counterpart::At(at) => compare(at, text),
            Counterpart::Later => {}
        }
        listed += 1;
    };
    let today = parsed(|out| write(out, &mut take_finding))?;
    first_list.iter().flat_map(FirstList::leftovers).for_each(|(at, text)| compare(at, text));

    let mut whole = comparison();
    whole.values(&mut Vec::new(), Some(record.root()), Some(today.root()));
    whole.out.compare("the number of findings listed", record.findings().len(), listed);
    whole.out.append(of_findings.out);
    if !has_due_proof_ref(record.root()) {
        let fault = "proof_ref: it does not follow from the record's own status and evidence";
        whole.out.add(|| fault.into());
    }
    Ok(whole.out)
}

fn has_due_proof_ref(result: Value) -> bool {
    let is_verified = result.get("status").is_some_and(|status| status.is("VERIFIED"));
    let evidence = result.get("developer_fields").and_then(|fields| fields.get("evidence"));
    match (result.get("proof_ref"), evidence) {
        (Some(proof_ref), Some(evidence)) if is_verified => {
            proof_ref.is(&format!("sha256:{}", sha256(evidence.canonical().as_bytes())))
        }
        (proof_ref, _) => proof_ref.is_some_and(Value::is_null),
    }
}

struct Comparison<'a> {
    edition: Edition,
    options: &'a Options,
    /// Whether the finding at hand pointed to another record of its request in the saved edition.
    is_pointer_free: bool,
    out: Differences,
}

impl Comparison<'_> {
    fn finding(&mut self, at: usize, saved: Option<Value>, now: Value) {
        let mut path = vec![Member("developer_fields"), Member("findings"), Element(at)];
        self.is_pointer_free = self.edition == Edition::First && has_other_pointer(now);
        self.values(&mut path, saved, Some(now));
        let message = saved.and_then(|saved| saved.get("message")?.as_str());
        // The first edition's wording has numbers of its own, as in "64 hex digits".
        let is_about_money =
            now.get("rule").is_some_and(|rule| MONEY_RULES.iter().any(|it| rule.is(it.name())));
        let may_add_numbers = self.edition == Edition::First && !is_about_money;
        if let Some(fault) = message.and_then(|message| misstatement(message, now, may_add_numbers))
        {
            self.out.add(|| format!("findings[{at}].message: {fault}"));
        }
    }

    /// Adds every difference at or below `path`.
    fn values<'v>(
        &mut self,
        path: &mut Vec<Segment<'v>>,
        saved: Option<Value<'v>>,
        now: Option<Value<'v>>,
    ) {
        let is_same = match (saved, now) {
            _ if is_judged_apart(path) => true,
            // Which findings point at an earlier entry has changed, and a `null` claims nothing.
            (Some(saved), Some(now))
                if self.is_old_pointer(path) && (saved.is_null() || now.is_null()) =>
            {
                true
            }
            (None, Some(now)) => self.edition == Edition::First && may_be_absent(path, now),
            (Some(saved), Some(now)) if saved.kind() == now.kind() => match saved.kind() {
                _ if is_wording(path, now) => true,
                Kind::Number if self.is_pointer_free && is_in_pointer(path) => true,
                Kind::Object => return self.objects(path, saved, now),
                Kind::Array => return self.arrays(path, saved, now),
                Kind::String if is_shortened(saved, now) => true,
                _ => saved.as_str() == now.as_str() && saved.as_f64() == now.as_f64(),
            },
            _ => false,
        };
        if !is_same {
            self.out.add(|| sentence(&shown_path(path), shown(saved), shown(now)));
        }
    }

    fn is_old_pointer(&self, path: &[Segment]) -> bool {
        self.edition == Edition::First && matches!(path, [.., Element(_), Member("related")])
    }

    fn objects<'v>(&mut self, path: &mut Vec<Segment<'v>>, saved: Value<'v>, now: Value<'v>) {
        if let [_, Member("evidence"), Member("options")] = path[..] {
            let files = (self.edition == Edition::First).then_some(self.options);
            return compare_options(saved, now, files, &mut self.out);
        }
        let mut unmatched: HashMap<_, _> = saved.members().collect();
        for (name, value) in now.members() {
            self.below(path, Member(name), unmatched.remove(name), Some(value));
        }
        for (name, value) in saved.members().filter(|(name, _)| unmatched.contains_key(name)) {
            self.below(path, Member(name), Some(value), None);
        }
    }

    fn arrays<'v>(&mut self, path: &mut Vec<Segment<'v>>, saved: Value<'v>, now: Value<'v>) {
        let [mut saved, mut now] = [saved, now].map(|array| array.as_array().into_iter().flatten());
        if self.edition == Edition::First && may_have_grown(path) {
            let by_name: HashMap<_, _> =
                now.map(|element| (element_name(element), element)).collect();
            for (at, element) in saved.enumerate() {
                let today = by_name.get(&element_name(element)).copied();
                self.below(path, Element(at), Some(element), today);
            }
            return;
        }
        for at in 0.. {
            match (saved.next(), now.next()) {
                (None, None) => break,
                (saved, now) => self.below(path, Element(at), saved, now),
            }
        }
    }

    fn below<'v>(
        &mut self,
        path: &mut Vec<Segment<'v>>,
        segment: Segment<'v>,
        saved: Option<Value<'v>>,
        now: Option<Value<'v>>,
    ) {
        path.push(segment);
        self.values(path, saved, now);
        path.pop();
    }
}

fn is_judged_apart(path: &[Segment]) -> bool {
    matches!(
        path,
        [Member("proof_ref")]
            | [Member("developer_fields"), Member("schema")]
            // Litter is no part of the evidence, and each copy gathers its own.
            | [Member("developer_fields"), Member("coverage"), Member("litter")]
            | [Member("developer_fields"), Member("evidence"), Member("ruleset")]
    )
}

/// Whether a value says nothing of the evidence: it is wording, or the name of a file.
fn is_wording(path: &[Segment], value: Value) -> bool {
    match path {
        [Member("agent_message")] | [_, Member("inputs"), Element(_), Member("name")] => true,
        [_, Member("findings"), Element(_), Member("message")] => true,
        [.., Member("counterexamples"), _, Member("initial" | "steps" | "cycle")] => true,
        // A log can put a count under this name, but never a string.
        [.., Member("file")] => value.kind() == Kind::String,
        _ => false,
    }
}

fn is_in_pointer(path: &[Segment]) -> bool {
    matches!(path, [.., Element(_), Member("related"), Member("line" | "sequence")])
}

/// Whether a saved result has the whole of a long id, of which today's shows the start.
fn is_shortened(saved: Value, now: Value) -> bool {
    saved.as_str().is_some_and(|saved| now.is(&id::shown(saved)))
}

/// Whether a result of the first edition can lack this without hiding what decides its verdict.
fn may_be_absent(path: &[Segment], today: Value) -> bool {
    match path {
        [_] | [.., Element(_)] => false,
        [_, Member("is_valid" | "constraint_id" | "rules" | "findings" | "runs")] => false,
        [_, Member("evidence"), Member("claim" | "inputs" | "options" | "checked")] => false,
        [_, Member("rules"), _] => today.is_empty(),
        _ => true,
    }
}

/// Whether this is a list to which later releases add.
fn may_have_grown(path: &[Segment]) -> bool {
    matches!(
        path,
        [_, Member("runs")]
            | [_, Member("runs"), _, Member("properties")]
            | [_, Member("coverage"), Member("not_checked")]
    )
}

/// What tells an element of such a list from the others.
fn element_name(element: Value) -> String {
    match element.as_object() {
        Some(object) => {
            let names = object.pick(["name", "model", "config", "constants"]);
            Json::array(names.map(|value| value.map(Value::canonical))).compact()
        }
        None => element.canonical(),
    }
}

fn shown_path(path: &[Segment]) -> String {
    let segments = path.iter().map(|segment| match segment {
        Member(name) => format!(".{}", shown_name(name)),
        Element(at) => format!("[{at}]"),
    });
    let text: String = segments.collect();
    text.strip_prefix(".developer_fields.").unwrap_or(text.trim_start_matches('.')).into()
}
