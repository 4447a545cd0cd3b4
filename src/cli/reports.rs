//! The commands `verify-report`, `audience` and `attest`.

use super::args::Args;
use crate::verdict::Error;

pub const VERIFY_REPORT_HELP: &str = "";
pub const AUDIENCE_HELP: &str = "";
pub const ATTEST_HELP: &str = "";

pub fn verify_report(_: &mut Args) -> Result<u8, Error> {
    Err(Error::usage("not built yet"))
}

pub use verify_report as audience;
pub use verify_report as attest;
