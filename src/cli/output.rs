//! Where output goes: standard output, standard error, and files.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::report::wording::printable;
use crate::verdict::Error;

/// Writes to standard output. A reader that has closed the pipe has seen all that it wants.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::unreadable("cannot write to standard output", error))
        }
        _ => Ok(()),
    }
}

/// Writes one line to standard error.
pub fn complain(prefix: &str, message: impl ToString) {
    _ = writeln!(io::stderr(), "{prefix}: {}", printable(&message.to_string()));
}

/// Refuses an `output` that is one of `inputs`, by any path or link, or lies in one that is a
/// folder. The input `-` is standard input.
pub fn refuse_overwrite(flag: &str, output: &Path, inputs: &[&Path]) -> Result<(), Error> {
    let resolved = resolve(output);
    let clashes = |input: &&&Path| {
        let input = if **input == Path::new("-") { Path::new("/dev/stdin") } else { input };
        resolved.starts_with(resolve(input)) || is_same_file(&resolved, input)
    };
    match inputs.iter().find(clashes) {
        None => Ok(()),
        Some(input) => Err(Error::usage(format!(
            "{flag} {} would write over or into {}; name another file",
            output.display(),
            input.display()
        ))),
    }
}

/// The path with no links in it, as it will be once its missing folders are made.
fn resolve(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.into());
    absolute.components().fold(PathBuf::new(), |mut resolved, component| {
        match component {
            std::path::Component::ParentDir => _ = resolved.pop(),
            _ => resolved.push(component),
        }
        resolved.canonicalize().unwrap_or(resolved)
    })
}

#[cfg(unix)]
fn is_same_file(a: &Path, b: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let identity = |path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    identity(a).is_some_and(|a| Some(a) == identity(b))
}

/// Elsewhere a hard link cannot be told; a rename onto one leaves the input intact.
#[cfg(not(unix))]
fn is_same_file(_: &Path, _: &Path) -> bool {
    false
}

/// Writes a whole new file and renames it to `path`, so that a failure leaves the old one.
pub fn write_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let failed = |error| Error::unreadable(format!("cannot write {}", path.display()), error);
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return Err(failed(io::Error::other("it is not a regular file")));
    }
    let target = resolve(path);
    let mut draft = target.clone().into_os_string();
    draft.push(format!(".{}.part", std::process::id()));
    fs::create_dir_all(target.parent().unwrap_or(&target)).map_err(failed)?;
    let mut file = BufWriter::new(File::create_new(&draft).map_err(failed)?);
    let written = write(&mut file).and_then(|()| file.into_inner()?.sync_all());
    written.and_then(|()| fs::rename(&draft, &target)).map_err(|error| {
        _ = fs::remove_file(&draft);
        failed(error)
    })
}
