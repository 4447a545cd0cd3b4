//! An archive: the pipeline, wired to the custody rules and to the stream rules within them.

use std::path::Path;

use super::examine::{RecordExaminer, RecordFact};
use super::run::Driver;
use crate::crypto::Digest;
use crate::evidence::batch::{BatchReader, Contents};
use crate::evidence::keys::Keys;
use crate::evidence::listing::{ArchiveDigest, Batch, Listing, Suffix};
use crate::fault::{Breaches, Fault};
use crate::id::Id;
use crate::input::{InputDigest, pipeline};
use crate::rules::continuity::Attested;
use crate::rules::custody::{custody_digest, custody_signature};
use crate::verdict::Error;

/// Small batches go through the pipeline together, until their names promise this many records.
const RECORDS_A_JOB: u64 = 128;

/// A chain's id names a folder, and each of its findings repeats it.
const MAX_FOLDER_NAME: usize = 255;

#[derive(Default)]
struct Job<'a> {
    batches: &'a [Batch],
    examiner: BatchExaminer,
    examined: Vec<Result<Examined, Error>>,
}

#[derive(Default)]
struct BatchExaminer {
    reader: BatchReader,
    records: RecordExaminer,
    likely_key: usize,
}

/// What one batch says.
struct Examined {
    /// The digest and length of each of its files.
    files: Vec<(Suffix, Digest, u64)>,
    of_attestation: Breaches,
    of_data: Breaches,
    /// If the attestation is readable.
    attested: Option<Attested>,
    records: Vec<RecordFact>,
}

/// What is gathered from the batches, in order.
struct Gathered<'a> {
    digest: ArchiveDigest<'a>,
    bytes: u64,
    attested: Vec<Attested>,
    /// The batch of each of those.
    batches: Vec<&'a Batch>,
    latest_chain: Option<Id>,
}

pub fn check(archive: &Path, keys: &Keys, run: &mut Driver) -> Result<InputDigest, Error> {
    let listing = Listing::of(archive)?;
    for (files, fault) in
        [(&listing.strays, Fault::StrayFile), (&listing.misplaced, Fault::BatchMisplaced)]
    {
        let breaches = Breaches(vec![fault.into()]);
        files
            .iter()
            .for_each(|file| run.of_file(&file.path.display().to_string(), None, &breaches));
    }
    let mut unread = &listing.batches[..];
    let mut gathered = Gathered {
        digest: ArchiveDigest::new(&listing),
        bytes: 0,
        attested: Vec::new(),
        batches: Vec::new(),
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
                let examined = ready.next().unwrap_or_else(|| job.examiner.examine(batch, keys));
                gathered.fold(batch, examined?, run)
            })
        },
    )?;

    let state = &mut run.state;
    let chains = &state.joins.chains;
    let mut declared = run.options.from_sequence.iter().flat_map(|start| &start.chain_id);
    if let Some(unknown) = declared.find(|id| !chains.contains(&Id::new(id))) {
        let refusal = format!("--from-sequence names the chain {unknown}, which the archive lacks");
        return Err(Error::usage(refusal));
    }
    let is_declared = |id: &Id| chains.get(id).is_some_and(|it| it.chain.declared_start.is_some());
    let breaches = state.custody.join(&gathered.attested, is_declared);
    for ((attested, batch), breaches) in
        gathered.attested.iter().zip(gathered.batches).zip(breaches)
    {
        run.of_file(&attestation_path(batch), Some(&attested.attestation.chain_id), &breaches);
    }
    let sha256 = gathered.digest.finish();
    Ok(InputDigest { name: archive.display().to_string(), sha256, bytes: gathered.bytes })
}

impl BatchExaminer {
    fn examine(&mut self, batch: &Batch, keys: &Keys) -> Result<Examined, Error> {
        let Contents { files, attestation, signed, data } = self.reader.read(batch)?;
        let (mut of_attestation, mut of_data) = (Breaches::default(), Breaches::default());
        if let Err(fault) = signed.and_then(|it| custody_signature(&it, keys, &mut self.likely_key))
        {
            of_attestation.add(fault);
        }
        let path = batch.path_below_root(Suffix::Data);
        custody_digest(attestation.as_ref().map(|(it, _)| it), data.as_ref(), &path, &mut of_data);

        let lines = data.into_iter().flat_map(|data| data.lines);
        let records: Vec<_> =
            lines.map(|line| self.records.judge(line.record, line.breaches, line.number)).collect();
        let attested = attestation.map(|(attestation, digest)| {
            let genesis = records.first().filter(|_| attestation.first_sequence == 0);
            let binding = genesis.and_then(|fact| fact.record.link.binding.clone());
            Attested { attestation, digest, binding }
        });
        Ok(Examined { files, of_attestation, of_data, attested, records })
    }
}

impl Job<'_> {
    /// Names may lie, so this stops once it holds many records, and leaves the rest to the fold.
    fn examine(&mut self, keys: &Keys) {
        let mut held = 0;
        for batch in self.batches {
            let examined = self.examiner.examine(batch, keys);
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
    fn fold(
        &mut self,
        batch: &'a Batch,
        mut examined: Examined,
        run: &mut Driver,
    ) -> Result<(), Error> {
        let attestation = examined.attested.as_ref().map(|attested| &attested.attestation);
        // The root's name is the auditor's choice, so it cannot name a chain.
        let attested = attestation.map(|attestation| attestation.chain_id.clone());
        let attested = attested.filter(|id| id.text().len() <= MAX_FOLDER_NAME);
        let chain = batch.chain().map(Id::new).or(attested).or(self.latest_chain.take());
        let chain = &*self.latest_chain.insert(chain.unwrap_or(Id::new("")));
        let row = run.chain(chain, attestation.map_or(chain, |it| &it.stream_key));

        if !examined.of_attestation.is_empty() {
            run.of_file(&attestation_path(batch), Some(chain), &examined.of_attestation);
        }
        let data = batch.path(Suffix::Data).display().to_string();
        run.of_file(&data, Some(chain), &examined.of_data);
        let file = run.findings.places.files.add(&data);
        run.records(row, &mut examined.records, file)?;
        run.coverage.batches += 1;

        for (suffix, digest, length) in examined.files {
            self.digest.add(batch, suffix, digest);
            self.bytes += length;
        }
        self.batches.extend(examined.attested.is_some().then_some(batch));
        self.attested.extend(examined.attested);
        run.progress(self.bytes)
    }
}

/// The batch file stands in for an attestation that is not there.
fn attestation_path(batch: &Batch) -> String {
    batch.path(batch.attestation().unwrap_or(Suffix::Data)).display().to_string()
}
