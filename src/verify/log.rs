//! Traces and streams in files: the pipeline, wired to the two halves of each checker.

use super::examine::{EventExaminer, RecordExaminer};
use super::run::Driver;
use super::unordered::UnorderedFiles;
use crate::evidence::{Link, bundle, is_chain_record};
use crate::fault::Breaches;
use crate::id::Id;
use crate::input::{Entry, InputDigest, Log, MAX_HELD};
use crate::rules::custody::judge_plain_files;
use crate::verdict::Error;

/// Two records in the wrong order may have been swapped, but this many are a dump in reverse.
const OPENING: usize = 3;
const IN_REVERSE: &str = "the records stand in reverse, newest first, as XREVRANGE prints them; \
                          export them again with XRANGE, or reverse JSON Lines with: tac FILE";

/// `has_folder` says that some of the files are in an order that the user did not choose.
pub fn check_trace(
    log: Log,
    names: &[String],
    has_folder: bool,
    run: &mut Driver,
) -> Result<Vec<InputDigest>, Error> {
    let is_guess = run.options.mode.is_none();
    let examine_one = |entry: &Entry, examiner: &mut EventExaminer, facts: &mut Vec<_>| {
        // Or a junk first line would switch the chain's rules off.
        if is_guess && is_chain_record(entry) {
            return Err("this is a chain record, but the input began as a trace; \
                        say which it is with --stream or --trace"
                .into());
        }
        facts.push(examiner.examine(entry.value, entry.line));
        Ok(())
    };
    let examine = |entry: &Entry, examiner: &mut EventExaminer, facts: &mut Vec<_>| {
        let Some(elements) = entry.is_whole_file.then(|| bundle(entry.value)).flatten() else {
            return examine_one(entry, examiner, facts);
        };
        entry.inner(elements).try_for_each(|entry| match facts.len() {
            MAX_HELD => Err(format!("the bundle has more than the limit of {MAX_HELD} entries")),
            _ => examine_one(&entry, examiner, facts),
        })
    };
    let files: Vec<_> = names.iter().map(|name| run.findings.places.files.add(name)).collect();
    run.unordered =
        files.first().filter(|_| has_folder).map(|&first| UnorderedFiles::new(first, names));
    log.check(run.options.threads, examine, |facts, file, bytes| {
        run.events(facts, files[file])?;
        run.progress(bytes)
    })
}

pub fn check_stream(
    log: Log,
    names: &[String],
    run: &mut Driver,
) -> Result<Vec<InputDigest>, Error> {
    let examine =
        |entry: &Entry, examiner: &mut RecordExaminer, facts: &mut Vec<_>, queue: &mut _| {
            let record = entry.value.as_object();
            let record = record.ok_or_else(|| {
                format!("a record must be an object, found {}", entry.value.describe())
            })?;
            facts.push(examiner.read(record, entry.line, queue));
            Ok(())
        };
    let files: Vec<_> = names.iter().map(|name| run.findings.places.files.add(name)).collect();
    // Plain files are one stream, and their records are numbered together.
    let chain = run.chain(&Id::new(""), &Id::new(""));
    let mut opening = (0, Vec::new());
    let (threads, conclude) = (run.options.threads, RecordExaminer::conclude);
    let inputs = log.check_with_hashes(threads, examine, conclude, |facts, file, bytes| {
        if opening.0 != file {
            opening = (file, Vec::new());
        }
        let wanted = OPENING - opening.1.len();
        opening.1.extend(facts.iter().take(wanted).map(|fact| fact.record.link.clone()));
        if is_in_reverse(&opening.1) {
            return Err(Error::unreadable(&names[file], IN_REVERSE));
        }
        run.records(chain, facts, files[file])?;
        run.progress(bytes)
    })?;
    let mut of_files = Breaches::default();
    judge_plain_files(run.keys.is_some(), &mut of_files);
    run.of_file(&names[0], None, &of_files);
    Ok(inputs)
}

/// Whether each of a file's first records is the one that comes before the last in its chain.
fn is_in_reverse(opening: &[Link]) -> bool {
    let goes_back = |pair: &[Link]| {
        let prev_hash = pair[0].prev_hash.as_ref().and_then(Id::as_digest);
        prev_hash.is_some() && prev_hash == pair[1].record_hash
    };
    opening.len() == OPENING && opening.windows(2).all(goes_back)
}
