//! The files of one batch, read into typed values (SPEC.md, "Each batch").

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use super::attestation::{Attestation, Signed};
use super::listing::{Batch, Suffix};
use super::record::{Record, RecordReader};
use crate::crypto::{Digest, Sha256, sha256};
use crate::fault::{Breaches, Fault};
use crate::id::Id;
use crate::input::{Chunk, Framing, MAX_ENTRY, MAX_HELD, Reader, read_file};
use crate::json::Document;
use crate::verdict::Error;

/// Room to work in, reused from batch to batch.
#[derive(Default)]
pub struct BatchReader {
    chunk: Chunk,
    document: Document,
    records: RecordReader,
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
    /// If it is not the attested file, its digest with each CRLF made LF.
    pub digest_without_cr: Option<Digest>,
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

impl BatchReader {
    pub fn read(&mut self, batch: &Batch) -> Result<Contents, Error> {
        let signed = Err(Fault::AttestationMissing);
        let mut contents = Contents { files: Vec::new(), attestation: None, signed, data: None };
        for suffix in [Suffix::Signed, Suffix::Unsigned] {
            if batch.has(suffix) {
                let bytes = read_file(&batch.path(suffix), MAX_ENTRY)?;
                let digest = sha256(&bytes);
                contents.files.push((suffix, digest, bytes.len() as u64));
                if batch.attestation() == Some(suffix) {
                    contents.signed = self.attestation(&bytes, suffix, |attestation| {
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
                data.digest_without_cr = digest_without_cr(&path).ok();
            }
            contents.files.push((Suffix::Data, data.digest, length));
            contents.data = Some(data);
        }
        Ok(contents)
    }

    /// Gives the attestation to `keep` if it is readable, whatever its signature.
    fn attestation(
        &mut self,
        bytes: &[u8],
        suffix: Suffix,
        keep: impl FnOnce(Attestation),
    ) -> Result<Signed, Fault> {
        let unreadable = |cause: String| Fault::AttestationUnreadable { cause };
        let value = self.document.parse_file(bytes).map_err(|it| unreadable(it.to_string()))?;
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
        let (mut lines, mut first_unreadable) = (Vec::new(), None);
        while !reader.source.is_empty() {
            reader.read(&mut self.chunk)?;
            for entry in self.chunk.entries() {
                let number = entry.line();
                let parsed = entry.parse(&mut self.document).ok();
                let Some(object) = parsed.and_then(|entry| entry.value.as_object()) else {
                    first_unreadable.get_or_insert(number);
                    continue;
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
                    record: self.records.read(object, &mut breaches),
                    breaches,
                    stream_id: stream_id.map(Id::new),
                    has_sequence_as_string: sequence.is_some(),
                });
            }
        }
        let digest = reader.source.digest();
        let data = Data { digest, digest_without_cr: None, lines, first_unreadable };
        Ok((data, reader.source.length()))
    }
}

fn digest_without_cr(path: &Path) -> io::Result<Digest> {
    let (mut hash, mut file, mut line) =
        (Sha256::new(), BufReader::new(File::open(path)?), Vec::new());
    while io::Read::take(&mut file, MAX_ENTRY as u64).read_until(b'\n', &mut line)? > 0 {
        if line.ends_with(b"\r\n") {
            line.remove(line.len() - 2);
        }
        hash.update(&line);
        line.clear();
    }
    Ok(hash.finish())
}
