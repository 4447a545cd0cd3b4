//! The documents of a run, from files and from the folders of archives.

use std::path::{Path, PathBuf};

use super::document::SignedDocument;
use super::source::{FileLine, Sources, object};
use super::terms::{SharedTexts, SigningKey};
use crate::crypto::{Digest, Sha256, sha256};
use crate::evidence::listing::{Listing, Suffix};
use crate::input::{Input, InputDigest, MAX_ENTRY, parse_file, pipeline, read_file};
use crate::verdict::Error;

/// Attestations go through the pipeline this many at a time.
const FILES_A_JOB: usize = 64;

#[derive(Default)]
pub struct Documents {
    /// In the order given.
    pub signed: Vec<SignedDocument>,
    pub unsigned: u64,
}

#[derive(Default)]
struct AttestationJob<'a> {
    /// Each with its number among the run's files.
    files: Vec<(usize, &'a PathBuf)>,
    texts: SharedTexts,
    read: Vec<Result<AttestationFile, Error>>,
}

/// One `.attestation.json` of an archive.
struct AttestationFile {
    document: Option<SignedDocument>,
    digest: Digest,
    bytes: u64,
}

impl Documents {
    pub fn read(
        &mut self,
        key: SigningKey,
        inputs: Vec<Input>,
        threads: usize,
        sources: &mut Sources,
    ) -> Result<(), Error> {
        let flag = match key {
            SigningKey::Evidence => "evidence",
            SigningKey::Seal => "seals",
            SigningKey::Snapshot => "snapshots",
        };
        for input in inputs {
            match input {
                Input::Path(folder) if key == SigningKey::Evidence && folder.is_dir() => {
                    let digest = self.read_archive(&folder, threads, sources)?;
                    sources.inputs.push((flag, digest));
                }
                input => sources.read(
                    (flag, input),
                    threads,
                    |value, place, texts| Ok(SignedDocument::read(key, value, place, texts)),
                    |document| self.add(document),
                )?,
            }
        }
        Ok(())
    }

    /// Says whether there was a signed one to keep.
    fn add(&mut self, document: Option<SignedDocument>) -> bool {
        let is_signed = document.is_some();
        self.unsigned += u64::from(!is_signed);
        self.signed.extend(document);
        is_signed
    }

    fn read_archive(
        &mut self,
        folder: &Path,
        threads: usize,
        sources: &mut Sources,
    ) -> Result<InputDigest, Error> {
        let listing = Listing::of(folder)?;
        let paths = attestation_paths(&listing)?;
        let unsigned = listing.batches.iter().filter(|batch| !batch.has(Suffix::Signed));
        self.unsigned += unsigned.count() as u64;

        let mut unread = (sources.files.len()..).zip(&paths);
        let (mut hash, mut bytes) = (Sha256::new(), 0);
        pipeline::run(
            threads,
            |job: &mut AttestationJob| {
                job.files = unread.by_ref().take(FILES_A_JOB).collect();
                job.files.len() < FILES_A_JOB
            },
            |AttestationJob { files, texts, read }| {
                read.extend(
                    files.iter().map(|&(file, path)| AttestationFile::read(path, file, texts)),
                );
            },
            |job| {
                for attestation in job.read.drain(..) {
                    let attestation = attestation?;
                    hash.update(format!("{}\n", attestation.digest).as_bytes());
                    bytes += attestation.bytes;
                    self.add(attestation.document);
                }
                sources.hold(job.files.len())
            },
        )?;
        sources.files.extend(paths.into_iter().map(|path| path.display().to_string()));
        Ok(InputDigest { name: folder.display().to_string(), sha256: hash.finish(), bytes })
    }
}

/// Every `.attestation.json`, in the order of the paths.
fn attestation_paths(listing: &Listing) -> Result<Vec<PathBuf>, Error> {
    let mut paths = Vec::new();
    // To pass over what may be an attestation would accuse its owner of withholding it.
    if let Some(file) = listing.misplaced.iter().find(|file| may_be_signed(&file.path)) {
        let cause = "this attestation lies beside the archive's root or under a dot name; \
                     move it among the batches or, if it is a copy, out of the folder";
        return Err(Error::unreadable(file.path.display(), cause));
    }
    for path in listing.strays.iter().map(|file| &file.path).filter(|path| may_be_signed(path)) {
        if !(path.to_string_lossy().ends_with(Suffix::Signed.text()) && path.is_file()) {
            let cause = "this is named like an attestation, but is no file that ends in \
                         .attestation.json; restore it or, if it is a copy, remove it";
            return Err(Error::unreadable(path.display(), cause));
        }
        paths.push(path.clone());
    }
    let signed = listing.batches.iter().filter(|batch| batch.has(Suffix::Signed));
    paths.extend(signed.map(|batch| batch.path(Suffix::Signed)));
    paths.iter_mut().for_each(PathBuf::shrink_to_fit);
    paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    Ok(paths)
}

fn may_be_signed(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    name.contains(".attestation") && !name.contains(".attestation.unsigned")
}

impl AttestationFile {
    fn read(path: &Path, file: usize, texts: &mut SharedTexts) -> Result<Self, Error> {
        let bytes = read_file(path, MAX_ENTRY)?;
        let parsed = parse_file(path, &bytes)?;
        let value =
            object(parsed.root()).map_err(|cause| Error::unreadable(path.display(), cause))?;
        let document =
            SignedDocument::read(SigningKey::Evidence, value, FileLine { file, line: None }, texts);
        Ok(Self { document, digest: sha256(&bytes), bytes: bytes.len() as u64 })
    }
}
