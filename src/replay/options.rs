//! The options that a record states: which of them the new run takes, and how they are compared.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader};

use super::differences::{Differences, sentence, shown_name};
use super::record::SavedRecord;
use crate::crypto::{Digest, Sha256, sha256};
use crate::input::{MAX_ENTRY, read_file};
use crate::json::{Value, without_mark};
use crate::rule::Mode;
use crate::rules::Expectations;
use crate::verdict::Error;
use crate::verify::Options;

/// The reader's options, with what a record may add: its demands, and that it is of a stream.
///
/// Whatever could narrow the check is the reader's alone to give. That includes `--trace`, under
/// which chain records would escape their rules.
pub fn with_saved(
    mut options: Options,
    is_of_trace: bool,
    saved: Option<Value>,
    record: &SavedRecord,
) -> Result<Options, Error> {
    // An archive is a stream in a folder, and the input shows which of the two it is.
    options.mode = options.mode.or((!is_of_trace).then_some(Mode::Stream));
    let Some(saved) = saved else { return Ok(options) };
    if saved.get("checkpoint").is_some() && !options.has_checkpoint() {
        return Err(Error::usage(
            "the record's run went on from a checkpoint, so replay needs --checkpoint FILE; \
             give your own, or make it again from the earlier evidence with --checkpoint-out",
        ));
    }
    // The keys may be hashed again after the run, and a pipe can be read only once.
    if let (Some(path), None) = (&options.custody_key, &options.custody_key_bytes) {
        options.custody_key_bytes = Some(read_file(path, MAX_ENTRY)?);
    }
    let own_heads = options.expected.head_hashes.clone();
    let expected = options.expected.or_saved(saved);
    options.expected =
        expected.ok_or_else(|| record.refusal("its options are not those of verify"))?;
    // In a period, a head stands in for a witness.
    if options.period.is_some() {
        options.expected.head_hashes = own_heads;
    }
    Ok(options)
}

/// Compares a record's options with the new run's. `files` is given if the record may name keys
/// and a checkpoint by the digests of their files, as the first release did.
pub fn compare_options(saved: Value, now: Value, files: Option<&Options>, out: &mut Differences) {
    for (name, value) in saved.members() {
        let what = || format!("evidence.options.{}", shown_name(name));
        let Some(today) = now.get(name) else {
            let mend = "a record cannot give this option, so give it again if you accept it";
            out.add(|| format!("{}; {mend}", sentence(&what(), shown_option(value), "nothing")));
            continue;
        };
        let is_of_file = || {
            let digest = files.and_then(|options| file_digest(name, options));
            digest.is_some_and(|digest| value.is(&digest.to_string()))
        };
        if !is_among(value, today) && !is_of_file() {
            out.add(|| sentence(&what(), shown_option(value), shown_option(today)));
        }
    }
    // A demand that only the reader makes can add findings, and hide none.
    for (name, today) in now.members().filter(|(name, _)| !Expectations::NAMES.contains(name)) {
        if saved.get(name).is_none() {
            out.add(|| {
                sentence(&format!("evidence.options.{name}"), "nothing", shown_option(today))
            });
        }
    }
}

/// A short array, such as a period, is shown whole, so that the reader can give it again.
fn shown_option(value: Value) -> String {
    const LONGEST: usize = 80;
    let whole = value.as_array().map(|_| value.canonical());
    whole.filter(|text| text.len() <= LONGEST).unwrap_or_else(|| value.describe())
}

/// The values of a repeatable demand have no order, and the reader may add to them.
fn is_among(saved: Value, now: Value) -> bool {
    match saved.as_array().zip(now.as_array()) {
        Some((mut saved, now)) => {
            let now: HashSet<_> = now.map(Value::canonical).collect();
            saved.all(|value| now.contains(&value.canonical()))
        }
        None => saved.canonical() == now.canonical(),
    }
}

/// The digest by which the first release named the file of this option.
fn file_digest(name: &str, options: &Options) -> Option<Digest> {
    match name {
        "custody_key" => options.custody_key_bytes.as_deref().map(sha256),
        "checkpoint" => {
            // It was of the lines as they were written, whatever a copy has done to their ends.
            let mut hash = Sha256::new();
            let source: Box<dyn BufRead> = match &options.checkpoint_bytes {
                Some(bytes) => Box::new(&bytes[..]),
                None => {
                    // Opening a named pipe again would wait for ever.
                    let path = options.checkpoint.as_ref().filter(|path| path.is_file())?;
                    Box::new(BufReader::new(File::open(path).ok()?))
                }
            };
            for line in source.lines() {
                let line = line.ok()?;
                let line = without_mark(line.as_bytes()).trim_ascii();
                if !line.is_empty() {
                    hash.update(line);
                    hash.update(b"\n");
                }
            }
            Some(hash.finish())
        }
        _ => None,
    }
}
