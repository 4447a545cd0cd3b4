//! The files of one batch, read into typed values (SPEC.md, "Each batch").

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use super::attestation::{Attestation, Signed};
use super::link::Binding;
use super::listing::{Batch, Suffix};
use super::record::{Record, RecordReader, fill_in_hashes};
use super::stream_id::StreamId;
use crate::crypto::{Digest, HashQueue, Sha256, sha256};
use crate::fault::{Breaches, Fault};
use crate::id::Id;
use crate::input::{Chunk, Framing, MAX_ENTRY, MAX_HELD, Packaging, Reader, read_file};
use crate::json::{self, Document, MAX_WHOLE, without_mark};
use crate::time::Time;
use crate::verdict::Error;

/// Room to work in, reused from batch to batch.
#[derive(Default)]
pub struct BatchReader {
    chunk: Chunk,
    document: Document,
    records: RecordReader,
    queue: HashQueue,
    /// Empty, with the room of an earlier batch's lines.
    spare_lines: Vec<Line>,
}

/// What the files of one batch hold.
pub struct Contents {
    /// The digest and length of each.
    pub files: Vec<(Suffix, Digest, u64)>,
    /// If it is readable, with the digest of its file.
    pub attestation: Option<(Attestation, Digest)>,
    /// Its signature, or why it has none that could be verified.
    pub signed: Result<Signed, Fault>,
    pub data: Option<Data>,
}

/// A batch file.
pub struct Data {
    pub digest: Digest,
    /// If it is not the attested file, its digest with no byte-order mark and each CRLF made LF.
    pub digest_as_written: Option<Digest>,
    /// If it was compressed or re-encoded. It then has no lines.
    pub packaging: Option<Packaging>,
    pub lines: Vec<Line>,
    /// The first line that is no strict JSON object.
    pub first_unreadable: Option<u64>,
}

pub struct Line {
    pub number: u64,
    pub record: Record,
    /// Those of the schema clauses.
    pub breaches: Breaches,
    pub stream_id: Option<Id>,
    pub has_sequence_as_string: bool,
}

/// A `stream_key` and a `chain_id`.
pub type ChainKey = (Id, Id);

/// The part of a chain that a batch holds: as attested, or else as its name and records show.
pub struct Extent {
    pub chain: ChainKey,
    pub first: u64,
    pub last: u64,
    pub first_id: Option<StreamId>,
    pub last_record_hash: Option<Id>,
    pub opening: Opening,
    /// One for each record.
    pub stamps: Vec<Stamp>,
    /// If it is readable, with the digest of its file.
    pub attestation: Option<(Attestation, Digest)>,
}

/// What a batch shows of the start of its chain.
#[derive(PartialEq)]
pub enum Opening {
    Unbound,
    Bound(Box<Binding>),
    /// It should start with record 0, which could not be read.
    Unreadable,
    /// It starts above 0.
    MidChain,
}

/// When a record was appended.
pub struct Stamp {
    pub line: u64,
    pub sequence: Option<u64>,
    pub id: Option<StreamId>,
}

impl Extent {
    /// `listed` is the chain that the batch is of, unless its attestation names another.
    pub fn of(
        batch: &Batch,
        listed: &ChainKey,
        attestation: Option<(Attestation, Digest)>,
        lines: &[Line],
    ) -> Self {
        let stamps = Vec::from_iter(lines.iter().map(|line| Stamp {
            line: line.number,
            sequence: line.record.link.sequence,
            id: line.stream_id.as_ref().and_then(|id| StreamId::parse(&id.text())),
        }));
        let attested = attestation.as_ref().map(|(attestation, _)| attestation);
        let named = (batch.range.0.min(MAX_WHOLE), batch.range.1.min(MAX_WHOLE));
        let (first, last) = attested.map_or(named, |it| (it.first_sequence, it.last_sequence));
        let link_at = |line: Option<&'_ Line>, sequence| {
            line.map(|line| line.record.link.clone()).filter(|link| link.sequence == Some(sequence))
        };
        Self {
            chain: attested
                .map_or(listed.clone(), |it| (it.stream_key.clone(), it.chain_id.clone())),
            first,
            last,
            first_id: attested.map_or(stamps.first().and_then(|it| it.id), Attestation::first_id),
            last_record_hash: match attested {
                Some(attested) => Some(attested.last_record_hash.clone()),
                None => link_at(lines.last(), last).and_then(|link| link.record_hash).map(Id::from),
            },
            opening: match first {
                0 => link_at(lines.first(), 0).map_or(Opening::Unreadable, |genesis| {
                    genesis.binding.map_or(Opening::Unbound, Opening::Bound)
                }),
                _ => Opening::MidChain,
            },
            stamps,
            attestation,
        }
    }

    /// That of its first id.
    pub fn time(&self) -> Option<Time> {
        self.first_id?.time()
    }

    pub fn declares_gap(&self) -> bool {
        self.attestation.as_ref().is_some_and(|(attestation, _)| attestation.declares_gap)
    }
}

impl BatchReader {
    /// The attestation alone, if it is readable.
    pub fn attestation(&mut self, batch: &Batch) -> Result<Option<Attestation>, Error> {
        let Some(suffix) = batch.attestation() else { return Ok(None) };
        let bytes = read_file(&batch.path(suffix), MAX_ENTRY)?;
        Ok(self.document.parse_file(&bytes).ok().and_then(|value| Attestation::read(value).ok()))
    }

    /// The chain that its attestation names, or else its first record.
    pub fn stated_chain(&mut self, batch: &Batch) -> Result<Option<Id>, Error> {
        if let Some(attestation) = self.attestation(batch)? {
            return Ok(Some(attestation.chain_id));
        }
        let lines = self.read(batch)?.data.map_or(Vec::new(), |data| data.lines);
        Ok(lines.into_iter().next().and_then(|line| line.record.link.chain_id))
    }

    pub fn read(&mut self, batch: &Batch) -> Result<Contents, Error> {
        let signed = Err(Fault::AttestationMissing);
        let mut contents = Contents { files: Vec::new(), attestation: None, signed, data: None };
        for suffix in [Suffix::Signed, Suffix::Unsigned] {
            if batch.has(suffix) {
                let bytes = read_file(&batch.path(suffix), MAX_ENTRY)?;
                let digest = sha256(&bytes);
                contents.files.push((suffix, digest, bytes.len() as u64));
                if batch.attestation() == Some(suffix) {
                    contents.signed = self.parse(&bytes, suffix, |attestation| {
                        contents.attestation = Some((attestation, digest));
                    });
                }
            }
        }
        if batch.has(Suffix::Data) {
            let path = batch.path(Suffix::Data);
            let (mut data, length) = self.data(&path)?;
            let attested =
                contents.attestation.as_ref().map(|(it, _)| it.content_sha256.as_digest());
            if attested.is_some_and(|attested| attested != Some(data.digest)) {
                data.digest_as_written = digest_as_written(&path).ok();
            }
            contents.files.push((Suffix::Data, data.digest, length));
            contents.data = Some(data);
        }
        Ok(contents)
    }

    /// Keeps the room of `lines` for the next batch. A large one's would come anew from the system.
    pub fn reuse(&mut self, mut lines: Vec<Line>) {
        lines.clear();
        self.spare_lines = lines;
    }

    /// Gives the attestation to `keep` if it is readable, whatever its signature.
    fn parse(
        &mut self,
        bytes: &[u8],
        suffix: Suffix,
        keep: impl FnOnce(Attestation),
    ) -> Result<Signed, Fault> {
        let unreadable = |cause: String| Fault::AttestationUnreadable { cause };
        let value =
            self.document.parse_file(bytes).map_err(|error| match Packaging::of(bytes) {
                Some(packaging) => Fault::AttestationRepackaged { packaging: packaging.name },
                None if error.flaw == json::Flaw::CutShort => Fault::AttestationCutShort,
                None => unreadable(error.to_string()),
            })?;
        keep(Attestation::read(value).map_err(|misfit| unreadable(misfit.to_string()))?);
        match suffix {
            Suffix::Signed => {
                Signed::read(value).map_err(|member| Fault::AttestationMisfit { member })
            }
            _ => Err(Fault::BatchUnsigned),
        }
    }

    fn data(&mut self, path: &Path) -> Result<(Data, u64), Error> {
        let mut reader = Reader::open(path, Framing::Lines)?;
        let (mut lines, mut first_unreadable) = (std::mem::take(&mut self.spare_lines), None);
        let mut hash = Sha256::new();
        while !reader.is_done() {
            let outcome = reader.read(&mut self.chunk);
            if let Some(packaging) = reader.packaging() {
                return packaged(path, packaging);
            }
            outcome?;
            let before = lines.len();
            let parsed = self.chunk.parse_each(&mut self.document, |number, entry| {
                let Some(object) = entry.ok().and_then(|entry| entry.value.as_object()) else {
                    first_unreadable.get_or_insert(number);
                    return Ok(());
                };
                if lines.len() == MAX_HELD {
                    let cause = format!("the batch has more than the limit of {MAX_HELD} records");
                    return Err(Error::unreadable_at(path.display(), number, None, cause));
                }
                let mut breaches = Breaches::default();
                let [sequence, stream_id] =
                    object.pick(["sequence", "stream_id"]).map(|value| value?.as_str());
                lines.push(Line {
                    number,
                    record: self.records.read_unhashed(object, &mut self.queue, &mut breaches),
                    breaches,
                    stream_id: stream_id.map(Id::new),
                    has_sequence_as_string: sequence.is_some(),
                });
                Ok(())
            });
            self.chunk.add_to(&mut hash, &mut self.queue);
            let records = lines[before..].iter_mut().map(|line: &mut Line| &mut line.record);
            fill_in_hashes(records, &mut self.queue);
            parsed?;
        }
        let digest = hash.finish();
        let data =
            Data { digest, digest_as_written: None, packaging: None, lines, first_unreadable };
        Ok((data, reader.length()))
    }
}

/// A file that is only hashed.
fn packaged(path: &Path, packaging: Packaging) -> Result<(Data, u64), Error> {
    let unreadable = |error| Error::unreadable(path.display(), error);
    let (mut hash, mut length) = (Sha256::new(), 0);
    let mut file = BufReader::new(File::open(path).map_err(unreadable)?);
    while let bytes @ [_, ..] = file.fill_buf().map_err(unreadable)? {
        let count = bytes.len();
        hash.update(bytes);
        file.consume(count);
        length += count as u64;
    }
    let (digest, packaging, lines) = (hash.finish(), Some(packaging), Vec::new());
    Ok((Data { digest, digest_as_written: None, packaging, lines, first_unreadable: None }, length))
}

fn digest_as_written(path: &Path) -> io::Result<Digest> {
    let (mut hash, mut file, mut line) =
        (Sha256::new(), BufReader::new(File::open(path)?), Vec::new());
    let head = file.fill_buf()?;
    let mark = head.len() - without_mark(head).len();
    file.consume(mark);
    while io::Read::take(&mut file, MAX_ENTRY as u64).read_until(b'\n', &mut line)? > 0 {
        if line.ends_with(b"\r\n") {
            line.remove(line.len() - 2);
        }
        hash.update(&line);
        line.clear();
    }
    Ok(hash.finish())
}
