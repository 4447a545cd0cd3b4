//! What the inputs of a run are: one archive, or the files of a plain log.

use std::path::{Path, PathBuf};

use super::options::Options;
use super::order::{by_name, put_in_order};
use crate::evidence::EVENT_TYPE;
use crate::evidence::listing::{Listing, Suffix};
use crate::input::Input;
use crate::rule::Mode;
use crate::verdict::Error;

pub enum Material<'a> {
    Archive(PathBuf),
    /// In the order in which they are read.
    Log(Vec<Input<'a>>),
}

/// A missing file is refused here, before any time is spent.
pub fn material<'a>(inputs: Vec<Input<'a>>, options: &Options) -> Result<Material<'a>, Error> {
    if inputs.is_empty() {
        return Err(Error::usage("verify needs a file or folder; - is standard input"));
    }
    let (is_alone, mut files) = (inputs.len() == 1, Vec::new());
    for input in inputs {
        let folder = match &input {
            Input::Path(path) if is_folder(path)? => path,
            _ => {
                files.push(input);
                continue;
            }
        };
        let plain = if options.is_for_archive() { None } else { plain_files(folder)? };
        match plain {
            Some(paths) => files.extend(paths.into_iter().map(Input::Path)),
            None if is_alone => return Ok(Material::Archive(folder.clone())),
            None => {
                let name = folder.display();
                return Err(Error::usage(format!(
                    "{name} is an archive, so it must be the only input"
                )));
            }
        }
    }
    if options.mode != Some(Mode::Trace) {
        put_in_order(&mut files, options.threads);
    }
    Ok(Material::Log(files))
}

fn is_folder(path: &Path) -> Result<bool, Error> {
    Ok(path.metadata().map_err(|error| Error::unreadable(path.display(), error))?.is_dir())
}

/// The files in and below `folder`, unless anything in it looks like part of an archive.
fn plain_files(folder: &Path) -> Result<Option<Vec<PathBuf>>, Error> {
    let listing = Listing::of(folder)?;
    let mut paths: Vec<_> = listing.strays.iter().map(|stray| stray.path.clone()).collect();
    for batch in &listing.batches {
        if batch.attestation().is_some() || batch.is_padded() {
            return Ok(None);
        }
        paths.push(batch.path(Suffix::Data));
    }
    if !listing.misplaced.is_empty() || crate::evidence::listing::root(folder) != folder {
        return Ok(None);
    }
    listing.refuse_hidden_log(|head| {
        head.contains("\"record_hash\"") || head.contains(EVENT_TYPE) && head.contains("phase")
    })?;
    if paths.is_empty() {
        return Err(Error::unreadable(folder.display(), "the folder holds no log and no batch"));
    }
    paths.sort_by(|a, b| by_name(a, b));
    Ok(Some(paths))
}
