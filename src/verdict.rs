//! The three states of a result (SPEC.md, "The result").

use std::fmt;

use crate::crypto::sha256;
use crate::json::Json;

/// Rises whenever a rule changes, so that a saved result says which rules it was made under.
pub const RULESET: u64 = 2;

/// How a run ended. Only [`Status::Verified`] can hold a `proof_ref`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// Something was checked, and no rule or property is broken.
    Verified(ProofRef),
    /// There is a finding, or nothing to check, or a search hit its limit.
    Unverifiable,
    /// Bad arguments or unreadable input: nothing is claimed.
    Blocked,
}

/// `sha256:` and the SHA-256 of a result's evidence in RFC 8785 form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProofRef(String);

/// Why a run ended as it did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The evidence breaks no rule.
    Conforms,
    /// The evidence breaks a rule.
    Violated,
    /// There are findings, but an honest gateway can cause each of them.
    Undecided,
    /// There was nothing to check.
    Empty,
    /// This period is clean, but an earlier one was not.
    EarlierFindings,
    /// An input could not be read, or an output could not be written.
    Unreadable,
    /// The model has its properties.
    ModelHolds,
    /// The model breaks a property, or differs from a pin.
    ModelViolated,
    /// A search stopped at its limit.
    ModelLimit,
    /// The saved record is true, and what it covers passes.
    Reproduced,
    /// The saved record is not what a new run gives.
    Differs,
    /// The arguments make no sense.
    Usage,
}

/// A status, and the reason that it follows from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    status: Status,
    reason: Reason,
}

/// Why nothing can be claimed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    file: Option<String>,
    line: Option<u64>,
    message: String,
}

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The arguments or options make no sense.
    Usage,
    /// An input is absent, damaged, or not what it was given as.
    Unreadable,
    /// An output could not be written.
    Unwritable,
    /// A conformance report, token, key set or file of pins is refused.
    InvalidReport,
    /// The pins leave open who attested a report.
    NoPosture,
    /// The run needs more memory or threads than it can get.
    Exhausted,
    /// A bug of ours.
    Internal,
}

impl Verdict {
    /// `evidence` is all that decided the verdict, and nothing else.
    pub(crate) fn new(reason: Reason, evidence: &Json) -> Self {
        use Reason::*;
        let status = match reason {
            Conforms | ModelHolds | Reproduced => {
                let digest = sha256(evidence.canonical().as_bytes());
                Status::Verified(ProofRef(format!("sha256:{digest}")))
            }
            Violated | Undecided | Empty | EarlierFindings => Status::Unverifiable,
            ModelViolated | ModelLimit | Differs => Status::Unverifiable,
            Unreadable | Usage => Status::Blocked,
        };
        Self { status, reason }
    }

    /// Which of the three states this is.
    pub fn status(&self) -> &Status {
        &self.status
    }

    /// The result's `constraint_id`.
    pub fn reason(&self) -> Reason {
        self.reason
    }

    /// Set exactly when the status is [`Status::Verified`].
    pub fn proof_ref(&self) -> Option<&str> {
        match &self.status {
            Status::Verified(proof_ref) => Some(&proof_ref.0),
            Status::Unverifiable | Status::Blocked => None,
        }
    }

    /// Whether the status is [`Status::Verified`].
    pub fn is_verified(&self) -> bool {
        self.proof_ref().is_some()
    }

    /// The exit code of the command: 0, 1 or 2.
    pub fn exit_code(&self) -> u8 {
        match self.status {
            Status::Verified(_) => 0,
            Status::Unverifiable => 1,
            Status::Blocked => 2,
        }
    }
}

impl Status {
    /// `VERIFIED`, `UNVERIFIABLE` or `BLOCKED`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Verified(_) => "VERIFIED",
            Self::Unverifiable => "UNVERIFIABLE",
            Self::Blocked => "BLOCKED",
        }
    }
}

impl Reason {
    /// The dotted name, such as `evidence.conforms`.
    pub fn constraint_id(self) -> &'static str {
        match self {
            Self::Conforms => "evidence.conforms",
            Self::Violated => "evidence.violated",
            Self::Undecided => "evidence.undecided",
            Self::Empty => "evidence.empty",
            Self::EarlierFindings => "evidence.earlier_findings",
            Self::Unreadable => "evidence.unreadable",
            Self::ModelHolds => "model.holds",
            Self::ModelViolated => "model.violated",
            Self::ModelLimit => "model.limit",
            Self::Reproduced => "replay.reproduced",
            Self::Differs => "replay.differs",
            Self::Usage => "usage",
        }
    }
}

impl Error {
    /// An error that is about no one file.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, file: None, line: None, message: message.into() }
    }

    /// An error of the kind [`ErrorKind::Usage`].
    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    pub(crate) fn internal(cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Internal, format!("internal error: {cause}"))
    }

    pub(crate) fn out_of_memory(mend: &str) -> Self {
        Self::new(ErrorKind::Exhausted, format!("out of memory: {mend}"))
    }

    /// An error about `file` as a whole.
    pub(crate) fn unreadable(file: impl fmt::Display, cause: impl fmt::Display) -> Self {
        let error = Self::new(ErrorKind::Unreadable, format!("{file}: {cause}"));
        Self { file: Some(file.to_string()), ..error }
    }

    /// An error at a line of `file`, and perhaps at a column. Both count from 1.
    pub(crate) fn unreadable_at(
        file: impl fmt::Display,
        line: u64,
        column: Option<u64>,
        cause: impl fmt::Display,
    ) -> Self {
        let column = column.map_or(String::new(), |column| format!(":{column}"));
        let message = format!("{file}:{line}{column}: {cause}");
        Self {
            kind: ErrorKind::Unreadable,
            file: Some(file.to_string()),
            line: Some(line),
            message,
        }
    }

    pub(crate) fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// The same error, with one more thing that the user must know.
    #[must_use]
    pub fn and(self, note: impl fmt::Display) -> Self {
        Self { message: format!("{}; {note}", self.message), ..self }
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The name of the input that is at fault, as it was given.
    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }

    /// The line of [`Self::file`], from 1, unless the whole file is meant.
    pub fn line(&self) -> Option<u64> {
        self.line
    }

    /// Always [`Status::Blocked`].
    pub fn verdict(&self) -> Verdict {
        let reason = if self.kind == ErrorKind::Usage { Reason::Usage } else { Reason::Unreadable };
        Verdict::new(reason, &Json::Null)
    }
}

/// The message may quote the input: escape it before showing it in a terminal or a page.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
