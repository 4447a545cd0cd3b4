//! Traces and streams in files: the pipeline, wired to the two halves of each checker.

use super::run::Run;
use crate::finding::Breaches;
use crate::findings::Subject;
use crate::input::{Entry, InputDigest, Log, MAX_HELD};
use crate::rule::Rule;
use crate::state::Id;
use crate::verdict::Error;
use crate::{stream, trace};

pub fn is_chain_record(entry: &Entry) -> bool {
    entry.is_redis || entry.value.pick(["record_hash", "payload_json"]).iter().any(Option::is_some)
}

pub fn check_trace(log: Log, names: &[String], run: &mut Run) -> Result<Vec<InputDigest>, Error> {
    let is_guess = run.options.mode.is_none();
    let examine_one = |entry: &Entry, scratch: &mut trace::Scratch, facts: &mut Vec<_>| {
        // Or a junk first line would switch the chain's rules off.
        if is_guess && is_chain_record(entry) {
            return Err("this is a chain record, but the input began as a trace; \
                        say which it is with --stream or --trace"
                .into());
        }
        facts.push((entry.line, trace::examine(entry.value, scratch)));
        Ok(())
    };
    let examine = |entry: &Entry, scratch: &mut trace::Scratch, facts: &mut Vec<_>| {
        let Some(elements) = entry.is_whole_file.then(|| trace::bundle(entry.value)).flatten()
        else {
            return examine_one(entry, scratch, facts);
        };
        entry.inner(elements).try_for_each(|entry| match facts.len() {
            MAX_HELD => Err(format!("the bundle has more than the limit of {MAX_HELD} entries")),
            _ => examine_one(&entry, scratch, facts),
        })
    };
    let files: Vec<_> = names.iter().map(|name| run.findings.file(name)).collect();
    log.check(run.options.threads, examine, |facts, file, bytes| {
        run.state.trace.prefetch(facts.iter().filter_map(|(_, fact)| fact.as_ref()));
        facts.iter_mut().for_each(|(line, fact)| run.event(fact.as_mut(), files[file].line(*line)));
        run.progress(bytes);
    })
}

pub fn check_stream(log: Log, names: &[String], run: &mut Run) -> Result<Vec<InputDigest>, Error> {
    let examine = |entry: &Entry, scratch: &mut stream::Scratch, facts: &mut Vec<_>| {
        let record = entry.value.as_object();
        let record = record.ok_or_else(|| {
            format!("a record must be an object, found {}", entry.value.describe())
        })?;
        facts.push((entry.line, stream::examine(record, scratch)));
        Ok(())
    };
    let files: Vec<_> = names.iter().map(|name| run.findings.file(name)).collect();
    let chain = Id::new(""); // A stream is one chain, whatever its records call it.
    run.records(&chain, &mut [], files[0]);
    let inputs = log.check(run.options.threads, examine, |facts, file, bytes| {
        run.records(&chain, facts, files[file]);
        run.progress(bytes);
    })?;
    if run.options.custody_key.is_some() {
        let unsigned = Rule::CustodySignature
            .broken("a plain file has no signature; give the archive's folder");
        let subject = Subject { place: Some(files[0].whole()), ..Subject::default() };
        run.findings.add(subject, &Breaches(vec![unsigned]));
    }
    Ok(inputs)
}
