//! JSON to write, in the spellings that exports use and the crate's own writer never does.

use std::fmt::Write;

#[derive(Clone)]
pub enum Json {
    /// A number, a boolean or `null`.
    Bare(String),
    Text(String),
    List(Vec<Json>),
    Object(Members),
}

pub type Members = Vec<(&'static str, Json)>;

macro_rules! members {
    ($($name:ident: $value:expr),* $(,)?) => {
        vec![$((stringify!($name), $crate::json::Json::from($value))),*]
    };
}
pub(crate) use members;

macro_rules! conversions {
    ($($source:ty => $convert:expr),* $(,)?) => {
        $(impl From<$source> for Json {
            fn from(value: $source) -> Self {
                $convert(value)
            }
        })*
    };
}
conversions! {
    &str => |text: &str| Json::Text(text.into()),
    &String => |text: &String| Json::Text(text.clone()),
    String => Json::Text,
    Option<&String> => |text: Option<_>| text.map_or(Json::Bare("null".into()), Json::from),
    bool => bare,
    usize => bare,
    f64 => bare,
    Vec<Json> => Json::List,
    Members => Json::Object,
}

fn bare(value: impl ToString) -> Json {
    Json::Bare(value.to_string())
}

pub fn sorted(mut members: Members) -> Json {
    members.sort_by_key(|(name, _)| *name);
    Json::Object(members)
}

#[derive(Clone, Copy)]
pub struct Style {
    /// A space after `,` and `:`.
    pub spaced: bool,
    /// `\uXXXX` for all that is not ASCII.
    pub escaped: bool,
    /// One item a line, at this depth.
    pub indent: Option<usize>,
}

/// RFC 8785, for sorted members and the values that the workloads hold.
pub const COMPACT: Style = Style { spaced: false, escaped: false, indent: None };
/// The usual export.
pub const SPACED: Style = Style { spaced: true, escaped: true, indent: None };

impl Json {
    pub fn spelled(&self, style: Style) -> String {
        let mut out = String::with_capacity(2048);
        self.write(style, &mut out);
        out
    }

    fn write(&self, style: Style, out: &mut String) {
        match self {
            Self::Bare(text) => out.push_str(text),
            Self::Text(text) => quote(text, style, out),
            Self::List(items) => nest(['[', ']'], items.iter().map(|v| (None, v)), style, out),
            Self::Object(members) => {
                nest(['{', '}'], members.iter().map(|(name, v)| (Some(*name), v)), style, out);
            }
        }
    }
}

fn nest<'a>(
    [open, close]: [char; 2],
    items: impl Iterator<Item = (Option<&'a str>, &'a Json)>,
    style: Style,
    out: &mut String,
) {
    let inner = Style { indent: style.indent.map(|depth| depth + 1), ..style };
    let line = |style: Style| style.indent.map(|depth| format!("\n{}", "  ".repeat(depth)));
    out.push(open);
    for (i, (name, value)) in items.enumerate() {
        if i > 0 {
            out.push_str(if style.spaced && style.indent.is_none() { ", " } else { "," });
        }
        out.extend(line(inner));
        if let Some(name) = name {
            quote(name, style, out);
            out.push_str(if style.spaced { ": " } else { ":" });
        }
        value.write(inner, out);
    }
    out.extend(line(style));
    out.push(close);
}

/// No workload holds a control character.
fn quote(text: &str, style: Style, out: &mut String) {
    out.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            _ if c.is_ascii() || !style.escaped => out.push(c),
            _ => {
                for unit in c.encode_utf16(&mut [0; 2]) {
                    write!(out, "\\u{unit:04x}").unwrap();
                }
            }
        }
    }
    out.push('"');
}
