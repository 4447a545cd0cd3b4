//! The `prove` command.

use super::args::Args;
use crate::verdict::Error;

pub const HELP: &str = "";

pub fn run(_: &mut Args) -> Result<u8, Error> {
    Err(Error::usage("not built yet"))
}
