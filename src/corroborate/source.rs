//! The files that a corroboration reads, and places in them.

use crate::input::{Input, InputDigest, Log};
use crate::json::{Json, Kind, Value};
use crate::verdict::Error;

/// Where a document or an entry stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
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
}

impl Sources {
    /// Has `examine` read each object of `input`, on any thread, and gives the facts to `fold` in order.
    pub(super) fn read<Scratch: Default, Fact>(
        &mut self,
        (flag, input): (&'static str, Input),
        threads: usize,
        examine: impl Fn(Value, Place, &mut Scratch) -> Result<Fact, String> + Sync,
        mut fold: impl FnMut(Fact) + Send,
    ) -> Result<(), Error> {
        let file = self.files.len();
        self.files.push(input.name());
        let digests = Log::new(vec![input]).check(
            threads,
            |entry, scratch, facts| {
                let place = Place { file, line: Some(entry.line) };
                facts.push(Some(examine(object(entry.value)?, place, scratch)?));
                Ok(())
            },
            |facts, _, _| {
                facts.iter_mut().filter_map(Option::take).for_each(&mut fold);
                Ok(())
            },
        )?;
        self.inputs.extend(digests.into_iter().map(|digest| (flag, digest)));
        Ok(())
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
