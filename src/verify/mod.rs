//! One run of `verify`: choose the mode, feed the pipeline to a checker, assemble the result.

mod archive;
mod audit;
mod checkpoint;
pub mod coverage;
mod examine;
pub mod findings;
mod given;
mod inputs;
mod log;
mod options;
mod order;
pub mod places;
mod run;
mod show;
mod state;
mod unordered;
pub mod views;

#[cfg(test)]
pub(crate) mod tests;

pub use audit::Audit;
pub use coverage::ChainCoverage;
pub use options::{Options, Sampling, Start};
pub use show::{Story, show};

use crate::evidence::is_chain_record;
use crate::input::{Input, Log};
use crate::rule::Mode;
use crate::verdict::Error;
use given::Given;
use inputs::{Material, material};
use run::Driver;

/// Checks `inputs`, which are one archive, or the files, folders and readers of one log.
///
/// They are read in this order, but that the regular files of a stream are sorted by their records.
///
/// # Errors
///
/// If the options do not fit the mode, or any part of the input is unreadable. Nothing is then
/// claimed. Evidence that breaks a rule is no error: see [`Audit::verdict`].
pub fn verify<'a>(
    inputs: impl IntoIterator<Item = Input<'a>>,
    options: &Options,
) -> Result<Audit, Error> {
    verify_with(inputs.into_iter().collect(), options, |_| {})
}

/// `prepare` gets the driver before anything is given to it.
fn verify_with(
    inputs: Vec<Input>,
    options: &Options,
    prepare: impl FnOnce(&mut Driver),
) -> Result<Audit, Error> {
    let given = Given::of(&inputs, options);
    let has_folder = inputs.iter().any(|it| matches!(it, Input::Path(path) if path.is_dir()));
    let (archive, inputs) = match material(inputs, options)? {
        Material::Archive(folder) => (Some(folder), Vec::new()),
        Material::Log(inputs) => (None, inputs),
    };
    let names: Vec<_> = inputs.iter().map(Input::name).collect();
    let keys = options.read_keys()?;
    let checkpoint = options.open_checkpoint()?;
    let mut log = Log::new(inputs);

    let mode = match (&archive, options.mode) {
        (Some(_), Some(Mode::Trace)) => {
            return Err(Error::usage("--trace takes plain logs, not an archive"));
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
    prepare(&mut run);
    if let Some(checkpoint) = checkpoint {
        let earlier = checkpoint.load(mode, &mut run.state, &mut run.findings.places)?;
        options.fit_earlier(earlier.findings.total())?;
        run.earlier = Some(earlier);
        run.views.resume(&run.state.joins);
    }
    let inputs = match (archive, keys) {
        (Some(archive), Some(keys)) => vec![archive::check(&archive, &keys, &mut run)?],
        (Some(_), None) => {
            return Err(Error::usage("an archive needs --custody-key FILE, its public key"));
        }
        (None, _) if mode == Mode::Trace => log::check_trace(log, &names, has_folder, &mut run)?,
        (None, _) => log::check_stream(log, &names, &mut run)?,
    };
    run.finish(inputs, given)
}
