//! Where output goes: standard output, standard error, and files.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::guard::resolve;
use crate::{Error, ErrorKind, printable};

/// Writes to standard output. A reader that has closed the pipe has seen all that it wants.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::new(
            ErrorKind::Unwritable,
            format!("cannot write to standard output: {error}"),
        )),
        _ => Ok(()),
    }
}

/// Writes one line to standard error.
pub fn complain(prefix: &str, message: impl ToString) {
    _ = writeln!(io::stderr(), "{prefix}: {}", printable(&message.to_string()));
}

/// The files of one command, so that an error can say what has become of each.
pub struct Outputs {
    /// What was there before and is not yet replaced. It could be taken for this run's.
    older: Vec<PathBuf>,
    written: Vec<PathBuf>,
}

impl Outputs {
    pub fn new<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Self {
        let older = paths.into_iter().filter(|path| path.is_file()).map(PathBuf::from).collect();
        Self { older, written: Vec::new() }
    }

    pub fn write(
        &mut self,
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Error> {
        self.put_in_place(Draft::new(path, write)?)
    }

    pub fn put_in_place(&mut self, draft: Draft) -> Result<(), Error> {
        let path = draft.path;
        fs::rename(&draft.part, &draft.target).map_err(unwritable(path))?;
        self.older.retain(|older| older != path);
        self.written.push(path.into());
        Ok(())
    }

    /// `error`, with the files that the failed run leaves behind.
    pub fn account(&self, error: Error) -> Error {
        let written = self.written.iter().map(|path| (path, "was written in full by this run"));
        let older =
            self.older.iter().map(|path| (path, "is older than this run, and was left as it is"));
        written
            .chain(older)
            .fold(error, |error, (path, fate)| error.and(format!("{} {fate}", path.display())))
    }
}

/// A whole new file beside `path`, so that a failure leaves the old one. Unless it is put in place,
/// it is removed.
pub struct Draft<'a> {
    path: &'a Path,
    /// Where `path` leads.
    target: PathBuf,
    part: PathBuf,
}

impl<'a> Draft<'a> {
    pub fn new(
        path: &'a Path,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Self, Error> {
        let failed = unwritable(path);
        if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
            return Err(failed(io::Error::other("it is not a regular file")));
        }
        let target = resolve(path);
        let mut part = target.clone().into_os_string();
        part.push(format!(".{}.part", std::process::id()));
        fs::create_dir_all(target.parent().unwrap_or(&target)).map_err(&failed)?;
        let mut file = BufWriter::new(File::create_new(&part).map_err(&failed)?);
        let draft = Self { path, target, part: part.into() };
        write(&mut file).and_then(|()| file.into_inner()?.sync_all()).map_err(failed)?;
        Ok(draft)
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.part);
    }
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| {
        Error::new(ErrorKind::Unwritable, format!("cannot write {}: {error}", path.display()))
    }
}
