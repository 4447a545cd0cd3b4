//! The register: every finding, as a row for a spreadsheet (SPEC.md, "The register").

use std::fmt::{Display, Write as _};
use std::io::{self, Write};

use super::finding::Finding;
use super::wording::printable;
use crate::json::Json;
use crate::verify::Audit;

const HEADER: &str = "incident,time,rule,clause,undecided,action,amount,trace_id,seal,debit,\
                      chain_id,sequence,file,line,message";

pub fn write(out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
    let kept = audit.findings.kept();
    if (kept.len() as u64) < audit.findings.counts().total() {
        return Err(io::Error::other(
            "the register has every finding, so the run needs a max_findings of usize::MAX",
        ));
    }
    write!(out, "{HEADER}\r\n")?;
    audit.render_each(kept, write_row, |row| out.write_all(row.as_bytes()))
}

fn write_row(finding: &Finding, out: &mut String) {
    fn own(value: Option<impl Display>, out: &mut String) {
        _ = value.map(|value| write!(out, "{value}"));
        out.push(',');
    }
    fn from_log(text: Option<&str>, out: &mut String) {
        out.push_str(&cell(text));
        out.push(',');
    }
    own(Some(finding.incident), out);
    own(finding.time, out);
    own(Some(finding.rule.name()), out);
    own(Some(finding.clause), out);
    own(Some(finding.undecided), out);
    from_log(finding.action().as_deref(), out);
    own(finding.amount.map(|amount| Json::from(amount).compact()), out);
    from_log(finding.trace_id().as_deref(), out);
    from_log(finding.seal().as_deref(), out);
    from_log(finding.debit().as_deref(), out);
    from_log(finding.chain_id, out);
    own(finding.sequence, out);
    from_log(finding.location.map(|location| location.file), out);
    own(finding.location.and_then(|location| location.line), out);
    out.push_str(&cell(Some(finding.message)));
    out.push_str("\r\n");
}

/// Text that may come from a log, on one line, in a form that no spreadsheet takes for a formula.
fn cell(text: Option<&str>) -> String {
    let mut cell = String::new();
    // Where lists are separated by semicolons, a spreadsheet starts a cell after each of those.
    for part in printable(text.unwrap_or("")).split_inclusive(';') {
        let start = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        if start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
            cell.push('\'');
        }
        cell.push_str(part);
    }
    let needs_quotes = cell.bytes().any(|byte| matches!(byte, b',' | b'"' | b';'));
    if needs_quotes { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell }
}

#[cfg(test)]
mod tests {
    use super::cell;

    #[test]
    fn no_text_becomes_a_formula_or_a_further_cell() {
        for (text, due) in [
            ("pay", "pay"),
            ("déjà-vu", "déjà-vu"),
            ("=1+1", "'=1+1"),
            ("  @SUM(A1)", "'  @SUM(A1)"),
            ("-2+3", "'-2+3"),
            ("\t+1", r"\t+1"),
            ("a\r\n=1", r"a\r\n=1"),
            ("a,=1", r#""a,=1""#),
            ("a;=1", r#""a;'=1""#),
            (r#"=A("b")"#, r#""'=A(""b"")""#),
        ] {
            assert_eq!(cell(Some(text)), due);
        }
    }
}
