//! A scratch folder in which to run the command as a user does.

#![allow(dead_code, reason = "each test program uses its own part")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub const IDENTITY: &str = "--provider-id p --adapter-author-org Author --counterparty-org Bank \
    --adapter-version 1 --adapter-commit 0123456 --runner-org Auditor --runner-identity ci";
pub const TRACE: &str = "trace/conformant.jsonl";
pub const FAILING: &str = "trace/failing.jsonl";
pub const STREAM: &str = "stream/conformant.jsonl";
pub const ARCHIVE: &str = "archive --custody-key archive.pem";

pub struct Desk(pub PathBuf);

impl Desk {
    pub fn empty(name: &str) -> Self {
        let desk =
            Self(Path::new(env!("CARGO_TARGET_TMPDIR")).join(env!("CARGO_CRATE_NAME")).join(name));
        _ = fs::remove_dir_all(&desk.0);
        fs::create_dir_all(&desk.0).unwrap();
        desk
    }

    /// It starts as a copy of the folder `fixtures`.
    pub fn new(name: &str, fixtures: &str) -> Self {
        let desk = Self::empty(name);
        copy(Path::new(fixtures), &desk.0);
        desk
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.join(name)).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.0.join(name), text).unwrap();
    }

    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        assert!(self.read(name).contains(old), "{name} lacks {old}");
        self.write(name, &self.read(name).replace(old, new));
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sealcheck"));
        command.env_remove("CAGE_CONFORMANCE_OIDC_TOKEN").env_remove("SOURCE_DATE_EPOCH");
        command.args(line.split_whitespace()).current_dir(&self.0);
        command
    }

    /// The output of a command, which must end with `code`. Exit 2 must give one line of error.
    #[track_caller]
    pub fn run_with(&self, variables: &[(&str, &str)], line: &str, code: i32) -> String {
        let Output { status, stdout, stderr } =
            self.command(line).envs(variables.iter().copied()).output().unwrap();
        let [out, err] = [stdout, stderr].map(|text| String::from_utf8(text).unwrap());
        assert_eq!(status.code(), Some(code), "{line}\n{out}{err}");
        let is_quiet = out.is_empty() || line.contains("--format json");
        assert!(code != 2 || is_quiet && err.lines().count() == 1, "{line}\n{out}{err}");
        out + &err
    }

    #[track_caller]
    pub fn run(&self, line: &str, code: i32) -> String {
        self.run_with(&[], line, code)
    }

    /// Asserts that the command ends with `code` and says `words`.
    #[track_caller]
    pub fn says(&self, line: &str, code: i32, words: &str) {
        let output = self.run(line, code);
        assert!(output.contains(words), "{line}\n{output}");
    }
}

/// Some tests make large files. A failed test keeps its folder, to be looked at.
impl Drop for Desk {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            _ = fs::remove_dir_all(&self.0);
        }
    }
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy(&from, &to)
        } else {
            fs::write(to, fs::read(from).unwrap()).unwrap()
        }
    }
}
