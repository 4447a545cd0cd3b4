//! The flags that say what to check and how, which `verify` and `replay` share.

use std::path::{Path, PathBuf};

use super::args::{Args, decimal};
use super::wildcard;
use crate::{Digest, Error, Identity, Input, Mode, Options, Start};

/// The files to check, and how.
pub struct AuditRequest {
    pub files: Vec<PathBuf>,
    pub options: Options,
    /// `--max-findings`. Without it each format has its own limit.
    pub max_findings: Option<usize>,
}

impl AuditRequest {
    pub fn take(args: &mut Args) -> Result<Self, Error> {
        let mut options = Options::default();
        options.mode = match (args.files_of("--trace"), args.files_of("--stream")) {
            (true, true) => return Err(Error::usage("give --trace or --stream, not both")),
            (true, false) => Some(Mode::Trace),
            (false, is_stream) => is_stream.then_some(Mode::Stream),
        };
        let files = files(args, options.mode.is_some())?;
        let start = |text: &str| {
            let (chain_id, sequence) =
                text.rsplit_once('=').map_or((None, text), |(id, n)| (Some(id.into()), n));
            Some(Start { chain_id, sequence: decimal(sequence)? })
        };
        take_expectations(args, &mut options)?;
        options.custody_key = args.path("--custody-key")?;
        options.checkpoint = args.path("--checkpoint")?;
        options.accept_earlier_findings = args.number("--accept-earlier-findings")?;
        options.from_sequence = args.each("--from-sequence", "N or CHAIN_ID=N", start)?;
        options.period = args.text("--period")?.map(|text| text.parse()).transpose()?;
        options.threads = args.threads()?;
        let max_findings = args.one("--max-findings", "a whole number or all", most_findings)?;
        Ok(Self { files, options, max_findings })
    }

    pub fn inputs(&self) -> Vec<Input<'static>> {
        self.files.iter().map(|file| input(file)).collect()
    }

    /// Every file and folder that the run reads.
    pub fn paths(&self) -> Vec<&Path> {
        let others = self.options.custody_key.iter().chain(&self.options.checkpoint);
        self.files.iter().chain(others).map(PathBuf::as_path).collect()
    }
}

pub fn input(file: &Path) -> Input<'static> {
    if file == Path::new("-") { Input::stdin() } else { Input::path(file) }
}

/// With a mode and no file, the input is standard input.
fn files(args: &mut Args, has_mode: bool) -> Result<Vec<PathBuf>, Error> {
    let mut files = expanded(args.operands().into_iter().map(PathBuf::from))?;
    if has_mode && files.is_empty() {
        files.push("-".into());
    }
    refuse_stdin_twice(files.iter().map(PathBuf::as_path))?;
    Ok(files)
}

/// The files that these words name, on a system whose shell has not expanded them.
pub fn expanded(words: impl IntoIterator<Item = PathBuf>) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for word in words {
        files.extend(if cfg!(windows) { wildcard::expand(&word)? } else { vec![word] });
    }
    Ok(files)
}

pub fn refuse_stdin_twice<'a>(files: impl IntoIterator<Item = &'a Path>) -> Result<(), Error> {
    if files.into_iter().filter(|file| *file == Path::new("-")).count() > 1 {
        return Err(Error::usage("standard input can be read only once"));
    }
    Ok(())
}

/// The value of `--max-findings`.
pub fn most_findings(text: &str) -> Option<usize> {
    if text == "all" { Some(usize::MAX) } else { decimal(text) }
}

fn take_expectations(args: &mut Args, options: &mut Options) -> Result<(), Error> {
    const HEX: &str = "64 lower-case hex digits";
    const WHOLE: &str = "a whole number of 0 or more";
    let expected = &mut options.expected;
    expected.thresholds_digest = args.one("--expected-thresholds-digest", HEX, Digest::from_hex)?;
    expected.thresholds_loaded = args.switch("--require-thresholds-loaded")?;
    expected.settled = args.switch("--require-settled")?;
    expected.refusal_hashes = args.each("--expected-refusal-hash", HEX, Digest::from_hex)?;
    expected.refusal_count = args.number("--expected-refusal-count")?;
    expected.publish_failures = args.number("--publish-failures")?;
    expected.fence_epochs = args.each("--expected-fence-epoch", WHOLE, decimal)?;
    expected.genesis = args.switch("--require-genesis")?;
    expected.record_hashes = args.each("--expected-record-hash", HEX, Digest::from_hex)?;
    expected.head_hashes = args.each("--expected-head-hash", HEX, Digest::from_hex)?;
    Ok(())
}

/// The seven identity flags, or else the names of those that are missing.
pub fn identity(args: &mut Args) -> Result<Result<Identity, String>, Error> {
    let mut missing = Vec::new();
    let mut text = |flag| {
        let given = args.text(flag)?;
        missing.extend(given.is_none().then_some(flag));
        Ok(given.unwrap_or_default())
    };
    let identity = Identity {
        provider_id: text("--provider-id")?,
        adapter_author_org: text("--adapter-author-org")?,
        counterparty_org: text("--counterparty-org")?,
        adapter_version: text("--adapter-version")?,
        adapter_commit: text("--adapter-commit")?,
        runner_org: text("--runner-org")?,
        runner_identity: text("--runner-identity")?,
    };
    if !missing.is_empty() {
        return Ok(Err(missing.join(", ")));
    }
    identity.validate()?;
    Ok(Ok(identity))
}
