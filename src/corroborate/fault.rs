//! Every clause of SPEC.md, "Corroboration", as data. `report/` has the words for each.

use std::sync::Arc;

use super::edge::EdgeEnd;
use super::source::FileLine;
use super::terms::{SigningKey, Span};
use crate::crypto::Digest;
use crate::named::named;
use crate::period::Period;
use crate::time::Time;

named! {
    /// The rules of a corroboration. A finding's code is its rule's name in upper case.
    pub enum Code {
        FailedCall = "failed_kms_sign_event",
        UnexpectedSigner = "unexpected_signer_principal",
        Unverifiable = "unverifiable_artifact",
        MissingCall = "missing_kms_sign_event",
        UnmatchedCall = "unmatched_kms_sign_event",
        UntrustedChange = "unauthorized_control_plane_mutation",
        ExportEndsEarly = "export_ends_early",
        ExportStartsLate = "export_starts_late",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Mismatch {
    CallFailed { key: SigningKey, caller: Arc<str>, code: f64 },
    OtherCaller { key: SigningKey, caller: Arc<str>, expected: Arc<str>, is_assumed: bool },
    OfNoKind { key: SigningKey },
    NoTime,
    NeverSigned { key: SigningKey, digest: Digest },
    NoFittingCall { key: SigningKey, digest: Digest },
    DocumentsBeyondExport(Edge),
    BatchWithheld { digest: Digest },
    DocumentWithheld { key: SigningKey, digest: Digest },
    NoDigest { key: SigningKey },
    NoFittingDocument { key: SigningKey, digest: Digest },
    CallsBeyondDocuments(Edge),
    UntrustedChange { principal: Arc<str>, method: Arc<str>, resource: Arc<str>, code: f64 },
    ExportEndsEarly { asked: Period, found: Option<Span> },
    ExportStartsLate { asked: Period, found: Option<Span> },
}

/// The leftovers of one side that lie beyond one end of the other side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    pub key: SigningKey,
    pub end: EdgeEnd,
    pub size: u64,
    /// The times of its own side.
    pub asked: Span,
    /// The times of the other side.
    pub found: Option<Span>,
}

pub struct PlacedMismatch {
    pub fault: Mismatch,
    /// Where there is none, the place stands in.
    pub subject: Option<Arc<str>>,
    pub place: Option<FileLine>,
    pub time: Option<Time>,
    /// Whether an earlier finding is of the same edge, and so stands for this one.
    pub is_later_in_edge: bool,
}

impl Mismatch {
    /// Its rule, and its number there.
    pub fn clause(&self) -> (Code, u8) {
        match self {
            Self::CallFailed { .. } => (Code::FailedCall, 1),
            Self::OtherCaller { .. } => (Code::UnexpectedSigner, 1),
            Self::OfNoKind { .. } => (Code::Unverifiable, 1),
            Self::NoTime => (Code::Unverifiable, 2),
            Self::NeverSigned { .. } => (Code::MissingCall, 1),
            Self::NoFittingCall { .. } => (Code::MissingCall, 2),
            Self::DocumentsBeyondExport(_) => (Code::MissingCall, 3),
            Self::BatchWithheld { .. } => (Code::UnmatchedCall, 1),
            Self::DocumentWithheld { .. } => (Code::UnmatchedCall, 2),
            Self::NoDigest { .. } => (Code::UnmatchedCall, 3),
            Self::NoFittingDocument { .. } => (Code::UnmatchedCall, 4),
            Self::CallsBeyondDocuments(_) => (Code::UnmatchedCall, 5),
            Self::UntrustedChange { .. } => (Code::UntrustedChange, 1),
            Self::ExportEndsEarly { .. } => (Code::ExportEndsEarly, 1),
            Self::ExportStartsLate { .. } => (Code::ExportStartsLate, 1),
        }
    }

    pub fn edge(&self) -> Option<&Edge> {
        match self {
            Self::DocumentsBeyondExport(edge) | Self::CallsBeyondDocuments(edge) => Some(edge),
            _ => None,
        }
    }

    pub fn is_undecided(&self) -> bool {
        self.edge().is_some()
            || matches!(self, Self::ExportEndsEarly { .. } | Self::ExportStartsLate { .. })
    }
}
