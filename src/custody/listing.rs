//! The files of an archive, sorted into batches (SPEC.md, "The folder").

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::crypto::{Digest, Sha256};
use crate::verdict::Error;

pub struct Listing {
    /// In the order in which they are checked.
    pub batches: Vec<Batch>,
    /// Files that belong to no batch.
    pub strays: Vec<PathBuf>,
}

/// The files of one folder that share a stem.
pub struct Batch {
    folder: Arc<Folder>,
    stem: String,
    /// The two numbers in the stem.
    pub range: (u64, u64),
    has: [bool; 3],
}

struct Folder {
    path: PathBuf,
    /// Below the root, with a `/` after each name.
    below_root: String,
    /// Empty for the root itself.
    name: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Suffix {
    Data,
    Signed,
    Unsigned,
}

impl Suffix {
    const ALL: [Self; 3] = [Self::Data, Self::Signed, Self::Unsigned];

    pub fn text(self) -> &'static str {
        match self {
            Self::Data => ".ndjson",
            Self::Signed => ".attestation.json",
            Self::Unsigned => ".attestation.unsigned.json",
        }
    }
}

impl Batch {
    pub fn has(&self, suffix: Suffix) -> bool {
        self.has[suffix as usize]
    }

    /// The signed one, or else the unsigned one.
    pub fn attestation(&self) -> Option<Suffix> {
        [Suffix::Signed, Suffix::Unsigned].into_iter().find(|&suffix| self.has(suffix))
    }

    pub fn path(&self, suffix: Suffix) -> PathBuf {
        self.folder.path.join([&self.stem, suffix.text()].concat())
    }

    /// With `/` between names on every system.
    pub fn path_below_root(&self, suffix: Suffix) -> String {
        [&self.folder.below_root, &self.stem, suffix.text()].concat()
    }

    /// The name of its folder, which names its chain, unless that folder is the root.
    pub fn chain(&self) -> Option<&str> {
        Some(self.folder.name.as_str()).filter(|name| !name.is_empty())
    }
}

impl Listing {
    pub fn of(archive: &Path) -> Result<Self, Error> {
        let path = root(archive);
        let mut listing = Self { batches: Vec::new(), strays: Vec::new() };
        let mut unread = vec![Folder { path, below_root: String::new(), name: String::new() }];
        let mut visited = HashSet::new();
        while let Some(folder) = unread.pop() {
            if !visited.insert(folder.path.canonicalize().map_err(at(&folder.path))?) {
                let cause = "links lead to this folder twice, or in a loop; remove the link";
                return Err(Error::unreadable(folder.path.display(), cause));
            }
            listing.read(&Arc::new(folder), &mut unread)?;
        }
        fn order(batch: &Batch) -> (&str, (u64, u64), &str, &str) {
            (&batch.folder.name, batch.range, &batch.folder.below_root, &batch.stem)
        }
        listing.batches.sort_unstable_by(|a, b| order(a).cmp(&order(b)));
        listing.strays.sort();
        Ok(listing)
    }

    fn read(&mut self, folder: &Arc<Folder>, unread: &mut Vec<Folder>) -> Result<(), Error> {
        let (mut batches, mut folders) = (BTreeMap::new(), BTreeMap::new());
        for entry in fs::read_dir(&folder.path).map_err(at(&folder.path))? {
            let entry = entry.map_err(at(&folder.path))?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with('.') {
                continue;
            }
            let mut kind = entry.file_type().map_err(at(&folder.path))?;
            if kind.is_symlink() {
                kind = fs::metadata(entry.path()).map_err(at(&entry.path()))?.file_type();
            }
            if kind.is_dir() {
                let below_root = format!("{}{name}/", folder.below_root);
                folders.insert(entry.path(), (below_root, name));
            } else if let Some((stem, range, suffix)) = batch_name(&name).filter(|_| kind.is_file())
            {
                batches.entry((range, stem.to_owned())).or_insert([false; 3])[suffix as usize] =
                    true;
            } else {
                self.strays.push(entry.path());
            }
        }
        let batch = |((range, stem), has)| Batch { folder: folder.clone(), stem, range, has };
        self.batches.extend(batches.into_iter().map(batch));
        unread.extend(folders.into_iter().map(|(path, (below_root, name))| Folder {
            path,
            below_root,
            name,
        }));
        Ok(())
    }
}

/// The folder that is walked: `archive`, or `evidence-stream` in it.
pub fn root(archive: &Path) -> PathBuf {
    Some(archive.join("evidence-stream")).filter(|root| root.is_dir()).unwrap_or(archive.into())
}

fn at(path: &Path) -> impl Fn(std::io::Error) -> Error {
    move |error| Error::unreadable(path.display(), error)
}

/// Splits `<first>-<last><suffix>`.
fn batch_name(name: &str) -> Option<(&str, (u64, u64), Suffix)> {
    let split = |suffix: Suffix| Some((name.strip_suffix(suffix.text())?, suffix));
    let (stem, suffix) = Suffix::ALL.into_iter().find_map(split)?;
    let number = |digits: &str| digits.parse().ok().filter(|_| !digits.starts_with('+'));
    let (first, last) = stem.split_once('-')?;
    Some((stem, (number(first)?, number(last)?), suffix))
}

/// The digest of a list of `(path below the root, digest)`, laid out as `sha256sum` prints it.
pub fn archive_digest(mut files: Vec<(String, Digest)>) -> Digest {
    files.sort_unstable();
    let mut hash = Sha256::new();
    files.iter().for_each(|(path, digest)| hash.update(format!("{digest}  {path}\n").as_bytes()));
    hash.finish()
}
