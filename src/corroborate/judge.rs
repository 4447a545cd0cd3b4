//! The rules of a corroboration (SPEC.md, "Findings of a corroboration").

use std::collections::{HashMap, HashSet};

use super::document::SignedDocument;
use super::edge::{Edges, Side};
use super::entry::{Call, Change, Logged, project_and_key};
use super::export::Export;
use super::fault::{Code, Edge, Mismatch, PlacedMismatch};
use super::options::{Callers, CorroborateOptions, account_of};
use super::pairing::pair;
use super::terms::{SigningKey, Span};
use crate::crypto::Digest;
use crate::period::Period;
use crate::time::Time;

#[derive(Default)]
pub struct Assessment {
    pub findings: Vec<PlacedMismatch>,
    pub checked: u64,
    pub pairs: u64,
}

/// All of `documents` are of paired keys.
pub fn judge(
    documents: &[SignedDocument],
    export: &Export,
    paired_keys: &[SigningKey],
    callers: &Callers,
    options: &CorroborateOptions,
) -> Assessment {
    let mut judged = Assessment::default();
    let mut good_calls = Vec::new();
    for call in &export.calls {
        match signing_call(call, callers) {
            Ok(()) => good_calls.push(call),
            Err(fault) => judged.findings.push(of_entry(&call.logged, fault)),
        }
    }
    let mut of_calls = Vec::new();
    for &key in paired_keys {
        let documents = documents.iter().filter(|document| document.key == key).collect();
        let calls = good_calls.iter().copied().filter(|call| call.key == key).collect();
        let paired = Paired::new(key, documents, calls, export, options);
        paired.judge_documents(&mut judged);
        of_calls.extend(paired.judge_calls());
    }
    // The keys were taken one at a time, but calls are reported in the order of the export.
    of_calls.sort_unstable_by_key(|&(number, _)| number);
    judged.findings.extend(of_calls.into_iter().map(|(_, finding)| finding));

    let deployers = options.deployers();
    let untrusted =
        export.changes.iter().filter(|change| !deployers.contains(&*change.logged.principal));
    judged.findings.extend(untrusted.map(untrusted_change));
    if let Some(period) = options.period {
        judged.findings.extend(export_covers(period, export));
    }
    size_edges(&mut judged.findings);
    judged
}

fn signing_call(Call { key, logged, .. }: &Call, callers: &Callers) -> Result<(), Mismatch> {
    let (key, caller, expected) = (*key, logged.principal.clone(), callers.of(*key));
    if logged.code != 0.0 {
        return Err(Mismatch::CallFailed { key, caller, code: logged.code });
    }
    let is_assumed = expected.is_assumed;
    if !expected.admits(&caller) {
        let expected = expected.principal.clone();
        return Err(Mismatch::OtherCaller { key, caller, expected, is_assumed });
    }
    // Anyone can make a like-named key in a project of their own, and sign with that first.
    if is_assumed
        && let Some((project, _)) = project_and_key(&logged.resource)
        && callers.assumed_project.as_deref() != Some(project)
    {
        let expected = account_of(key, project);
        return Err(Mismatch::OtherCaller { key, caller, expected, is_assumed });
    }
    Ok(())
}

/// The two sides of one key, once each document has taken its call.
struct Paired<'a> {
    key: SigningKey,
    documents: Participants<&'a SignedDocument>,
    calls: Participants<&'a Call>,
    period: Option<Period>,
    skew: u64,
}

/// One side of a key.
struct Participants<T> {
    all: Vec<Participant<T>>,
    span: Option<Span>,
}

struct Participant<T> {
    of: T,
    time: Option<Time>,
    is_paired: bool,
    /// Whether anything on the other side has its digest.
    is_known: bool,
}

impl<T> Participants<T> {
    fn new(all: impl Iterator<Item = Participant<T>>) -> Self {
        let all = Vec::from_iter(all);
        Self { span: Span::of(all.iter().filter_map(|member| member.time)), all }
    }

    fn side(&self, is_loose: impl Fn(&Participant<T>) -> bool) -> Side {
        let paired = self.all.iter().filter(|member| member.is_paired);
        let loose = self.all.iter().filter(|member| !member.is_known && is_loose(member));
        Side {
            paired: Span::of(paired.filter_map(|member| member.time)),
            loose: loose.filter_map(|member| member.time).collect(),
        }
    }
}

impl<'a> Paired<'a> {
    fn new(
        key: SigningKey,
        documents: Vec<&'a SignedDocument>,
        calls: Vec<&'a Call>,
        export: &Export,
        options: &CorroborateOptions,
    ) -> Self {
        let taken = pair(&documents, &calls, options.skew());
        let mut is_taken = vec![false; calls.len()];
        taken.iter().flatten().for_each(|&call| is_taken[call] = true);

        // A call that failed, or had another caller, still shows that the export reaches its document.
        let all_calls = export.calls.iter().filter(|call| call.key == key);
        let called: HashSet<&Digest> = all_calls.filter_map(|call| call.digest.as_ref()).collect();
        let given: HashSet<&Digest> =
            documents.iter().filter_map(|document| document.digest.as_ref()).collect();
        let documents = documents.iter().zip(taken).map(|(&of, call)| Participant {
            of,
            time: of.time,
            is_paired: call.is_some(),
            is_known: of.digest.is_some_and(|digest| called.contains(&digest)),
        });
        let calls = calls.iter().zip(is_taken).map(|(&of, is_paired)| Participant {
            of,
            time: of.logged.time,
            is_paired,
            is_known: of.digest.is_some_and(|digest| given.contains(&digest)),
        });
        let (documents, calls) = (Participants::new(documents), Participants::new(calls));
        Self { key, documents, calls, period: options.period, skew: options.skew() }
    }

    /// The documents' side, and the calls'. A document of no kind is not a leftover.
    fn sides(&self) -> (Side, Side) {
        (self.documents.side(|member| member.of.digest.is_some()), self.calls.side(|_| true))
    }

    fn is_outside_period(&self, time: Option<Time>) -> bool {
        self.period.zip(time).is_some_and(|(period, time)| !period.contains(time))
    }

    /// The edge of a leftover, if it has one. Its size is counted later.
    fn edge<T, U>(
        &self,
        member: &Participant<T>,
        edges: &Edges,
        own: &Participants<T>,
        other: &Participants<U>,
    ) -> Option<Edge> {
        let end = edges.at(member.time.filter(|_| !member.is_known)?)?;
        Some(Edge { key: self.key, end, size: 0, asked: own.span?, found: other.span })
    }

    fn judge_documents(&self, judged: &mut Assessment) {
        let (key, (own, other)) = (self.key, self.sides());
        let edges = Edges::of(&own, &other, self.skew);
        for member in &self.documents.all {
            let is_outside = self.is_outside_period(member.time);
            judged.checked += u64::from(!is_outside);
            judged.pairs += u64::from(!is_outside && member.is_paired);
            let edge = self.edge(member, &edges, &self.documents, &self.calls);
            let fault = match (member.of.digest, edge) {
                (None, _) => Mismatch::OfNoKind { key },
                _ if member.time.is_none() => Mismatch::NoTime,
                _ if member.is_paired || is_outside => continue,
                (_, Some(edge)) => Mismatch::DocumentsBeyondExport(edge),
                (Some(digest), None) if member.is_known => Mismatch::NoFittingCall { key, digest },
                (Some(digest), None) => Mismatch::NeverSigned { key, digest },
            };
            let SignedDocument { subject, place, time, .. } = member.of;
            judged.findings.push(PlacedMismatch {
                fault,
                subject: subject.clone(),
                place: Some(*place),
                time: *time,
                is_later_in_edge: false,
            });
        }
    }

    /// Each finding comes with the number of its call.
    fn judge_calls(&self) -> Vec<(usize, PlacedMismatch)> {
        let (key, (other, own)) = (self.key, self.sides());
        let edges = Edges::of(&own, &other, self.skew);
        let leftovers = self.calls.all.iter().filter(|member| !member.is_paired);
        let finding = |member: &Participant<&Call>| {
            // With a period the auditor has said what was asked for, so no cut excuses a call.
            let edge = self.edge(member, &edges, &self.calls, &self.documents);
            let fault = match (member.of.digest, edge.filter(|_| self.period.is_none())) {
                (_, Some(edge)) => Mismatch::CallsBeyondDocuments(edge),
                (None, _) => Mismatch::NoDigest { key },
                (Some(digest), _) if member.is_known => Mismatch::NoFittingDocument { key, digest },
                (Some(digest), _) if key == SigningKey::Evidence => {
                    Mismatch::BatchWithheld { digest }
                }
                (Some(digest), _) => Mismatch::DocumentWithheld { key, digest },
            };
            (member.of.number, of_entry(&member.of.logged, fault))
        };
        leftovers.filter(|member| !self.is_outside_period(member.time)).map(finding).collect()
    }
}

fn untrusted_change(Change { logged, method, .. }: &Change) -> PlacedMismatch {
    let (principal, resource) = (logged.principal.clone(), logged.resource.clone());
    of_entry(
        logged,
        Mismatch::UntrustedChange {
            principal,
            method: method.clone(),
            resource,
            code: logged.code,
        },
    )
}

/// An export and an archive that were cut alike agree, so the export must reach past both ends.
fn export_covers(asked: Period, export: &Export) -> impl Iterator<Item = PlacedMismatch> {
    let found = export.span;
    let ends_early = found.is_none_or(|found| found.last < asked.end());
    let starts_late = export.first_perishable.is_none_or(|first| first >= asked.start());
    let perishable = found.zip(export.first_perishable).map(|(all, first)| Span { first, ..all });
    let faults = [
        ends_early.then_some(Mismatch::ExportEndsEarly { asked, found }),
        starts_late.then_some(Mismatch::ExportStartsLate { asked, found: perishable }),
    ];
    faults.into_iter().flatten().map(|fault| PlacedMismatch {
        fault,
        subject: Some("export".into()),
        place: None,
        time: None,
        is_later_in_edge: false,
    })
}

fn of_entry(logged: &Logged, fault: Mismatch) -> PlacedMismatch {
    let Logged { subject, place, time, .. } = logged;
    PlacedMismatch {
        fault,
        subject: subject.clone(),
        place: Some(*place),
        time: *time,
        is_later_in_edge: false,
    }
}

/// Tells each edge its size, and lets its first member stand for the others.
fn size_edges(findings: &mut [PlacedMismatch]) {
    let name = |fault: &Mismatch| fault.edge().map(|edge| (fault.clause().0, edge.key, edge.end));
    let mut sizes: HashMap<(Code, _, _), u64> = HashMap::new();
    for finding in findings.iter_mut() {
        if let Some(name) = name(&finding.fault) {
            let size = sizes.entry(name).or_default();
            finding.is_later_in_edge = *size > 0;
            *size += 1;
        }
    }
    for PlacedMismatch { fault, .. } in findings {
        if let (
            Some(name),
            Mismatch::DocumentsBeyondExport(edge) | Mismatch::CallsBeyondDocuments(edge),
        ) = (name(fault), fault)
        {
            edge.size = sizes[&name];
        }
    }
}
