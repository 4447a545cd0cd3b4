//! The command line, as flags that a command takes out one by one.

use std::ffi::OsString;
use std::path::PathBuf;
use std::str::FromStr;

use crate::Error;

/// The flags that take no value.
const SWITCHES: &[&str] = &[
    "--help",
    "--version",
    "--json",
    "--list",
    "--require-genesis",
    "--require-settled",
    "--require-thresholds-loaded",
];

/// What is left of the command line. Whatever no command takes is an error, never ignored.
pub struct Args {
    /// In order, each with its value. A flag that lacks one is refused when it is taken.
    flags: Vec<(String, Option<OsString>)>,
    /// Each with the number of flags before it.
    operands: Vec<(usize, OsString)>,
}

impl Args {
    pub fn new(words: impl IntoIterator<Item = OsString>) -> Self {
        let is_flag = |word: &OsString| word.len() > 1 && word.as_encoded_bytes()[0] == b'-';
        let (mut flags, mut operands) = (Vec::new(), Vec::new());
        let mut words = words.into_iter().peekable();
        while let Some(word) = words.next() {
            match word.to_str().filter(|_| is_flag(&word)) {
                None => operands.push((flags.len(), word)),
                Some("--") => operands.extend(words.by_ref().map(|word| (flags.len(), word))),
                Some("-h") => flags.push(("--help".into(), None)),
                Some(flag) => flags.push(match flag.split_once('=') {
                    Some((flag, value)) => (flag.into(), Some(value.into())),
                    None if SWITCHES.contains(&flag) => (flag.into(), None),
                    None => (flag.into(), words.next_if(|word| !is_flag(word))),
                }),
            }
        }
        Self { flags, operands }
    }

    /// The first value of a flag, which stays where it is.
    pub fn peek(&self, flag: &str) -> Option<&OsString> {
        self.flags.iter().find(|(name, _)| name == flag)?.1.as_ref()
    }

    pub fn switch(&mut self, flag: &str) -> Result<bool, Error> {
        let values = self.take(flag);
        if values.iter().any(Option::is_some) {
            return Err(Error::usage(format!("{flag} takes no value")));
        }
        Ok(!values.is_empty())
    }

    /// Every value of a flag that may be repeated. `wanted` says what `parse` accepts.
    pub fn each<T>(
        &mut self,
        flag: &str,
        wanted: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Vec<T>, Error> {
        let refuse = |value: &OsString| {
            Error::usage(format!("{flag} takes {wanted}, not {}", quoted(&value.to_string_lossy())))
        };
        let values = self.values(flag)?;
        values
            .iter()
            .map(|value| value.to_str().and_then(&parse).ok_or_else(|| refuse(value)))
            .collect()
    }

    /// The value of a flag that may be given once.
    pub fn one<T>(
        &mut self,
        flag: &str,
        wanted: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        at_most_one(flag, self.each(flag, wanted, parse)?)
    }

    pub fn text(&mut self, flag: &str) -> Result<Option<String>, Error> {
        self.one(flag, "text", |text| Some(text.into()))
    }

    pub fn number<T: FromStr>(&mut self, flag: &str) -> Result<Option<T>, Error> {
        self.one(flag, "a whole number of 0 or more", decimal)
    }

    pub fn path(&mut self, flag: &str) -> Result<Option<PathBuf>, Error> {
        Ok(at_most_one(flag, self.values(flag)?)?.map(PathBuf::from))
    }

    pub fn paths(&mut self, flag: &str) -> Result<Vec<PathBuf>, Error> {
        Ok(self.values(flag)?.into_iter().map(PathBuf::from).collect())
    }

    /// `--threads`, where 0 stands for its absence: one thread a core.
    pub fn threads(&mut self) -> Result<usize, Error> {
        let positive = |text: &str| decimal(text).filter(|&threads: &usize| threads > 0);
        Ok(self.one("--threads", "a whole number of 1 or more", positive)?.unwrap_or(0))
    }

    /// `--format`, which is the first of `formats` unless it is given.
    pub fn format<T: Copy>(
        &mut self,
        formats: &[T],
        name: fn(T) -> &'static str,
    ) -> Result<T, Error> {
        let known = |text: &str| formats.iter().copied().find(|&format| name(format) == text);
        let names = Vec::from_iter(formats.iter().copied().map(name)).join(", ");
        Ok(self.one("--format", &format!("one of {names}"), known)?.unwrap_or(formats[0]))
    }

    /// Makes operands of any values of `flag`, in their places, and says whether it was given.
    pub fn files_of(&mut self, flag: &str) -> bool {
        let places: Vec<_> = (0..self.flags.len()).filter(|&i| self.flags[i].0 == flag).collect();
        for (place, file) in places.iter().zip(self.take(flag)) {
            let after = self.operands.partition_point(|(before, _)| before <= place);
            self.operands.splice(after..after, file.map(|file| (place + 1, file)));
        }
        !places.is_empty()
    }

    /// Every value of `flag`, each with the operands that directly follow it.
    pub fn files_after(&mut self, flag: &str) -> Result<Vec<PathBuf>, Error> {
        let places: Vec<_> = (0..self.flags.len()).filter(|&i| self.flags[i].0 == flag).collect();
        let mut files = Vec::new();
        for (place, first) in places.into_iter().zip(self.values(flag)?) {
            let following = self.operands.extract_if(.., |(before, _)| *before == place + 1);
            files.push(first.into());
            files.extend(following.map(|(_, file)| PathBuf::from(file)));
        }
        Ok(files)
    }

    pub fn operand(&mut self) -> Option<OsString> {
        (!self.operands.is_empty()).then(|| self.operands.remove(0).1)
    }

    pub fn operands(&mut self) -> Vec<OsString> {
        self.operands.drain(..).map(|(_, operand)| operand).collect()
    }

    /// Refuses whatever `command` has not taken.
    pub fn finish(&self, command: &str) -> Result<(), Error> {
        let flag =
            self.flags.iter().find(|(flag, _)| !flag.is_empty()).map(|(flag, _)| flag.into());
        match flag.or(self.operands.first().map(|(_, operand)| operand.to_string_lossy())) {
            None => Ok(()),
            Some(word) => Err(Error::usage(format!(
                "{command} does not take {}; see sealcheck {command} --help",
                quoted(&word)
            ))),
        }
    }

    fn values(&mut self, flag: &str) -> Result<Vec<OsString>, Error> {
        let values: Option<_> = self.take(flag).into_iter().collect();
        values.ok_or_else(|| Error::usage(format!("{flag} needs a value")))
    }

    /// A flag that is taken keeps its place, with no name.
    fn take(&mut self, flag: &str) -> Vec<Option<OsString>> {
        let given = self.flags.iter_mut().filter(|(name, _)| name == flag);
        given.map(|entry| std::mem::take(entry).1).collect()
    }
}

fn at_most_one<T>(flag: &str, mut values: Vec<T>) -> Result<Option<T>, Error> {
    if values.len() > 1 {
        return Err(Error::usage(format!("{flag} may be given only once")));
    }
    Ok(values.pop())
}

/// A number with no sign.
pub fn decimal<T: FromStr>(word: &str) -> Option<T> {
    word.parse().ok().filter(|_| !word.starts_with(['+', '-']))
}

pub fn quoted(word: &str) -> String {
    format!("\"{word}\"")
}
