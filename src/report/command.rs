//! The command that repeats a run, as a POSIX shell reads it.

use super::wording::printable;
use crate::json::Json;
use crate::rule::Mode;
use crate::verify::Audit;

/// It has every option that can decide the verdict or the sample.
pub fn command(audit: &Audit) -> String {
    let given = &audit.given;
    let mut words = vec!["sealcheck".to_owned(), "verify".into()];
    words.extend(
        given.mode.filter(|&mode| mode != Mode::Archive).map(|it| format!("--{}", it.name())),
    );
    words.extend(given.inputs.iter().map(|path| path.as_deref().map_or("-".into(), file)));

    let Json::Object(options) = &audit.options else { return words.join(" ") };
    for (option, value) in options {
        let flag = format!("--{}", option.replace('_', "-"));
        let values = match (option.as_str(), value) {
            (_, Json::Bool(_)) => {
                words.push(flag);
                continue;
            }
            // The result names these two by their digests.
            ("custody_key", _) => vec![given.custody_key.clone()],
            ("checkpoint", _) => vec![given.checkpoint.clone()],
            ("period", Json::Array(days)) => vec![Vec::from_iter(days.iter().map(text)).join("..")],
            (_, Json::Array(values)) => values.iter().map(text).collect(),
            (_, Json::Object(starts)) => {
                starts.iter().map(|(chain, start)| format!("{chain}={}", text(start))).collect()
            }
            (_, value) => vec![text(value)],
        };
        words.extend(values.iter().map(|value| with_value(&flag, value)));
    }
    if let Some(sampler) = &audit.views.sampler {
        words.push(format!("--sample {}", sampler.asked.size));
        words.push(with_value("--seed", &sampler.asked.seed));
    }
    words.join(" ")
}

fn text(value: &Json) -> String {
    if let Json::String(text) = value { text.to_string() } else { value.compact() }
}

/// A word that starts with a dash would be taken for a flag, or for standard input.
fn file(path: &str) -> String {
    word(&if path.starts_with('-') { format!("./{path}") } else { path.into() })
}

fn with_value(flag: &str, value: &str) -> String {
    format!("{flag}{}{}", if value.starts_with('-') { '=' } else { ' ' }, word(value))
}

/// `text` as one word, in characters that all show.
fn word(text: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-./:=".contains(&byte);
    if !text.is_empty() && !text.starts_with('=') && text.bytes().all(is_plain) {
        text.into()
    } else if printable(text) == text {
        format!("'{}'", text.replace('\'', r"'\''"))
    } else {
        let spell =
            |byte| if is_plain(byte) { char::from(byte).into() } else { format!("\\{byte:03o}") };
        format!("$'{}'", String::from_iter(text.bytes().map(spell)))
    }
}
