//! SPEC.md, "The folder" and "Each batch": every file is part of a batch, which is signed and is
//! what was signed.

use crate::crypto::p256::{PublicKey, Signature};
use crate::evidence::attestation::{Attestation, Signed};
use crate::evidence::batch::{Data, Line};
use crate::evidence::keys::Keys;
use crate::evidence::listing::{Listing, Unchecked};
use crate::fault::{Breaches, Fault, Fault::*};
use crate::id::Id;

/// The files of an archive that are part of no batch, and so are not read.
pub fn unchecked_files(listing: &Listing) -> impl Iterator<Item = (&Unchecked, Fault)> {
    let strays = listing.strays.iter().map(|file| (file, StrayFile));
    strays.chain(listing.misplaced.iter().map(|file| (file, BatchMisplaced)))
}

/// Keys say that the auditor expects signatures, which only an archive has.
pub fn judge_plain_files(has_keys: bool, out: &mut Breaches) {
    if has_keys {
        out.add(PlainFileUnsigned);
    }
}

/// The signature, and the keys that may have made it.
pub fn is_verifiable<'k>(
    signed: &Signed,
    keys: &'k Keys,
) -> Result<(Signature, &'k [PublicKey]), Fault> {
    let (algorithm, name) = (signed.algorithm.clone(), signed.algorithm.text());
    if matches!(&*name, "SOFTWARE_ED25519" | "HS256") || name.starts_with("HMAC_") {
        return Err(DevelopmentSigner { algorithm });
    }
    if signed.is_in_other_encoding {
        return Err(SignatureInOtherEncoding { is_der: Signed::is_raw(&algorithm), algorithm });
    }
    let Some(signature) = signed.signature else { return Err(SignatureMalformed { algorithm }) };
    match &keys.candidates(&signed.key_id.text()).keys[..] {
        [] => Err(KeyUnknown { key_id: signed.key_id.clone() }),
        keys => Ok((signature, keys)),
    }
}

/// `signer` is the one of those keys that verifies the signature, if any does.
pub fn has_signer(signed: &Signed, signer: Option<usize>) -> Result<usize, Fault> {
    signer.ok_or_else(|| SignatureWrong { key_id: signed.key_id.clone() })
}

/// `path` is that of the batch file below the root, with `/` between its names.
pub fn custody_digest(
    attestation: Option<&Attestation>,
    data: Option<&Data>,
    path: &str,
    out: &mut Breaches,
) {
    // Nothing else can be said of a file that is not the text that was written.
    if let Some(packaging) = data.and_then(|data| data.packaging) {
        return out.add(BatchRepackaged { packaging: packaging.name });
    }
    if let Some(attestation) = attestation {
        match data {
            Some(data) => is_attested(attestation, data, out),
            None => out.add(BatchFileMissing),
        }
        names_its_file(attestation, path, out);
    }
    if let Some(line) = data.and_then(|data| data.first_unreadable) {
        out.add(LineIsNoRecord { line });
    }
}

fn is_attested(attestation: &Attestation, data: &Data, out: &mut Breaches) {
    let &Attestation { first_sequence: first, last_sequence: last, entries_count, .. } =
        attestation;
    let attested = attestation.content_sha256.as_digest();
    if attested.is_some() && attested == data.digest_as_written {
        out.add(SavedAsText);
    } else if attested != Some(data.digest) {
        out.add(ContentDiffers {
            found: data.digest,
            attested: attestation.content_sha256.clone(),
        });
    }
    let found = data.lines.len() as u64;
    if found == 0 || found != entries_count || first + found != last + 1 {
        out.add(CountsDisagree { found, attested: entries_count, first, last });
    }
    let mut lines = data.lines.iter().zip(first..);
    if let Some(fault) = lines.find_map(|(line, due)| fits(attestation, line, due).err()) {
        out.add(fault);
    }
}

/// Holds the record that should have the sequence `due` to the attestation.
fn fits(attestation: &Attestation, line: &Line, due: u64) -> Result<(), Fault> {
    let link = &line.record.link;
    let differs = |member, attested: &Id| {
        Err(RecordNotAttested { line: line.number, member, attested: attested.clone() })
    };
    let same = |member, found: Option<&Id>, attested: &Id| {
        if found == Some(attested) { Ok(()) } else { differs(member, attested) }
    };
    same("chain_id", link.chain_id.as_ref(), &attestation.chain_id)?;
    if link.sequence != Some(due) || !line.has_sequence_as_string {
        return differs("sequence", &Id::new(&due.to_string()));
    }
    if due == attestation.first_sequence {
        same("prev_hash", link.prev_hash.as_ref(), &attestation.first_prev_hash)?;
        same("stream_id", line.stream_id.as_ref(), &attestation.first_stream_id)?;
    }
    // With any other last record, the counts disagree.
    if due == attestation.last_sequence {
        let record_hash = link.record_hash.map(Id::from);
        same("record_hash", record_hash.as_ref(), &attestation.last_record_hash)?;
        same("stream_id", line.stream_id.as_ref(), &attestation.last_stream_id)?;
    }
    Ok(())
}

fn names_its_file(attestation: &Attestation, path: &str, out: &mut Breaches) {
    let Attestation { data_key, chain_id, first_sequence, last_sequence, .. } = attestation;
    let due = format!("/{}/{first_sequence:012}-{last_sequence:012}.ndjson", chain_id.text());
    if !data_key.ends_with(&due) {
        out.add(DataKeyWrong { due });
    } else if !is_where_attested(attestation, path) {
        out.add(BatchMoved { data_key: data_key.clone() });
    }
}

pub fn is_where_attested(attestation: &Attestation, path: &str) -> bool {
    let mut names = attestation.data_key.rsplit('/').zip(path.rsplit('/'));
    names.all(|(attested, found)| attested == found)
}
