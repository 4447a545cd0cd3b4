//! The files that a corroboration reads, and places in them.

use crate::input::{Input, InputDigest, Log};
use crate::json::{Json, Kind, Value};
use crate::memory::{WORTH_ASKING, require_room};
use crate::verdict::{Error, ErrorKind};

/// The bytes that a document or a call takes in the tables of pairing, or as a finding.
const ROOM_TO_JUDGE_ONE: usize = 320;

/// Where a document or an entry stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FileLine {
    /// Its number in [`Sources::files`].
    pub file: usize,
    /// An archive's attestation is a whole file, and has none.
    pub line: Option<u64>,
}

#[derive(Default)]
pub struct Sources {
    /// The name of every file, in the order read.
    pub files: Vec<String>,
    /// Each input, with the flag that gave it, spelt as in a result.
    pub inputs: Vec<(&'static str, InputDigest)>,
    /// How many documents and entries are kept until the end.
    held: usize,
}

impl Sources {
    /// Has `examine` read each object of `input`, on any thread. Then gives the facts, in order, to
    /// `fold`, which says whether it keeps anything of them.
    pub(super) fn read<Scratch: Default, Fact>(
        &mut self,
        (flag, input): (&'static str, Input),
        threads: usize,
        examine: impl Fn(Value, FileLine, &mut Scratch) -> Result<Fact, String> + Sync,
        mut fold: impl FnMut(Fact) -> bool + Send,
    ) -> Result<(), Error> {
        let file = self.files.len();
        self.files.push(input.name());
        let digests = Log::new(vec![input]).check(
            threads,
            |entry, scratch, facts| {
                let place = FileLine { file, line: Some(entry.line) };
                facts.push(Some(examine(object(entry.value)?, place, scratch)?));
                Ok(())
            },
            |facts, _, _| {
                let kept = facts.iter_mut().filter_map(Option::take).map(&mut fold);
                self.hold(kept.filter(|&is_kept| is_kept).count())
            },
        )?;
        self.inputs.extend(digests.into_iter().map(|digest| (flag, digest)));
        Ok(())
    }

    /// Makes sure that there is room to go on, and to judge all that is held with `more` added.
    pub(super) fn hold(&mut self, more: usize) -> Result<(), Error> {
        self.held += more;
        require_room(WORTH_ASKING + self.held * ROOM_TO_JUDGE_ONE).map_err(|_| {
            let cause = format!("out of memory after {} documents and entries", self.held);
            Error::new(ErrorKind::Exhausted, cause).and("corroborate a shorter period")
        })
    }

    /// The digests of the inputs, by flag.
    pub(super) fn evidence(&self) -> Json {
        Json::object(self.inputs.chunk_by(|a, b| a.0 == b.0).map(|of_flag| {
            (of_flag[0].0, Json::array(of_flag.iter().map(|(_, input)| input.sha256.to_string())))
        }))
    }
}

pub fn object(value: Value<'_>) -> Result<Value<'_>, String> {
    // A string may be a seal, which is not to be shown.
    let found = || if value.kind() == Kind::String { "a string".into() } else { value.describe() };
    value.as_object().ok_or_else(|| format!("an entry must be an object, not {}", found()))
}
