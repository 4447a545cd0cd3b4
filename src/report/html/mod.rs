//! An audit as one self-contained page (SPEC.md, "OSCAL and HTML").

mod standing;

use std::io::{self, Write};

pub use standing::Standing;

use super::summary;
use super::wording::printable;
use crate::verify::Audit;

pub fn write(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    let headline = printable(&summary::headline(audit)).replace('&', "&amp;").replace('<', "&lt;");
    writeln!(
        out,
        "<!DOCTYPE html>\n<meta charset=utf-8>\n<title>sealcheck</title>\n<h1>{headline}</h1>"
    )
}
