//! One run of `verify`: choose the mode, feed the pipeline to a checker, assemble the result.

mod archive;
mod audit;
mod checkpoint;
pub mod coverage;
mod examine;
pub mod findings;
mod log;
mod memory;
mod options;
pub mod places;
mod run;
mod state;

#[cfg(test)]
mod tests;

pub use audit::Audit;
pub use coverage::ChainCoverage;
pub use options::{Options, Start};

use std::path::PathBuf;

use crate::evidence::is_chain_record;
use crate::input::{Input, Log};
use crate::rule::Mode;
use crate::verdict::Error;
use run::Driver;

/// Checks `inputs`, which are one archive, or files and readers that form one log in this order.
///
/// # Errors
///
/// If the options do not fit the mode, or any part of the input is unreadable. Nothing is then
/// claimed. Evidence that breaks a rule is no error: see [`Audit::verdict`].
pub fn verify<'a>(
    inputs: impl IntoIterator<Item = Input<'a>>,
    options: &Options,
) -> Result<Audit, Error> {
    let inputs: Vec<_> = inputs.into_iter().collect();
    let archive = archive_among(&inputs)?;
    let names: Vec<_> = inputs.iter().map(Input::name).collect();
    let keys = options.read_keys()?;
    let checkpoint = options.open_checkpoint()?;
    let mut log = Log::new(inputs);

    let mode = match (&archive, options.mode) {
        (Some(_), Some(Mode::Trace)) => {
            return Err(Error::usage("--trace takes files, not a folder"));
        }
        (Some(_), _) => Mode::Archive,
        (None, Some(Mode::Archive)) => return Err(Error::usage("an archive is a folder")),
        (None, Some(mode)) => mode,
        (None, None) => {
            // An empty log could be either, so it is what the options need it to be.
            let needs_stream = options.stream_flag().is_some()
                || checkpoint.as_ref().is_some_and(|checkpoint| checkpoint.mode == Mode::Stream);
            let is_stream = log.first_entry(is_chain_record)?.unwrap_or(needs_stream);
            if is_stream { Mode::Stream } else { Mode::Trace }
        }
    };
    options.fit(mode)?;
    let mut run = Driver::new(mode, options, keys.as_ref().map(|keys| keys.set_digest));
    if let Some(checkpoint) = checkpoint {
        let earlier = checkpoint.load(mode, &mut run.state, &mut run.findings.places)?;
        options.fit_earlier(earlier.findings.total())?;
        run.earlier = Some(earlier);
    }
    let inputs = match (archive, keys) {
        (Some(archive), Some(keys)) => vec![archive::check(&archive, &keys, &mut run)?],
        (Some(_), None) => {
            return Err(Error::usage("an archive needs --custody-key FILE, its public key"));
        }
        (None, _) if mode == Mode::Trace => log::check_trace(log, &names, &mut run)?,
        (None, _) => log::check_stream(log, &names, &mut run)?,
    };
    run.finish(inputs)
}

/// The folder, if the input is one. A missing file is refused here, before any time is spent.
fn archive_among(inputs: &[Input]) -> Result<Option<PathBuf>, Error> {
    if inputs.is_empty() {
        return Err(Error::usage("verify needs a file or folder; - is standard input"));
    }
    for input in inputs {
        let Input::Path(path) = input else { continue };
        let name = path.display();
        if path.metadata().map_err(|error| Error::unreadable(&name, error))?.is_dir() {
            let refusal = Error::usage(format!("{name} is a folder, so it must be the only input"));
            return if inputs.len() == 1 { Ok(Some(path.clone())) } else { Err(refusal) };
        }
    }
    Ok(None)
}
