//! The JSON that we write: a tree to build it in, and its layouts.

use std::io;

use super::canonical::{canonical_number, write_string};
use super::document::Document;
use super::node::Kind;
use super::value::Value;

/// A value under construction. Members keep the order in which they are given.
#[derive(Clone, Debug, PartialEq)]
pub enum Json {
    Null,
    Bool(bool),
    Number(f64),
    String(String),
    Array(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl Json {
    pub fn object<N: Into<String>>(members: impl IntoIterator<Item = (N, Json)>) -> Self {
        Self::Object(members.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }

    pub fn array<T: Into<Json>>(elements: impl IntoIterator<Item = T>) -> Self {
        Self::Array(elements.into_iter().map(Into::into).collect())
    }

    /// On one line, in ASCII, with no spaces.
    pub fn compact(&self) -> String {
        let mut out = String::new();
        self.write(None, &mut out);
        out
    }

    /// Indented by two spaces, in ASCII, with a final newline.
    pub fn pretty(&self) -> String {
        let mut out = String::new();
        self.write(Some(0), &mut out);
        out + "\n"
    }

    /// The RFC 8785 form, by way of the parser, so that there is one definition of it.
    pub fn canonical(&self) -> String {
        let mut document = Document::default();
        document.parse(&self.compact()).expect("we write strict JSON").canonical()
    }

    /// `depth` is that of the indentation, if there is any.
    fn write(&self, depth: Option<usize>, out: &mut String) {
        let inner = depth.map(|depth| depth + 1);
        match self {
            Self::Null => out.push_str("null"),
            Self::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
            Self::Number(number) => canonical_number(*number, out),
            Self::String(text) => ascii_string(text, out),
            Self::Array(elements) => {
                out.push('[');
                for (i, element) in elements.iter().enumerate() {
                    start_item(i == 0, None, inner, out);
                    element.write(inner, out);
                }
                close(']', elements.is_empty(), depth, out);
            }
            Self::Object(members) => {
                out.push('{');
                for (i, (name, value)) in members.iter().enumerate() {
                    start_item(i == 0, Some(name), inner, out);
                    value.write(inner, out);
                }
                close('}', members.is_empty(), depth, out);
            }
        }
    }
}

/// Writes the layout of [`Json::pretty`] piece by piece, for a document too large to build.
/// Each piece has a `name` inside an object, and none elsewhere.
pub struct Pretty<'a> {
    out: &'a mut dyn io::Write,
    piece: String,
    /// The closing bracket of each open container, and whether it is still empty.
    open: Vec<(char, bool)>,
}

impl<'a> Pretty<'a> {
    pub fn new(out: &'a mut dyn io::Write) -> Self {
        Self { out, piece: String::new(), open: Vec::new() }
    }

    pub fn open_object(&mut self, name: Option<&str>) {
        self.start(name);
        self.piece.push('{');
        self.open.push(('}', true));
    }

    pub fn open_array(&mut self, name: Option<&str>) {
        self.start(name);
        self.piece.push('[');
        self.open.push((']', true));
    }

    pub fn value(&mut self, name: Option<&str>, value: &Json) {
        self.start(name);
        value.write(Some(self.open.len()), &mut self.piece);
    }

    /// The depth at which the next piece will stand.
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// An element that [`ObjectText`] has laid out for [`Self::depth`].
    pub fn element(&mut self, text: &str) -> io::Result<()> {
        self.start(None);
        self.pass_on()?;
        self.out.write_all(text.as_bytes())
    }

    /// Ends the innermost container, and passes on what has been written so far.
    pub fn close(&mut self) -> io::Result<()> {
        if let Some((bracket, is_empty)) = self.open.pop() {
            close(bracket, is_empty, Some(self.open.len()), &mut self.piece);
        }
        self.piece.push_str(if self.open.is_empty() { "\n" } else { "" });
        self.pass_on()
    }

    fn pass_on(&mut self) -> io::Result<()> {
        self.out.write_all(self.piece.as_bytes())?;
        self.piece.clear();
        Ok(())
    }

    fn start(&mut self, name: Option<&str>) {
        let depth = self.open.len();
        if let Some((_, is_empty)) = self.open.last_mut() {
            start_item(std::mem::take(is_empty), name, Some(depth), &mut self.piece);
        }
    }
}

/// Writes one object in the layout of [`Json::pretty`], with no tree and no copy of its texts.
///
/// A result may list millions. Its methods are inlined so that each name is escaped when compiled.
pub struct ObjectText<'a> {
    out: &'a mut String,
    /// That of its members.
    depth: usize,
    is_empty: bool,
}

impl ObjectText<'_> {
    /// Appends the object that stands at `depth` and has the members that `fill` gives.
    #[inline(always)]
    pub fn write(out: &mut String, depth: usize, fill: impl FnOnce(&mut ObjectText)) {
        out.push('{');
        let mut object = ObjectText { out, depth: depth + 1, is_empty: true };
        fill(&mut object);
        close('}', object.is_empty, Some(depth), object.out);
    }

    #[inline(always)]
    pub fn value(&mut self, name: &str, value: &Json) {
        self.start(name);
        value.write(Some(self.depth), self.out);
    }

    /// A string, or `null`.
    #[inline(always)]
    pub fn text(&mut self, name: &str, text: Option<&str>) {
        self.start(name);
        match text {
            Some(text) => ascii_string(text, self.out),
            None => Json::Null.write(None, self.out),
        }
    }

    #[inline(always)]
    pub fn object(&mut self, name: &str, fill: impl FnOnce(&mut ObjectText)) {
        self.start(name);
        Self::write(self.out, self.depth, fill);
    }

    #[inline(always)]
    fn start(&mut self, name: &str) {
        start_item(std::mem::take(&mut self.is_empty), Some(name), Some(self.depth), self.out);
    }
}

#[inline(always)]
fn start_item(is_first: bool, name: Option<&str>, depth: Option<usize>, out: &mut String) {
    if !is_first {
        out.push(',');
    }
    new_line(depth, out);
    if let Some(name) = name {
        ascii_string(name, out);
        out.push(':');
        if depth.is_some() {
            out.push(' ');
        }
    }
}

fn close(bracket: char, is_empty: bool, depth: Option<usize>, out: &mut String) {
    new_line(depth.filter(|_| !is_empty), out);
    out.push(bracket);
}

#[inline(always)]
fn new_line(depth: Option<usize>, out: &mut String) {
    if let Some(depth) = depth {
        out.push('\n');
        // One piece of a fixed length takes no call to copy.
        let end = out.len() + 2 * depth;
        while out.len() < end {
            out.push_str("                ");
        }
        out.truncate(end);
    }
}

/// Escapes all but printable ASCII, so that the JSON is safe to show in a terminal.
#[inline(always)]
fn ascii_string(text: &str, out: &mut String) {
    write_string(text, |byte| byte > b'~', out);
}

impl From<bool> for Json {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<f64> for Json {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<u64> for Json {
    fn from(number: u64) -> Self {
        Self::Number(number as f64)
    }
}

impl From<i64> for Json {
    fn from(number: i64) -> Self {
        Self::Number(number as f64)
    }
}

impl From<usize> for Json {
    fn from(number: usize) -> Self {
        Self::Number(number as f64)
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}

impl From<String> for Json {
    fn from(text: String) -> Self {
        Self::String(text)
    }
}

impl<T: Into<Json>> From<Option<T>> for Json {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl From<Value<'_>> for Json {
    fn from(value: Value) -> Self {
        match value.kind() {
            Kind::Null => Self::Null,
            Kind::False | Kind::True => value.as_bool().into(),
            Kind::Number => value.as_f64().into(),
            Kind::String => value.as_str().into(),
            Kind::Array => Self::array(value.children()),
            Kind::Object => Self::object(value.members().map(|(name, value)| (name, value.into()))),
        }
    }
}
