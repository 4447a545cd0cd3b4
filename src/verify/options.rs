//! What a run is asked to do, and the part of that which goes into its evidence.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use crate::crypto::Digest;
use crate::evidence::keys::Keys;
use crate::json::{Json, MAX_WHOLE, Value};
use crate::period::Period;
use crate::rule::Mode;
use crate::rules::Expectations;
use crate::verdict::Error;

/// The options of [`verify`](crate::verify()). Start from [`Options::default`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// `--trace` or `--stream`. By default the input decides.
    pub mode: Option<Mode>,
    /// What a stream or archive must also show.
    pub expected: Expectations,
    /// `--custody-key`: the file of public keys that an archive is signed with.
    pub custody_key: Option<PathBuf>,
    /// The content of such a file. No file is then read, and `custody_key` is only a name for it.
    pub custody_key_bytes: Option<Vec<u8>>,
    /// `--checkpoint`: the state that the previous period left.
    pub checkpoint: Option<PathBuf>,
    /// The content of such a file. No file is then read, and `checkpoint` is only a name for it.
    pub checkpoint_bytes: Option<Vec<u8>>,
    /// `--accept-earlier-findings`: the number that the checkpoint holds, once it is reviewed.
    pub accept_earlier_findings: Option<u64>,
    /// `--from-sequence`: where the audit starts, when there is no checkpoint.
    pub from_sequence: Vec<Start>,
    /// `--period`: the days of an archive that are audited, and shown to be complete.
    pub period: Option<Period>,
    /// `--max-findings`: how many are listed, 1,000 by default. All are counted.
    pub max_findings: usize,
    /// `--sample` and `--seed`. It decides nothing.
    pub sample: Option<Sampling>,
    /// `--threads`. The default, 0, is one a core. It never changes the result.
    pub threads: usize,
    /// Called now and then with the number of bytes that have been checked.
    /// [`Options::on_progress`] takes a closure that holds state.
    pub progress: Option<fn(u64)>,
    pub(crate) observer: Option<Observer>,
}

#[derive(Clone)]
pub(crate) struct Observer(Arc<dyn Fn(u64) + Send + Sync>);

impl fmt::Debug for Observer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a closure")
    }
}

/// A declared start. Earlier records are only context, and nothing is claimed of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Start {
    /// Needed for an archive, and only there.
    pub chain_id: Option<String>,
    /// The first sequence that is audited.
    pub sequence: u64,
}

/// Asks for the `size` consumed seals that have the smallest SHA-256 of `seed:seal_ref`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sampling {
    /// How many seals to draw.
    pub size: usize,
    /// Any text that the audited party could not know beforehand.
    pub seed: String,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            mode: None,
            expected: Expectations::default(),
            custody_key: None,
            custody_key_bytes: None,
            checkpoint: None,
            checkpoint_bytes: None,
            accept_earlier_findings: None,
            from_sequence: Vec::new(),
            period: None,
            max_findings: 1000,
            sample: None,
            threads: 0,
            progress: None,
            observer: None,
        }
    }
}

impl Options {
    /// Has `observer` called now and then, from any thread, with the number of bytes checked.
    pub fn on_progress(&mut self, observer: impl Fn(u64) + Send + Sync + 'static) {
        self.observer = Some(Observer(Arc::new(observer)));
    }

    pub(super) fn report_progress(&self, bytes: u64) {
        self.progress.inspect(|progress| progress(bytes));
        self.observer.as_ref().inspect(|observer| observer.0(bytes));
    }

    pub(crate) fn has_keys(&self) -> bool {
        self.custody_key.is_some() || self.custody_key_bytes.is_some()
    }

    pub(crate) fn has_checkpoint(&self) -> bool {
        self.checkpoint.is_some() || self.checkpoint_bytes.is_some()
    }

    pub(super) fn read_keys(&self) -> Result<Option<Keys>, Error> {
        match &self.custody_key_bytes {
            Some(bytes) => Keys::from_bytes(&name_or(&self.custody_key, "<keys>"), bytes).map(Some),
            None => self.custody_key.as_deref().map(Keys::read).transpose(),
        }
    }

    /// Refuses to accept findings that there never were: that is the wrong checkpoint.
    pub(super) fn fit_earlier(&self, earlier_findings: u64) -> Result<(), Error> {
        match self.accept_earlier_findings {
            Some(accepted @ 1..) if earlier_findings == 0 => Err(Error::usage(format!(
                "--accept-earlier-findings {accepted} is given, but the checkpoint holds no finding"
            ))),
            _ => Ok(()),
        }
    }

    /// A flag whose number a result would round, since JSON holds none above 2^53 - 1.
    fn oversized_flag(&self) -> Option<String> {
        fn is_oversized(value: &Json) -> bool {
            match value {
                Json::Number(number) => *number > MAX_WHOLE as f64,
                Json::Array(elements) => elements.iter().any(is_oversized),
                Json::Object(members) => members.iter().any(|(_, value)| is_oversized(value)),
                _ => false,
            }
        }
        if self.sample.as_ref().is_some_and(|sample| sample.size as u64 > MAX_WHOLE) {
            return Some(flag("sample"));
        }
        let Json::Object(given) = self.evidence(None, None) else { return None };
        given.iter().find(|(_, value)| is_oversized(value)).map(|(name, _)| flag(name))
    }

    /// A flag that is given and that a trace has no use for.
    pub(super) fn stream_flag(&self) -> Option<String> {
        let others =
            [("custody_key", self.has_keys()), ("from_sequence", !self.from_sequence.is_empty())];
        let others = others.into_iter().filter(|(_, is_given)| *is_given).map(|(name, _)| name);
        let first =
            expectations(&self.expected).into_iter().map(|(name, _)| name).chain(others).next();
        first.map(flag)
    }

    /// The start that is declared for `chain`. A plain stream's chain has the empty name.
    pub(super) fn start_of(&self, chain: &str) -> Option<u64> {
        let is_its = |start: &&Start| start.chain_id.as_deref().unwrap_or("") == chain;
        self.from_sequence.iter().find(is_its).map(|start| start.sequence)
    }

    /// Whether a folder is to be an archive, whatever it holds.
    pub(super) fn is_for_archive(&self) -> bool {
        self.has_keys() || self.period.is_some() || self.mode == Some(Mode::Archive)
    }

    /// Whether any option about evidence is given.
    pub(crate) fn is_given(&self) -> bool {
        let periods = self.has_checkpoint()
            || self.accept_earlier_findings.is_some()
            || self.period.is_some();
        self.mode.is_some() || self.stream_flag().is_some() || periods
    }

    /// Refuses what would have to be ignored in `mode`.
    pub(super) fn fit(&self, mode: Mode) -> Result<(), Error> {
        if let Some(flag) = self.oversized_flag() {
            return Err(Error::usage(format!("{flag} takes no number above {MAX_WHOLE}")));
        }
        let starts = &self.from_sequence;
        let mut chains: Vec<_> = starts.iter().map(|start| &start.chain_id).collect();
        chains.sort();
        Err(Error::usage(match (mode, self.stream_flag()) {
            (Mode::Trace | Mode::Stream, _) if self.period.is_some() => {
                "--period applies to an archive: only a signed batch can show that none is missing"
                    .into()
            }
            (Mode::Trace, Some(flag)) => {
                format!("{flag} applies to a stream, and this input is read as a trace")
            }
            (Mode::Stream, _) if self.expected.head_hashes.len() > 1 => {
                "a stream has one head, so --expected-head-hash may be given only once".into()
            }
            _ if chains.iter().any(|chain| chain.is_some() != (mode == Mode::Archive)) => {
                "--from-sequence takes N for a stream, and CHAIN_ID=N for an archive".into()
            }
            _ if chains.windows(2).any(|pair| pair[0] == pair[1]) => {
                "--from-sequence may be given only once for a chain".into()
            }
            _ if self.has_checkpoint() && !starts.is_empty() => {
                "--from-sequence and --checkpoint both say where to start; give one".into()
            }
            _ if !self.has_checkpoint() && self.accept_earlier_findings.is_some() => {
                "--accept-earlier-findings needs --checkpoint".into()
            }
            _ => return Ok(()),
        }))
    }

    /// The options that can decide a verdict and are given, with files by their digests.
    pub(super) fn evidence(&self, keys: Option<Digest>, checkpoint: Option<Digest>) -> Json {
        let mut starts: Vec<_> = self
            .from_sequence
            .iter()
            .map(|start| (start.chain_id.clone(), start.sequence))
            .collect();
        starts.sort();
        let from_sequence = match starts[..] {
            [] => Json::Null,
            [(None, sequence)] => sequence.into(),
            _ => Json::object(
                starts.into_iter().map(|(chain, at)| (chain.unwrap_or_default(), at.into())),
            ),
        };
        let trust = given([
            ("custody_key", keys.to_option()),
            ("checkpoint", checkpoint.to_option()),
            ("accept_earlier_findings", self.accept_earlier_findings.into()),
            ("from_sequence", from_sequence),
            (
                "period",
                self.period
                    .map(|it| Json::array([it.first(), it.last()].map(|day| day.to_string())))
                    .into(),
            ),
        ]);
        Json::object(expectations(&self.expected).into_iter().chain(trust))
    }
}

pub(super) fn name_or(path: &Option<PathBuf>, otherwise: &str) -> String {
    path.as_ref().map_or(otherwise.into(), |path| path.display().to_string())
}

fn flag(option: &str) -> String {
    format!("--{}", option.replace('_', "-"))
}

fn given<const N: usize>(options: [(&'static str, Json); N]) -> Vec<(&'static str, Json)> {
    let unset = [Json::Null, Json::Bool(false), Json::Array(Vec::new())];
    options.into_iter().filter(|(_, value)| !unset.contains(value)).collect()
}

/// The value of an option, as a result's `evidence` holds it.
trait OptionValue: Sized {
    fn to_option(&self) -> Json;
    fn from_option(value: Value) -> Option<Self>;
}

impl OptionValue for bool {
    fn to_option(&self) -> Json {
        (*self).into()
    }

    fn from_option(value: Value) -> Option<Self> {
        value.as_bool()
    }
}

impl OptionValue for u64 {
    fn to_option(&self) -> Json {
        (*self).into()
    }

    fn from_option(value: Value) -> Option<Self> {
        value.as_whole()
    }
}

impl OptionValue for Digest {
    fn to_option(&self) -> Json {
        self.to_string().into()
    }

    fn from_option(value: Value) -> Option<Self> {
        Self::from_hex(value.as_str()?)
    }
}

impl<T: OptionValue> OptionValue for Option<T> {
    fn to_option(&self) -> Json {
        self.as_ref().map(T::to_option).into()
    }

    fn from_option(value: Value) -> Option<Self> {
        T::from_option(value).map(Some)
    }
}

impl<T: OptionValue> OptionValue for Vec<T> {
    fn to_option(&self) -> Json {
        Json::array(self.iter().map(T::to_option))
    }

    fn from_option(value: Value) -> Option<Self> {
        value.as_array()?.map(T::from_option).collect()
    }
}

/// Writes each expectation under its flag's name, and reads it back, from one list.
macro_rules! expectations_as_options {
    ($($field:ident $name:literal,)+) => {
        fn expectations(Expectations { $($field),+ }: &Expectations) -> Vec<(&'static str, Json)> {
            given([$(($name, $field.to_option())),+])
        }

        impl Expectations {
            /// Their names among a result's `options`.
            pub(crate) const NAMES: &[&str] = &[$($name),+];

            /// Adds those in a saved result's `options` that are not set here.
            /// They can only add findings.
            pub(crate) fn or_saved(self, options: Value) -> Option<Self> {
                Some(Self {
                    $($field: match options.get($name) {
                        Some(saved) if self.$field == Self::default().$field => OptionValue::from_option(saved)?,
                        _ => self.$field,
                    }),+
                })
            }
        }
    };
}

expectations_as_options! {
    thresholds_digest "expected_thresholds_digest",
    thresholds_loaded "require_thresholds_loaded",
    settled "require_settled",
    refusal_hashes "expected_refusal_hash",
    refusal_count "expected_refusal_count",
    publish_failures "publish_failures",
    fence_epochs "expected_fence_epoch",
    genesis "require_genesis",
    head_hashes "expected_head_hash",
    record_hashes "expected_record_hash",
}
