//! The files of an archive, sorted into batches (SPEC.md, "The folder").

mod digest;

use std::cmp::{Ordering, Reverse};
use std::collections::HashSet;
use std::fmt::Write as _;
use std::fs::{self, DirEntry, File};
use std::io::ErrorKind::PermissionDenied;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::json::without_mark;
use crate::time::Day;
use crate::verdict::Error;
pub use digest::ArchiveDigest;

/// What file managers, shells and bucket tools leave behind: whole names, in lower case.
const LITTER: [&str; 4] = ["thumbs.db", "ehthumbs.db", "desktop.ini", ".ds_store"];
const LITTER_ENDINGS: [&str; 2] = ["_$folder$", "zone.identifier"];

/// Folders at the top of a volume that the system keeps from its users.
const SYSTEM_FOLDERS: [&str; 7] = [
    "lost+found",
    "System Volume Information",
    "$RECYCLE.BIN",
    ".Trashes",
    ".Spotlight-V100",
    ".TemporaryItems",
    ".fseventsd",
];

/// A custodian pads each number in a batch's name to this many digits.
const PADDED_DIGITS: usize = 12;

#[derive(Default)]
pub struct Listing {
    /// By chain, and then by their ranges.
    pub batches: Vec<Batch>,
    /// Files among the batches that belong to none.
    pub strays: Vec<Unchecked>,
    /// Files that are named like a batch's, but lie beside the root or under a dot name.
    pub misplaced: Vec<Unchecked>,
    /// All other files that lie there, but for litter.
    aside: Vec<PathBuf>,
    /// The number of files among the batches that were ignored for their well-known names.
    pub litter: u64,
}

/// A file that is not read, but is not passed over in silence either.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Unchecked {
    from_root: String,
    pub path: PathBuf,
    /// That of its folder.
    day: Option<Day>,
}

/// The files of one folder that share a stem. An archive may have millions, so it owns no text.
pub struct Batch {
    folder: Arc<Folder>,
    /// The two numbers in the stem.
    pub range: (u64, u64),
    /// How many digits each of them is written with.
    widths: (u8, u8),
    has: [bool; 3],
}

struct Folder {
    path: PathBuf,
    /// With a `/` after each name. It starts with `../` beside the root.
    from_root: String,
    /// Empty for the root itself.
    name: String,
    day: Option<Day>,
    /// Whether it is beside the root or under a dot name, where no batch belongs.
    is_aside: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Suffix {
    Data,
    Signed,
    Unsigned,
}

impl Suffix {
    pub const ALL: [Self; 3] = [Self::Data, Self::Signed, Self::Unsigned];

    pub fn text(self) -> &'static str {
        match self {
            Self::Data => ".ndjson",
            Self::Signed => ".attestation.json",
            Self::Unsigned => ".attestation.unsigned.json",
        }
    }
}

impl Batch {
    /// The batch that a file called `<first>-<last><suffix>` is part of.
    fn named(name: &str, folder: &Arc<Folder>) -> Option<Self> {
        let stem = Suffix::ALL.iter().find_map(|suffix| name.strip_suffix(suffix.text()))?;
        let number = |digits: &str| digits.parse().ok().filter(|_| !digits.starts_with('+'));
        let (first, last) = stem.split_once('-')?;
        Some(Self {
            range: (number(first)?, number(last)?),
            widths: (first.len().try_into().ok()?, last.len().try_into().ok()?),
            has: Suffix::ALL.map(|suffix| name.ends_with(suffix.text())),
            folder: folder.clone(),
        })
    }

    pub fn has(&self, suffix: Suffix) -> bool {
        self.has[suffix as usize]
    }

    /// The signed one, or else the unsigned one.
    pub fn attestation(&self) -> Option<Suffix> {
        [Suffix::Signed, Suffix::Unsigned].into_iter().find(|&suffix| self.has(suffix))
    }

    /// Whether it is named as a custodian would name it, and not like `2026-07.ndjson`.
    pub fn is_padded(&self) -> bool {
        usize::from(self.widths.0.min(self.widths.1)) >= PADDED_DIGITS
    }

    /// The file's name, after `folder`.
    fn name_after(&self, folder: &str, suffix: Suffix) -> String {
        let (first, last) = self.range;
        let (first_width, last_width) = (usize::from(self.widths.0), usize::from(self.widths.1));
        let length = folder.len() + first_width + 1 + last_width + suffix.text().len();
        let mut name = String::with_capacity(length);
        _ = write!(name, "{folder}{first:0first_width$}-{last:0last_width$}{}", suffix.text());
        name
    }

    pub fn path(&self, suffix: Suffix) -> PathBuf {
        self.folder.path.join(self.name_after("", suffix))
    }

    /// With `/` between names on every system.
    pub fn path_below_root(&self, suffix: Suffix) -> String {
        self.name_after(&self.folder.from_root, suffix)
    }

    /// The name of its folder, which names its chain, unless that folder is the root.
    pub fn chain(&self) -> Option<&str> {
        Some(self.folder.name.as_str()).filter(|name| !name.is_empty())
    }

    /// The day that its folders below the root name, as `YYYY/MM/DD`.
    pub fn day(&self) -> Option<Day> {
        self.folder.day
    }

    /// Batches are listed in this order.
    fn order(&self) -> impl Ord {
        (&self.folder.name, self.range, &self.folder.from_root, Reverse(self.widths))
    }

    /// The bytewise order of two files' paths below the root, which seldom needs them spelt out.
    pub fn path_order((a, a_suffix): (&Self, Suffix), (b, b_suffix): (&Self, Suffix)) -> Ordering {
        let (a_folder, b_folder) = (&a.folder.from_root, &b.folder.from_root);
        if a_folder == b_folder && a.widths == b.widths {
            (a.range, a_suffix.text()).cmp(&(b.range, b_suffix.text()))
        } else if a_folder.starts_with(b_folder) || b_folder.starts_with(a_folder) {
            a.path_below_root(a_suffix).cmp(&b.path_below_root(b_suffix))
        } else {
            a_folder.cmp(b_folder)
        }
    }
}

impl Folder {
    fn top(path: PathBuf, from_root: &str) -> Self {
        let is_aside = !from_root.is_empty();
        Self { path, from_root: from_root.into(), name: String::new(), day: None, is_aside }
    }

    fn child(&self, path: PathBuf, name: String) -> Self {
        let from_root = format!("{}{name}/", self.from_root);
        let mut last_names: Vec<&str> = from_root.rsplit_terminator('/').take(3).collect();
        last_names.reverse();
        let day = Day::parse(&last_names.join("-")).or(self.day);
        let is_aside = self.is_aside || name.starts_with('.');
        Self { path, from_root, name, day, is_aside }
    }

    /// Whether `error` says only that the system keeps this folder to itself. After any other,
    /// batches may lie unread.
    fn is_closed_by_system(&self, error: &io::Error) -> bool {
        let is_system = self.is_aside && SYSTEM_FOLDERS.contains(&self.name.as_str());
        is_system && error.kind() == PermissionDenied
    }
}

impl Listing {
    pub fn of(archive: &Path) -> Result<Self, Error> {
        Self::walk(archive, &mut |_| ())
    }

    /// A bucket goes on growing after a period, and that changes nothing in it.
    pub fn leave_out_unchecked_after(&mut self, last: Day) {
        for files in [&mut self.strays, &mut self.misplaced] {
            files.retain(|file| file.day.is_none_or(|day| day <= last));
        }
    }

    /// For a folder of plain logs. Refuses a file under a dot name that starts as JSON does, if
    /// `is_log` holds of its first bytes.
    pub fn refuse_hidden_log(&self, is_log: impl Fn(&str) -> bool) -> Result<(), Error> {
        const HEAD: u64 = 64 << 10;
        for path in &self.aside {
            let mut head = Vec::new();
            _ = File::open(path).and_then(|file| file.take(HEAD).read_to_end(&mut head));
            let head = String::from_utf8_lossy(without_mark(&head));
            if head.trim_start().starts_with(['{', '[']) && is_log(&head) {
                let cause = "this log has a dot name, or lies under one, so it would not be read; \
                             rename it or, if it is a copy, remove it";
                return Err(Error::unreadable(path.display(), cause));
            }
        }
        Ok(())
    }

    fn walk(archive: &Path, visit: &mut dyn FnMut(&DirEntry)) -> Result<Self, Error> {
        let mut listing = Self::default();
        let top = archive.canonicalize().map_err(at(archive))?;
        // The folders aside come last, so that a link from there to the batches leads nowhere new.
        let mut unread = vec![Folder::top(root(archive), "")];
        let mut aside = vec![Folder::top(archive.into(), "../")];
        let mut visited = HashSet::new();
        while let Some(folder) = unread.pop().or_else(|| aside.pop()) {
            let place = folder.path.canonicalize().map_err(at(&folder.path))?;
            let is_above_archive = top.starts_with(&place) && top != place;
            let is_new = visited.insert(place);
            if folder.is_aside && (!is_new || is_above_archive) {
                continue;
            }
            if !is_new {
                let cause = "links lead to this folder twice, or in a loop; remove the link";
                return Err(Error::unreadable(folder.path.display(), cause));
            }
            for child in listing.read(&Arc::new(folder), visit)? {
                if child.is_aside { aside.push(child) } else { unread.push(child) }
            }
        }
        listing.batches.sort_unstable_by(|a, b| a.order().cmp(&b.order()));
        listing.batches.shrink_to_fit();
        listing.strays.sort();
        listing.misplaced.sort();
        listing.aside.sort();
        Ok(listing)
    }

    /// Lists the files of one folder, and returns the folders in it.
    fn read(
        &mut self,
        folder: &Arc<Folder>,
        visit: &mut dyn FnMut(&DirEntry),
    ) -> Result<Vec<Folder>, Error> {
        let entries = match fs::read_dir(&folder.path) {
            Err(error) if folder.is_closed_by_system(&error) => return Ok(Vec::new()),
            entries => entries.map_err(at(&folder.path))?,
        };
        let (mut batches, mut children) = (Vec::new(), Vec::new());
        for entry in entries {
            let entry = entry.map_err(at(&folder.path))?;
            visit(&entry);
            let name = entry.file_name();
            let name = name.to_string_lossy();
            let is_aside = folder.is_aside || name.starts_with('.');
            let mut kind = entry.file_type().map_err(at(&folder.path))?;
            if kind.is_symlink() {
                match fs::metadata(entry.path()) {
                    Ok(target) => kind = target.file_type(),
                    // Editors lock a file with a dot name that is a broken link.
                    Err(_) if is_aside => {}
                    Err(error) => return Err(at(&entry.path())(error)),
                }
            }
            if kind.is_dir() {
                children.push(folder.child(entry.path(), name.into_owned()));
                continue;
            }
            let batch = Batch::named(&name, folder);
            let unchecked = || Unchecked {
                from_root: format!("{}{name}", folder.from_root),
                path: entry.path(),
                day: folder.day,
            };
            match batch {
                Some(batch) if !is_aside && kind.is_file() => batches.push(batch),
                _ if is_litter(&name) => self.litter += u64::from(!folder.is_aside),
                _ if !is_aside => self.strays.push(unchecked()),
                _ if may_be_batch(&name, folder) => self.misplaced.push(unchecked()),
                _ if kind.is_file() => self.aside.push(entry.path()),
                _ => {}
            }
        }
        self.batches.append(&mut joined(batches));
        children.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(children)
    }
}

/// Makes one batch of the files that share a stem. All are of one folder.
fn joined(mut files: Vec<Batch>) -> Vec<Batch> {
    files.sort_unstable_by_key(|file| (file.range, file.widths));
    files.dedup_by(|file, batch| {
        let is_part = (file.range, file.widths) == (batch.range, batch.widths);
        if is_part {
            batch.has = Suffix::ALL.map(|suffix| batch.has(suffix) || file.has(suffix));
        }
        is_part
    });
    files
}

fn is_litter(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_apple_double = name.starts_with("._");
    is_apple_double
        || LITTER.contains(&name.as_str())
        || LITTER_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Whether a file that lies aside is named like a batch's, even as a copy or a part of one.
fn may_be_batch(name: &str, folder: &Arc<Folder>) -> bool {
    let name = name.to_ascii_lowercase();
    let has_suffix = name.contains(".ndjson") || name.contains(".attestation.");
    // The auditor's own files lie beside the root, and `2026-07.ndjson` is no batch.
    let is_under_root = !folder.from_root.starts_with("../");
    let has_range = name.split(|c: char| !c.is_ascii_digit()).any(|run| run.len() == PADDED_DIGITS)
        || Batch::named(&name, folder).is_some_and(|batch| batch.range.0 <= batch.range.1);
    has_suffix && (is_under_root || has_range)
}

/// The folder that holds the batches: `archive`, or `evidence-stream` in it.
pub fn root(archive: &Path) -> PathBuf {
    Some(archive.join("evidence-stream")).filter(|root| root.is_dir()).unwrap_or(archive.into())
}

/// Shows `visit` every file, link and folder that a check of `archive` comes upon, through links too.
///
/// # Errors
///
/// If the archive cannot be listed, which also ends a check of it.
pub fn visit_archive(archive: &Path, mut visit: impl FnMut(&DirEntry)) -> Result<(), Error> {
    Listing::walk(archive, &mut visit).map(drop)
}

fn at(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::unreadable(path.display(), error)
}

const _: () = assert!(size_of::<Batch>() <= 32);

#[cfg(test)]
mod tests;
