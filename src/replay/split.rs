//! Takes the findings out of a result's text, so that only one is ever parsed at a time.
//!
//! This judges no syntax. Every byte but the commas between findings goes on to the parser.

use std::io::{self, Write};

/// A result is written into this. It hands each finding's text to `take`, with the offset of the
/// byte that ends it.
pub struct Splitter<F> {
    take: F,
    /// The result with no findings. Their line ends stay, so that errors name the right line.
    rest: Vec<u8>,
    /// The text of the current finding, while the list of findings is open.
    finding: Option<Vec<u8>>,
    is_first_finding: bool,
    is_in_fields: bool,
    lexeme: Lexeme,
    depth: usize,
    offset: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Lexeme {
    Structure,
    String,
    Escape,
}

impl<F: FnMut(&[u8], usize)> Splitter<F> {
    pub fn new(take: F) -> Self {
        Self {
            take,
            rest: Vec::new(),
            finding: None,
            is_first_finding: true,
            is_in_fields: false,
            lexeme: Lexeme::Structure,
            depth: 0,
            offset: 0,
        }
    }

    /// How many bytes have not been handed on.
    pub fn held(&self) -> usize {
        self.rest.len() + self.finding.as_ref().map_or(0, Vec::len)
    }

    pub fn into_rest(self) -> Vec<u8> {
        self.rest
    }

    fn push(&mut self, byte: u8) {
        let is_structure = self.lexeme == Lexeme::Structure;
        match &mut self.finding {
            Some(finding) if is_structure && self.depth == 3 && b",]}".contains(&byte) => {
                let is_last = byte != b',';
                if !(self.is_first_finding && is_last && finding.trim_ascii().is_empty()) {
                    (self.take)(finding, self.offset);
                }
                self.rest.extend(finding.drain(..).filter(|&byte| byte == b'\n'));
                self.is_first_finding = false;
                if is_last {
                    self.finding = None;
                    self.rest.push(byte);
                }
            }
            Some(finding) => finding.push(byte),
            None => {
                if is_structure && self.depth == 1 && b"{[".contains(&byte) {
                    self.is_in_fields = self.follows_name(b"\"developer_fields\"");
                }
                let is_list = is_structure && self.depth == 2 && self.is_in_fields && byte == b'[';
                if is_list && self.follows_name(b"\"findings\"") {
                    self.finding = Some(Vec::new());
                }
                self.rest.push(byte);
            }
        }
        match (self.lexeme, byte) {
            (Lexeme::Structure, b'{' | b'[') => self.depth += 1,
            (Lexeme::Structure, b'}' | b']') => self.depth = self.depth.saturating_sub(1),
            (Lexeme::Structure, b'"') | (Lexeme::Escape, _) => self.lexeme = Lexeme::String,
            (Lexeme::String, b'\\') => self.lexeme = Lexeme::Escape,
            (Lexeme::String, b'"') => self.lexeme = Lexeme::Structure,
            _ => {}
        }
        self.offset += 1;
    }

    fn follows_name(&self, name: &[u8]) -> bool {
        let before_colon = self.rest.trim_ascii_end().strip_suffix(b":");
        before_colon.is_some_and(|text| text.trim_ascii_end().ends_with(name))
    }
}

impl<F: FnMut(&[u8], usize)> Write for Splitter<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        bytes.iter().for_each(|&byte| self.push(byte));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> (Vec<String>, String) {
        let mut findings = Vec::new();
        let mut splitter = Splitter::new(|finding: &[u8], end| {
            assert_eq!(finding, &text.as_bytes()[end - finding.len()..end]);
            findings.push(String::from_utf8(finding.into()).unwrap());
        });
        splitter.write_all(text.as_bytes()).unwrap();
        let rest = String::from_utf8(splitter.into_rest()).unwrap();
        (findings, rest)
    }

    #[test]
    fn only_the_list_of_findings_is_taken_out() {
        let result = |list: &str| {
            let decoy = r#""a":{"findings":[1]},"b":"\"developer_fields\":{""#;
            format!(
                r#"{{{decoy},"developer_fields" : {{"c":{{"findings":[2]}},"findings" :[{list}]}}}}"#
            )
        };
        let tricky = r#"{"m":"],\"}\\","n":[1,{}]}"#;
        assert_eq!(
            split(&result(&format!("{tricky},\n7"))),
            (vec![tricky.into(), "\n7".into()], result("\n"))
        );
        assert_eq!(split(&result(" ")), (vec![], result("")));
        assert_eq!(split(&result("1,")).0, ["1", ""], "the parser must see a stray comma");
    }
}
