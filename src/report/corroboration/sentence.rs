//! The words for each fault of a corroboration.

use crate::corroborate::{Edge, Mismatch, SigningKey, Span};
use crate::report::wording::{counted, long_name};

pub fn sentence(fault: &Mismatch) -> String {
    match fault {
        Mismatch::CallFailed { key, caller, code } => {
            format!("a call by {} to sign with {} ended in code {code}", who(caller), key.name())
        }
        Mismatch::OtherCaller { key, caller, expected, is_assumed } => {
            let mend = "; the project of the accounts was assumed, so name it with --project-id";
            let mend = if *is_assumed { mend } else { "" };
            format!(
                "{} signed with {}, which only {} may use{mend}",
                who(caller),
                key.name(),
                long_name(expected)
            )
        }
        Mismatch::OfNoKind { key } => format!(
            "the document is of no kind that {} signs, so its signed bytes are unknown",
            key.name()
        ),
        Mismatch::NoTime => {
            "the document has no time of signing: seconds since 1970, or RFC 3339 with a zone"
                .into()
        }
        Mismatch::NeverSigned { key, digest } => format!(
            "no call to {} has this document's digest, {digest}: it was changed after signing or \
             signed elsewhere, or the export has a hole",
            key.name()
        ),
        Mismatch::NoFittingCall { key, digest } => format!(
            "each call to {} with this document's digest, {digest}, is too far from it in time, is on \
             another key version, is a finding itself, or went to a copy of the document",
            key.name()
        ),
        Mismatch::DocumentsBeyondExport(edge) => format!(
            "the export does not reach {} of {}: {}; give a longer export, with Data Access logs, \
             or a --period that both cover",
            counted(edge.size, "document"),
            edge.key.name(),
            reach(edge)
        ),
        Mismatch::BatchWithheld { digest } => format!(
            "no attestation has the digest that was signed, {digest}: \
             a signed batch was withheld or a second history was signed"
        ),
        Mismatch::DocumentWithheld { key, digest } => {
            let noun = if *key == SigningKey::Seal { "seal" } else { "snapshot or fence" };
            format!("no {noun} that was given has the digest that {} signed, {digest}", key.name())
        }
        Mismatch::NoDigest { key } => {
            format!("the entry has no SHA-256 digest, so what {} signed cannot be told", key.name())
        }
        Mismatch::NoFittingDocument { key, digest } => format!(
            "{} signed the digest of a document that was given, {digest}, but once more than it was \
             given, too far from its time, or with another key version",
            key.name()
        ),
        Mismatch::CallsBeyondDocuments(edge) => format!(
            "the documents do not reach {} to {}: {}; give the later or earlier documents too, \
             or say with --period which days were to be handed over",
            counted(edge.size, "signing call"),
            edge.key.name(),
            reach(edge)
        ),
        Mismatch::UntrustedChange { principal, method, resource, code } => {
            let outcome =
                if *code == 0.0 { String::new() } else { format!(", which ended in code {code}") };
            format!(
                "{}, who is no --trusted-deployer, called {} on {}{outcome}",
                who(principal),
                long_name(method),
                long_name(resource)
            )
        }
        Mismatch::ExportEndsEarly { asked, found } => format!(
            "the export has no entry after the period: asked for {asked}, found {}; both inputs may \
             have been cut alike, so give an export that runs later",
            times(*found)
        ),
        Mismatch::ExportStartsLate { asked, found } => format!(
            "the export has no data-access entry before the period: asked for {asked}, found {}; give an export \
             that starts earlier (by default Google keeps signing calls for 30 days)",
            times(*found)
        ),
    }
}

fn who(principal: &str) -> String {
    if principal.is_empty() { "an unnamed principal".into() } else { long_name(principal) }
}

fn reach(edge: &Edge) -> String {
    format!("asked for {}, found {}", times(Some(edge.asked)), times(edge.found))
}

pub fn times(span: Option<Span>) -> String {
    span.map_or("none".into(), |Span { first, last }| format!("{first} to {last}"))
}
