//! Keeps every output off what a run reads (SPEC.md, "Files that are written").

use std::path::{Component, Path, PathBuf};

use crate::{Error, archive_root, visit_archive};

/// Whether the usual file system takes names that differ only in case for one.
const IGNORES_CASE: bool = cfg!(any(windows, target_os = "macos"));

/// Refuses an output that would land on an input, in an archive, or on another output. Each comes
/// with its flag. The input `-` is standard input.
pub fn refuse_overwrite(outputs: &[(&str, &Path)], inputs: &[&Path]) -> Result<(), Error> {
    // `>> log` makes standard output a file like any other.
    let stdout = Path::new("/dev/stdout");
    let redirected = stdout.is_file().then_some(("the redirection of", stdout));
    let outputs: Vec<_> = outputs.iter().copied().chain(redirected).collect();
    if outputs.is_empty() {
        return Ok(());
    }
    let mut taken = Vec::new();
    for &input in inputs {
        let input = if input == Path::new("-") { Path::new("/dev/stdin") } else { input };
        taken.push(Footprint::of(&archive_root(input)));
        if input.is_dir() {
            let has_links = outputs.iter().any(|(_, output)| has_other_names(output));
            claim_within(input, has_links, &mut taken)?;
        }
    }
    for (flag, output) in outputs {
        let claim = Footprint::of(output);
        if let Some(other) = taken.iter().find(|other| other.covers(&claim)) {
            return Err(Error::usage(format!(
                "{flag} {} would write over or into {}; name another file",
                output.display(),
                other.name.display()
            )));
        }
        if is_batch_name(output) && inputs.iter().any(|input| Footprint::of(input).covers(&claim)) {
            let name = output.display();
            return Err(Error::usage(format!("{flag} {name} would write over or beside a batch")));
        }
        taken.push(claim);
    }
    Ok(())
}

/// A file, or a folder with all that is in it.
struct Footprint {
    name: PathBuf,
    /// With no links in it, and in one case where case does not count.
    place: PathBuf,
    identity: Option<(u64, u64)>,
}

impl Footprint {
    fn of(name: &Path) -> Self {
        let place = in_one_case(resolve(name), IGNORES_CASE);
        Self { name: name.into(), place, identity: identity(&resolve(name)).or(identity(name)) }
    }

    fn covers(&self, other: &Self) -> bool {
        other.place.starts_with(&self.place)
            || self.identity.is_some() && self.identity == other.identity
    }
}

/// Claims what an archive reaches outside its root: where its links lead, and batches beside it.
/// If an output is a hard link, it claims every file that is one too.
fn claim_within(archive: &Path, has_links: bool, taken: &mut Vec<Footprint>) -> Result<(), Error> {
    let root = archive_root(archive);
    visit_archive(archive, |entry| {
        let path = entry.path();
        let is_claimed = if path.starts_with(&root) {
            let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
            is_link || has_links && has_other_names(&path)
        } else {
            is_batch_name(&path)
        };
        taken.extend(is_claimed.then(|| Footprint::of(&path)));
    })
}

fn is_batch_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.ends_with(".ndjson") || name.contains(".attestation.")
}

fn in_one_case(path: PathBuf, ignores_case: bool) -> PathBuf {
    if ignores_case { path.to_string_lossy().to_lowercase().into() } else { path }
}

/// The path with no links in it, as it will be once its missing folders are made.
pub fn resolve(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.into());
    absolute.components().fold(PathBuf::new(), |mut resolved, component| {
        match component {
            Component::ParentDir => _ = resolved.pop(),
            // A drive's letter alone would stand for its current folder.
            Component::Prefix(_) => return component.as_os_str().into(),
            _ => resolved.push(component),
        }
        resolved.canonicalize().unwrap_or(resolved)
    })
}

#[cfg(unix)]
fn identity(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    std::fs::metadata(path).ok().map(|file| (file.dev(), file.ino()))
}

#[cfg(unix)]
fn has_other_names(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    std::fs::metadata(resolve(path)).is_ok_and(|file| file.is_file() && file.nlink() > 1)
}

/// Elsewhere a hard link cannot be told; a rename onto one leaves the input intact.
#[cfg(not(unix))]
fn identity(_: &Path) -> Option<(u64, u64)> {
    None
}

#[cfg(not(unix))]
fn has_other_names(_: &Path) -> bool {
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_differ_in_case_clash_only_where_case_does_not_count() {
        let claim = |name: &str, ignores_case| Footprint {
            name: name.into(),
            place: in_one_case(name.into(), ignores_case),
            identity: None,
        };
        for ignores_case in [true, false] {
            let archive = claim("/Q1/\u{c9}vidence", ignores_case);
            assert_eq!(archive.covers(&claim("/q1/\u{e9}vidence/new", ignores_case)), ignores_case);
            assert!(!archive.covers(&claim("/Q1/\u{c9}vidence.json", ignores_case)));
        }
    }
}
