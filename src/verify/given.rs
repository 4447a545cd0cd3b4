//! How a run was asked for, so that a reader can be told how to repeat it.

use super::options::{Options, name_or};
use crate::input::Input;
use crate::rule::Mode;

#[derive(Default)]
pub struct Given {
    /// The paths, before any folder was listed. `None` is a reader.
    pub inputs: Vec<Option<String>>,
    /// Unless the input was to decide.
    pub mode: Option<Mode>,
    /// For bytes with no name, these two are words that stand for a file.
    pub custody_key: String,
    pub checkpoint: String,
    /// 0 is one a core.
    pub threads: usize,
}

impl Given {
    pub fn of(inputs: &[Input], options: &Options) -> Self {
        let path = |input: &Input| matches!(input, Input::Path(_)).then(|| input.name());
        Self {
            inputs: inputs.iter().map(path).collect(),
            mode: options.mode,
            custody_key: name_or(&options.custody_key, "KEY_FILE"),
            checkpoint: name_or(&options.checkpoint, "CHECKPOINT_FILE"),
            threads: options.threads,
        }
    }
}
