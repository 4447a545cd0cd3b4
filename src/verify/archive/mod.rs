//! An archive: the pipeline, wired to the custody rules and to the stream rules within them.
//!
//! `chains` finds out which stream each chain is of, and their order of succession. `plan` says
//! which batches are read, and in what order. `examine` reads them, on any thread.

mod chains;
mod examine;
mod plan;

use std::collections::BTreeSet;
use std::path::Path;

use super::run::Driver;
use crate::evidence::batch::ChainKey;
use crate::evidence::keys::Keys;
use crate::evidence::listing::{ArchiveDigest, Batch, Listing, Suffix};
use crate::fault::Breaches;
use crate::id::Id;
use crate::input::{InputDigest, pipeline};
use crate::period::Period;
use crate::rules::{custody, period};
use crate::verdict::Error;
use examine::{BatchExaminer, Examined, Job, job_size};
use plan::{ReadingPlan, Sequel, Visit};

/// A run on an archive, which takes in one batch after the other.
struct ArchiveRun<'a, 'r, 'o> {
    run: &'r mut Driver<'o>,
    chains: &'a [ChainKey],
    digest: ArchiveDigest<'a>,
    bytes: u64,
    /// The streams that have had a sound batch of the period, after which none is context.
    in_period: BTreeSet<&'a Id>,
}

pub fn check(archive: &Path, keys: &Keys, run: &mut Driver) -> Result<InputDigest, Error> {
    let period = run.options.period;
    let mut listing = Listing::of(archive)?;
    if let Some(period) = period {
        listing.leave_out_unchecked_after(period.last());
    }
    for (file, fault) in custody::unchecked_files(&listing) {
        run.of_file(&file.path.display().to_string(), None, &Breaches(vec![fault.into()]));
    }
    run.coverage.litter = listing.litter;

    let plan = ReadingPlan::of(&listing, &run.state, period)?;
    let mut declared = run.options.from_sequence.iter().flat_map(|start| &start.chain_id);
    if let Some(unknown) = declared.find(|id| !plan.chains.iter().any(|(_, name)| name.is(id))) {
        let refusal = format!("--from-sequence names the chain {unknown}, which the archive lacks");
        return Err(Error::usage(refusal));
    }

    let threads = examine::thread_count(run.options.threads, &plan.visits);
    let digest = ArchiveDigest::new(&listing, plan.covered());
    let mut run =
        ArchiveRun { run, chains: &plan.chains, digest, bytes: 0, in_period: BTreeSet::new() };
    let mut unread = &plan.visits[..];
    pipeline::run(
        threads,
        |job: &mut Job| {
            (job.visits, unread) = unread.split_at(job_size(unread));
            unread.is_empty()
        },
        |job| job.examine(&plan.chains, keys),
        |job| job.hand_over(&plan.chains, keys, |visit, examined| run.take_in(visit, examined)),
    )?;
    if let Some(period) = period {
        let mut examiner = BatchExaminer::default();
        for sequel in &plan.sequels {
            run.close(period, sequel, |visit| examiner.examine_one(visit, &plan.chains, keys))?;
        }
        let mut of_archive = Breaches::default();
        period::is_audited_throughout(period, &run.run.state.custody, &mut of_archive);
        run.run.of_file(&archive.display().to_string(), None, &of_archive);
    }
    let (sha256, bytes) = (run.digest.finish(), run.bytes);
    Ok(InputDigest { name: archive.display().to_string(), sha256, bytes })
}

impl<'a> ArchiveRun<'a, '_, '_> {
    fn take_in(&mut self, visit: Visit<'a>, examined: &mut Examined) -> Result<(), Error> {
        let (stream_key, name) = &self.chains[visit.chain as usize];
        let (run, extent) = (&mut *self.run, &examined.extent);
        let row = run.chain(name, stream_key);

        // With a checkpoint nothing is context, so that no period goes unchecked.
        let unanchored = run.options.period.filter(|_| run.earlier.is_none());
        let known = run.state.joins.chains.get(name);
        let mut is_start_free = known.is_some_and(|it| it.chain.declared_start.is_some());
        let is_sound = examined.is_sound();
        if let Some(period) = unanchored
            && !run.state.custody.has_stream(&extent.chain.0)
        {
            if !is_start_free {
                period::has_context(period, extent, &mut examined.of_attestation);
            }
            if is_start_free || period::leaves_out_the_past(period, extent) {
                run.state.custody.audited_from.insert(extent.chain.0.clone(), period.start());
            }
            is_start_free = true;
        }
        run.state.custody.follow(extent, is_start_free, &mut examined.of_attestation);
        run.answers_from = None;
        if let Some(period) = unanchored.filter(|&period| period::is_earlier(period, extent))
            && !self.in_period.contains(stream_key)
        {
            let declared = run.options.start_of(&name.text()).unwrap_or(0);
            run.answers_from =
                period::first_appended_in(period, extent).map(|first| first.max(declared));
            let start = &mut run.state.joins.chain(row).declared_start;
            *start = Some(extent.last + 1).max(*start);
            run.coverage.context_batches += 1;
        } else {
            run.coverage.batches += 1;
            examined.signer.iter().for_each(|signer| run.views.activity.signed(row, signer));
            self.in_period.extend(is_sound.then_some(stream_key));
        }

        self.report(visit, examined);
        let file = self.run.findings.places.files.add(&examined.data_path);
        self.run.records(row, &mut examined.records, file)?;
        self.run.progress(self.bytes)
    }

    /// Holds the end of one stream's period to what follows it.
    fn close(
        &mut self,
        period: Period,
        sequel: &Sequel<'a>,
        mut examine: impl FnMut(Visit<'a>) -> Result<Examined, Error>,
    ) -> Result<(), Error> {
        let (ends, mut out) = (&self.run.state.custody.ends, Breaches::default());
        match *sequel {
            Sequel::Witness { latest, witness } => {
                let (chain, mut examined) = (&self.chains[latest as usize], examine(witness)?);
                let links = examined.records.iter().map(|fact| &fact.record.link);
                match ends.get(chain) {
                    _ if !examined.is_sound() => {}
                    Some(end) => {
                        let out = &mut examined.of_attestation;
                        period::is_witness(period, (chain, end), &examined.extent, links, out);
                    }
                    None => {
                        period::is_retired(period, &chain.0, None, &[], &mut out);
                        self.run.of_chain(&chain.1, &out);
                    }
                }
                self.report(witness, &examined);
                self.run.coverage.witnesses += 1;
            }
            Sequel::None { latest } => {
                let chain = &self.chains[latest as usize];
                let retired = &self.run.options.expected.head_hashes;
                period::is_retired(period, &chain.0, ends.get(chain), retired, &mut out);
                self.run.of_chain(&chain.1, &out);
            }
            Sequel::LateStream { first } => {
                let examined = examine(first)?;
                let (name, time) = (&examined.extent.chain.1, examined.extent.time());
                period::begins_later(period, &examined.extent, examined.is_sound(), &mut out);
                self.run.of_batch(&attestation_path(first.batch), Some(name), time, &out);
                if !out.is_empty() {
                    self.digest.add_unproven(first.batch);
                }
            }
        }
        Ok(())
    }

    /// Adds a batch's own findings, and its files to the archive's digest.
    fn report(&mut self, visit: Visit<'a>, examined: &Examined) {
        let (name, time) = (Some(&self.chains[visit.chain as usize].1), examined.extent.time());
        if !examined.of_attestation.is_empty() {
            self.run.of_batch(&attestation_path(visit.batch), name, time, &examined.of_attestation);
        }
        self.run.of_batch(&examined.data_path, name, time, &examined.of_data);
        for &(suffix, digest, length) in &examined.files {
            self.digest.add(visit.batch, suffix, digest);
            self.bytes += length;
        }
    }
}

/// The batch file stands in for an attestation that is not there.
fn attestation_path(batch: &Batch) -> String {
    batch.path(batch.attestation().unwrap_or(Suffix::Data)).display().to_string()
}
