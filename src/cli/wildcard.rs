//! `*` and `?` in the names of inputs, which the shells of Windows leave to the program.

use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::Error;

/// The files that `pattern` names, in the order of their names. One with no wildcard names itself.
pub fn expand(pattern: &Path) -> Result<Vec<PathBuf>, Error> {
    // The `?` of a prefix such as `\\?\C:` is no wildcard.
    let wild = |part: Component| match part {
        Component::Normal(name) => {
            name.to_str().filter(|name| name.contains(['*', '?'])).map(String::from)
        }
        _ => None,
    };
    if pattern.components().filter_map(wild).next().is_none() {
        return Ok(vec![pattern.into()]);
    }
    let mut found = vec![PathBuf::new()];
    for part in pattern.components() {
        found = match wild(part) {
            None => found.iter().map(|path| path.join(part)).collect(),
            Some(name) => {
                let lists = found.iter().map(|folder| matching(folder, &name));
                lists.collect::<Result<Vec<_>, _>>()?.concat()
            }
        };
    }
    // A file that cannot be looked at stays, so that the run says why.
    found.retain(|path| !path.symlink_metadata().is_err_and(|error| is_absence(&error)));
    if found.is_empty() {
        return Err(Error::usage(format!("no file matches {}", pattern.display())));
    }
    Ok(found)
}

/// A folder that cannot be listed is an error, since it may hold evidence.
fn matching(folder: &Path, pattern: &str) -> Result<Vec<PathBuf>, Error> {
    let here = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let names = fs::read_dir(here).and_then(|entries| {
        entries.map(|entry| Ok(entry?.file_name())).collect::<Result<Vec<_>, _>>()
    });
    let mut names = match names {
        Ok(names) => names,
        Err(error) if is_absence(&error) => Vec::new(),
        Err(error) => return Err(Error::usage(format!("cannot list {}: {error}", here.display()))),
    };
    names.retain(|name| matches(pattern, &name.to_string_lossy()));
    names.sort();
    Ok(names.iter().map(|name| folder.join(name)).collect())
}

fn is_absence(error: &std::io::Error) -> bool {
    matches!(error.kind(), std::io::ErrorKind::NotFound | std::io::ErrorKind::NotADirectory)
}

/// As in Windows, case is ignored. As in other shells, only a dot matches a leading dot.
fn matches(pattern: &str, name: &str) -> bool {
    if name.starts_with('.') && !pattern.starts_with('.') {
        return false;
    }
    let name: Vec<_> = name.to_lowercase().chars().collect();
    // Whether the pattern so far matches the first `i` characters of the name, for each `i`.
    let mut matched: Vec<_> = (0..=name.len()).map(|i| i == 0).collect();
    for wanted in pattern.to_lowercase().chars() {
        let ends_at = |i: usize| match wanted {
            '*' => matched[..=i].contains(&true),
            _ => i > 0 && matched[i - 1] && (wanted == '?' || wanted == name[i - 1]),
        };
        matched = (0..=name.len()).map(ends_at).collect();
    }
    matched[name.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_whole_names_in_any_case() {
        for (pattern, name, expected) in [
            ("*.jsonl", "Log.JSONL", true),
            ("*.jsonl", "log.jsonl.gz", false),
            ("*.jsonl", "._log.jsonl", false),
            (".*", ".log", true),
            ("log?", "log\u{e9}", true),
            ("log?", "log", false),
            ("a*b*c", "abxbc", true),
            ("a*b*c", "acb", false),
        ] {
            assert_eq!(matches(pattern, name), expected, "{pattern} {name}");
        }
    }

    #[test]
    fn any_part_of_a_path_may_be_a_pattern() {
        let expanded = |pattern: &str| expand(Path::new(pattern));
        let both =
            ["stream", "trace"].map(|kind| Path::new("fixtures").join(kind).join("failing.jsonl"));
        assert_eq!(expanded("fixtures/*/failing.jsonl").unwrap(), both);
        assert_eq!(expanded("fixture?/tr*/F*.jsonl").unwrap(), both[1..]);
        assert_eq!(expanded("absent").unwrap(), [Path::new("absent")]);
        assert!(expanded("fixtures/*.absent").unwrap_err().to_string().contains("no file matches"));
    }
}
