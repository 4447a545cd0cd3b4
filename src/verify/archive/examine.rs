//! The part of the work on a batch that needs no history, and so runs on any thread.

use std::collections::HashMap;

use super::plan::Visit;
use crate::crypto::Digest;
use crate::crypto::p256::{SignedDigest, find_signers};
use crate::evidence::attestation::Signed;
use crate::evidence::batch::{BatchReader, ChainKey, Contents, Extent};
use crate::evidence::keys::{BatchSigner, Keys};
use crate::evidence::listing::Suffix;
use crate::fault::Breaches;
use crate::id::Id;
use crate::rules::custody::{custody_digest, has_signer, is_verifiable};
use crate::threads;
use crate::verdict::Error;
use crate::verify::examine::{RecordExaminer, RecordFact};

/// Batches go through the pipeline together, so that their signatures can share work.
const BATCHES_A_JOB: usize = 64;
/// A job is also full when its batches' names promise this many records.
const RECORDS_A_JOB: u64 = 512;

/// An archive of many small files is seldom in the cache, so most threads wait for the disk.
const THREADS_A_CORE: usize = 8;

/// The log chooses the key ids, so only this many are remembered.
const MOST_KEY_IDS: usize = 64;

#[derive(Default)]
pub struct Job<'a> {
    pub visits: &'a [Visit<'a>],
    examiner: BatchExaminer,
    /// Of the first of `visits`.
    examined: Vec<Examined>,
}

/// Room to work in, reused from batch to batch.
#[derive(Default)]
pub struct BatchExaminer {
    reader: BatchReader,
    records: RecordExaminer,
    /// Empty, with the room of an earlier batch's facts.
    spare_facts: Vec<RecordFact>,
    /// By `key_id`, the key that last verified it. This only decides which is tried first.
    likely_keys: HashMap<Id, usize>,
}

/// What one batch says.
pub struct Examined {
    /// The digest and length of each of its files.
    pub files: Vec<(Suffix, Digest, u64)>,
    pub data_path: String,
    pub of_attestation: Breaches,
    pub of_data: Breaches,
    pub extent: Extent,
    pub records: Vec<RecordFact>,
    /// If its signature verifies.
    pub signer: Option<BatchSigner>,
    /// Until it has been verified.
    signed: Option<Signed>,
}

/// The threads to use for `visits` when the user `asked` for this many.
pub fn thread_count(asked: usize, visits: &[Visit]) -> usize {
    // Large batches keep a core busy, and each thread holds one.
    let large = visits.iter().filter(|visit| promised_records(visit) > RECORDS_A_JOB);
    let are_small = 2 * large.count() < visits.len();
    if asked == 0 && are_small { threads::count(0) * THREADS_A_CORE } else { asked }
}

/// What a batch's name says, as far as it matters.
fn promised_records(visit: &Visit) -> u64 {
    let (first, last) = visit.batch.range;
    1 + last.saturating_sub(first).min(RECORDS_A_JOB)
}

/// How many of `visits` make the next job.
pub fn job_size(visits: &[Visit]) -> usize {
    let mut records = 0;
    let is_room = |visit: &&Visit| {
        let before = records;
        records += promised_records(visit);
        before < RECORDS_A_JOB
    };
    visits.iter().take(BATCHES_A_JOB).take_while(is_room).count()
}

impl<'a> Job<'a> {
    /// Names may lie, so this stops once it holds many records. It also stops at an error.
    pub fn examine(&mut self, chains: &[ChainKey], keys: &Keys) {
        let mut held = 0;
        for &visit in self.visits {
            let Ok(examined) = self.examiner.read(visit, chains) else { break };
            held += examined.records.len() as u64;
            self.examined.push(examined);
            if held > 2 * RECORDS_A_JOB {
                break;
            }
        }
        self.examiner.verify(&mut self.examined, keys);
    }

    /// Gives each batch to `take_in`. Those that were left over are examined now.
    pub fn hand_over(
        &mut self,
        chains: &[ChainKey],
        keys: &Keys,
        mut take_in: impl FnMut(Visit<'a>, &mut Examined) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut ready = self.examined.drain(..);
        for &visit in self.visits {
            let mut examined = match ready.next() {
                Some(examined) => examined,
                None => self.examiner.examine_one(visit, chains, keys)?,
            };
            take_in(visit, &mut examined)?;
            examined.records.clear();
            self.examiner.spare_facts = examined.records;
        }
        Ok(())
    }
}

impl BatchExaminer {
    pub fn examine_one(
        &mut self,
        visit: Visit,
        chains: &[ChainKey],
        keys: &Keys,
    ) -> Result<Examined, Error> {
        let mut examined = self.read(visit, chains)?;
        self.verify(std::slice::from_mut(&mut examined), keys);
        Ok(examined)
    }

    /// Does all but verify the signature.
    fn read(&mut self, visit: Visit, chains: &[ChainKey]) -> Result<Examined, Error> {
        let Visit { batch, chain, .. } = visit;
        let Contents { files, attestation, signed, data } = self.reader.read(batch)?;
        let (mut of_attestation, mut of_data) = (Breaches::default(), Breaches::default());
        let signed = signed.map_err(|fault| of_attestation.add(fault)).ok();
        let path = batch.path_below_root(Suffix::Data);
        custody_digest(attestation.as_ref().map(|(it, _)| it), data.as_ref(), &path, &mut of_data);

        let mut lines = data.map_or(Vec::new(), |data| data.lines);
        let extent = Extent::of(batch, &chains[chain as usize], attestation, &lines);
        let mut records = std::mem::take(&mut self.spare_facts);
        records.extend(lines.drain(..).map(|line| RecordFact {
            line: line.number,
            breaches: line.breaches,
            record: line.record,
            summary: None,
        }));
        self.reader.reuse(lines);
        records.iter_mut().for_each(|fact| self.records.judge(fact));
        let data_path = batch.path(Suffix::Data).to_string_lossy().into();
        let signer = None;
        Ok(Examined { files, data_path, of_attestation, of_data, extent, records, signer, signed })
    }

    fn verify(&mut self, batches: &mut [Examined], keys: &Keys) {
        let (mut digests, mut waiting) = (Vec::new(), Vec::new());
        for batch in batches {
            let Some(signed) = batch.signed.take() else { continue };
            match is_verifiable(&signed, keys) {
                Ok((signature, keys)) => {
                    let likely_key = self.likely_keys.get(&signed.key_id).copied().unwrap_or(0);
                    digests.push(SignedDigest {
                        digest: signed.digest,
                        signature,
                        keys,
                        likely_key,
                    });
                    waiting.push((signed, batch));
                }
                Err(fault) => batch.of_attestation.add(fault),
            }
        }
        if self.likely_keys.len() > MOST_KEY_IDS {
            self.likely_keys.clear();
        }
        for ((signed, batch), signer) in waiting.into_iter().zip(find_signers(&digests)) {
            match has_signer(&signed, signer) {
                Ok(key) => {
                    if self.likely_keys.get(&signed.key_id) != Some(&key) {
                        self.likely_keys.insert(signed.key_id.clone(), key);
                    }
                    let fingerprint = keys.candidates(&signed.key_id.text()).fingerprints[key];
                    batch.signer = Some(BatchSigner { fingerprint, key_id: signed.key_id });
                }
                Err(fault) => batch.of_attestation.add(fault),
            }
        }
    }
}

impl Examined {
    /// Whether the batch is signed, and is what was signed.
    pub fn is_sound(&self) -> bool {
        self.of_attestation.is_empty() && self.of_data.is_empty()
    }
}
