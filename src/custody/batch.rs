//! One batch against its attestation: the rule `custody_digest`.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use super::attestation::{Attestation, custody_signature};
use super::continuity::Link;
use super::keys::Keys;
use super::listing::{Batch, Suffix};
use crate::crypto::{Digest, Sha256, sha256};
use crate::finding::Breaches;
use crate::input::{Chunk, Framing, MAX_ENTRY, MAX_HELD, Reader, read_file};
use crate::json::{Document, Value, quoted};
use crate::rule::Rule;
use crate::state::Id;
use crate::stream;
use crate::terms::{Member, is_blank, let_members, require};
use crate::verdict::Error;

/// Room to work in, reused from batch to batch.
#[derive(Default)]
pub struct Scratch {
    chunk: Chunk,
    document: Document,
    stream: stream::Scratch,
    likely_key: usize,
}

/// What one batch says.
#[derive(Default)]
pub struct Examined {
    /// The digest and length of each of its files.
    pub files: Vec<(Suffix, Digest, u64)>,
    /// Of `custody_signature`, which is about the attestation.
    pub signature: Option<String>,
    /// Of `custody_digest`, which is about the batch file.
    pub digest: Breaches,
    /// If the attestation is readable.
    pub link: Option<Link>,
    /// Each with its line.
    pub records: Vec<(u64, stream::Fact)>,
}

pub fn examine(batch: &Batch, keys: &Keys, scratch: &mut Scratch) -> Result<Examined, Error> {
    let mut examined =
        Examined { signature: Some("the batch has no attestation".into()), ..Examined::default() };
    for suffix in [Suffix::Signed, Suffix::Unsigned].into_iter().filter(|&suffix| batch.has(suffix))
    {
        let bytes = read_file(&batch.path(suffix), MAX_ENTRY)?;
        let digest = sha256(&bytes);
        examined.files.push((suffix, digest, bytes.len() as u64));
        if batch.attestation() != Some(suffix) {
            continue;
        }
        let parsed = scratch.document.parse_file(&bytes).map_err(|error| error.to_string());
        examined.signature = match parsed.and_then(|value| Ok((value, Attestation::read(value)?))) {
            Err(cause) => Some(format!("the attestation cannot be read: {cause}")),
            Ok((value, attestation)) => {
                examined.link = Some(Link { attestation, digest, binding: None });
                match suffix {
                    Suffix::Signed => custody_signature(value, keys, &mut scratch.likely_key).err(),
                    _ => Some("the batch is unsigned, so it is not evidence".into()),
                }
            }
        };
    }
    if batch.has(Suffix::Data) {
        read_records(batch, scratch, &mut examined)?;
    } else if examined.link.is_some() {
        examined.digest.add(Rule::CustodyDigest.broken("the batch file is missing"));
    }
    if let Some(link) = &examined.link {
        examined.digest.check(Rule::CustodyDigest, names_its_file(&link.attestation, batch));
    }
    Ok(examined)
}

fn read_records(
    batch: &Batch,
    scratch: &mut Scratch,
    examined: &mut Examined,
) -> Result<(), Error> {
    let Scratch { chunk, document, stream, .. } = scratch;
    let path = batch.path(Suffix::Data);
    let mut reader = Reader::open(&path, Framing::Lines)?;
    // Only the first fault of each kind is told.
    let (mut lines, mut records) = (Ok(()), Ok(()));
    while !reader.source.is_empty() {
        reader.read(chunk)?;
        for entry in chunk.entries() {
            let line = entry.line();
            let Some(record) = entry.parse(document).ok().and_then(|entry| entry.value.as_object())
            else {
                lines =
                    lines.and_then(|()| Err(format!("line {line} is not a strict JSON object")));
                continue;
            };
            if examined.records.len() == MAX_HELD {
                let cause = format!("the batch has more than the limit of {MAX_HELD} records");
                return Err(Error::unreadable(format!("{}:{line}", path.display()), cause));
            }
            if let Some(link) = &mut examined.link {
                let fits = fits(record, examined.records.len() as u64, link);
                records = records.and(fits.map_err(|fault| format!("line {line} has {fault}")));
            }
            examined.records.push((line, stream::examine(record, stream)));
        }
    }
    let digest = reader.source.digest();
    examined.files.push((Suffix::Data, digest, reader.source.length()));
    if let Some(Link { attestation, .. }) = &examined.link {
        let content = is_attested(digest, &attestation.content_sha256, &path);
        for checked in [content, counts_agree(attestation, examined.records.len() as u64), records]
        {
            examined.digest.check(Rule::CustodyDigest, checked);
        }
    }
    examined.digest.check(Rule::CustodyDigest, lines);
    Ok(())
}

/// Row 1.
fn is_attested(digest: Digest, attested: &Id, path: &Path) -> Result<(), String> {
    require(attested.as_digest() == Some(digest), || match digest_without_cr(path) {
        Ok(restored) if attested.as_digest() == Some(restored) => {
            "the file's line ends were converted from LF to CRLF, and nothing else was changed; \
             copy it again in binary mode"
                .into()
        }
        _ => format!("the file hashes to {digest}, but {attested} was attested"),
    })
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

/// Row 2.
fn names_its_file(attestation: &Attestation, batch: &Batch) -> Result<(), String> {
    let Attestation { data_key, chain_id, first_sequence, last_sequence, .. } = attestation;
    let due = format!("/{}/{first_sequence:012}-{last_sequence:012}.ndjson", chain_id.text());
    require(data_key.ends_with(&due), || format!("data_key must end in {}", quoted(&due)))?;
    let path = batch.path_below_root(Suffix::Data);
    require(data_key.rsplit('/').zip(path.rsplit('/')).all(|(a, b)| a == b), || {
        format!("the batch was moved or renamed: it was attested as {data_key:.200}")
    })
}

/// Row 3.
fn counts_agree(attestation: &Attestation, count: u64) -> Result<(), String> {
    let &Attestation { first_sequence: first, last_sequence: last, entries_count, .. } =
        attestation;
    require(count > 0 && count == entries_count && first + count == last + 1, || {
        format!("records: found {count}, attested {entries_count}, for sequences {first} to {last}")
    })
}

/// Rows 4 and 5, for the record at `offset` in its batch. Also notes what record 0 is bound to.
fn fits(record: Value, offset: u64, link: &mut Link) -> Result<(), String> {
    let_members!(record =>
        chain_id, sequence, prev_hash, record_hash, stream_id,
        previous_chain_head_hash, previous_batch_attestation_digest
    );
    let attested = &link.attestation;
    let due = attested.first_sequence + offset;
    let binding = [previous_chain_head_hash, previous_batch_attestation_digest];
    if due == 0 && binding.iter().any(|field| field.as_str().is_some_and(|text| !is_blank(text))) {
        link.binding = Some(Box::new(binding.map(Member::as_id)));
    }
    let same = |field: Member, due: &Id| {
        require(field.as_id().as_ref() == Some(due), || {
            format!("another {} than the attested {due}", field.name)
        })
    };
    same(chain_id, &attested.chain_id)?;
    same(sequence, &Id::new(&due.to_string()))?;
    if due == attested.first_sequence {
        same(prev_hash, &attested.first_prev_hash)?;
        same(stream_id, &attested.first_stream_id)?;
    }
    // With any other last record, the counts disagree.
    if due == attested.last_sequence {
        same(record_hash, &attested.last_record_hash)?;
        same(stream_id, &attested.last_stream_id)?;
    }
    Ok(())
}
