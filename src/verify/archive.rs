//! An archive: the pipeline, wired to the custody rules and to the stream rules within them.

use std::path::Path;

use super::run::Run;
use crate::custody::{self, ArchiveDigest, Batch, Examined, Keys, Link, Listing, Suffix};
use crate::finding::Breaches;
use crate::findings::Subject;
use crate::input::{InputDigest, pipeline};
use crate::rule::Rule;
use crate::state::Id;
use crate::verdict::Error;

/// Small batches go through the pipeline together, until their names promise this many records.
const RECORDS_A_JOB: u64 = 128;

/// A chain's id names a folder, and each of its findings repeats it.
const MAX_FOLDER_NAME: usize = 255;

#[derive(Default)]
struct Job<'a> {
    batches: &'a [Batch],
    scratch: custody::Scratch,
    examined: Vec<Result<Examined, Error>>,
}

/// What is gathered from the batches, in order.
struct Gathered<'a> {
    digest: ArchiveDigest<'a>,
    bytes: u64,
    links: Vec<Link>,
    /// The batch of each link.
    linked: Vec<&'a Batch>,
    latest_chain: Option<Id>,
}

pub fn check(archive: &Path, keys: &Keys, run: &mut Run) -> Result<InputDigest, Error> {
    let listing = Listing::of(archive)?;
    for stray in &listing.strays {
        let breach = Rule::CustodyDigest.broken("the file is neither a batch nor an attestation");
        report(run, &stray.path, None, &Breaches(vec![breach]));
    }
    for misplaced in &listing.misplaced {
        let breach = Rule::CustodyDigest
            .broken("the file is named like a batch, but lies where batches are not checked");
        report(run, &misplaced.path, None, &Breaches(vec![breach]));
    }
    let mut unread = &listing.batches[..];
    let mut gathered = Gathered {
        digest: ArchiveDigest::new(&listing),
        bytes: 0,
        links: Vec::new(),
        linked: Vec::new(),
        latest_chain: None,
    };
    pipeline::run(
        run.options.threads,
        |job: &mut Job| {
            (job.batches, unread) = unread.split_at(job_size(unread));
            unread.is_empty()
        },
        |job| job.examine(keys),
        |job| {
            let mut ready = job.examined.drain(..);
            job.batches.iter().try_for_each(|batch| {
                let examined =
                    ready.next().unwrap_or_else(|| custody::examine(batch, keys, &mut job.scratch));
                examined.map(|examined| gathered.fold(batch, examined, run))
            })
        },
    )?;

    let state = &mut run.state;
    let mut declared = run.options.from_sequence.iter().flat_map(|start| &start.chain_id);
    if let Some(unknown) = declared.find(|id| !state.chains.contains(&Id::new(id))) {
        let refusal = format!("--from-sequence names the chain {unknown}, which the archive lacks");
        return Err(Error::usage(refusal));
    }
    let is_declared =
        |id: &Id| state.chains.get(id).is_some_and(|joins| joins.chain.declared_start.is_some());
    let breaches = state.custody.join(&gathered.links, is_declared);
    for ((link, batch), breaches) in gathered.links.iter().zip(gathered.linked).zip(breaches) {
        report(run, &attestation_path(batch), Some(&link.attestation.chain_id), &breaches);
    }
    let sha256 = gathered.digest.finish();
    Ok(InputDigest { name: archive.display().to_string(), sha256, bytes: gathered.bytes })
}

impl Job<'_> {
    /// Names may lie, so this stops once it holds many records, and leaves the rest to the fold.
    fn examine(&mut self, keys: &Keys) {
        let mut held = 0;
        for batch in self.batches {
            let examined = custody::examine(batch, keys, &mut self.scratch);
            held += examined.as_ref().map_or(0, |examined| examined.records.len() as u64);
            self.examined.push(examined);
            if held > 2 * RECORDS_A_JOB {
                break;
            }
        }
    }
}

fn job_size(batches: &[Batch]) -> usize {
    let mut records = 0;
    let is_room = |Batch { range: (first, last), .. }: &&Batch| {
        let before = records;
        records += 1 + last.saturating_sub(*first).min(RECORDS_A_JOB);
        before < RECORDS_A_JOB
    };
    batches.iter().take_while(is_room).count()
}

impl<'a> Gathered<'a> {
    fn fold(&mut self, batch: &'a Batch, mut examined: Examined, run: &mut Run) {
        // The root's name is the auditor's choice, so it cannot name a chain.
        let attested = examined.link.as_ref().map(|link| link.attestation.chain_id.clone());
        let attested = attested.filter(|id| id.text().len() <= MAX_FOLDER_NAME);
        let chain = batch.chain().map(Id::new).or(attested).or(self.latest_chain.take());
        let chain = self.latest_chain.insert(chain.unwrap_or(Id::new("")));

        if let Some(fault) = examined.signature {
            let breaches = Breaches(vec![Rule::CustodySignature.broken(fault)]);
            report(run, &attestation_path(batch), Some(chain), &breaches);
        }
        let data = batch.path(Suffix::Data);
        report(run, &data, Some(chain), &examined.digest);
        let file = run.findings.file(&data.display().to_string());
        run.records(chain, &mut examined.records, file);
        run.coverage.batches += 1;

        for (suffix, digest, length) in examined.files {
            self.digest.add(batch, suffix, digest);
            self.bytes += length;
        }
        self.linked.extend(examined.link.is_some().then_some(batch));
        self.links.extend(examined.link);
        run.progress(self.bytes);
    }
}

/// The batch file stands in for an attestation that is not there.
fn attestation_path(batch: &Batch) -> std::path::PathBuf {
    batch.path(batch.attestation().unwrap_or(Suffix::Data))
}

fn report(run: &mut Run, path: &Path, chain_id: Option<&Id>, breaches: &Breaches) {
    if !breaches.0.is_empty() {
        let place = Some(run.findings.file(&path.display().to_string()).whole());
        run.findings.add(Subject { place, chain_id, ..Subject::default() }, breaches);
    }
}
