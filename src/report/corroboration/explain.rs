//! Each rule of a corroboration in plain words. `SPEC.md` has the exact ones.

use crate::corroborate::Code;
use crate::report::explain::Explanation;

/// One line a rule.
pub fn index() -> String {
    let line = |code: &Code| format!("{:<36} {}\n", code.name(), explanation(*code).0.title);
    let lines: String = Code::ALL.iter().map(line).collect();
    format!("\nThe rules of verify-audit-corroboration:\n{lines}")
}

/// With its honest causes.
pub fn explanation(code: Code) -> (Explanation, &'static str) {
    let [title, demands, matters, honest_causes] = match code {
        Code::FailedCall => [
            "No call to sign failed",
            "Every call to sign with one of the three keys ended in success, whether or not that key \
             is paired.",
            "A refused call may be someone trying a key that is not theirs.",
            "An outage or a quota of Cloud KMS, a key version that was being replaced, or a \
             permission that had not yet taken effect.",
        ],
        Code::UnexpectedSigner => [
            "Only a key's own account signs",
            "Each key is used by its own service account alone, in the project that --project-id \
             names. Without that flag the project of the first signing call's key is assumed.",
            "Whoever else can use the key can sign documents that the gateway never made.",
            "The keys are kept in a project apart from the accounts (give --project-id), or the \
             deployment names its accounts otherwise (give --expected-caller).",
        ],
        Code::Unverifiable => [
            "Each document can be looked up",
            "A document is of a known kind, so that its signed bytes can be rebuilt, and it says \
             when it was signed.",
            "Without both it cannot be matched to a call, and skipping it could hide a forgery.",
            "A file was given under the wrong flag, or a newer gateway writes a new kind.",
        ],
        Code::MissingCall => [
            "The cloud signed each document",
            "Each document has a call of its own, with its digest and key version, at most the skew \
             away. Documents beyond one end of the export are one undecided finding.",
            "A document with no call was changed after signing, or was signed outside the cloud's \
             key, where no one counts the signatures.",
            "Data Access logs were off, or have expired (after 30 days by default). The export lacks \
             some files or late entries. A clock was off by more than --max-skew-seconds. One \
             document was given twice.",
        ],
        Code::UnmatchedCall => [
            "All that was signed was handed over",
            "Each signing call on a paired key has a document of its own. Without --period, calls \
             beyond one end of the documents are one undecided finding: an export that runs later \
             looks the same as an archive whose newest batches were withheld.",
            "An archive cannot show that its keeper signed nothing else. A call on the evidence key \
             with no attestation means that a signed batch was withheld or a second history was signed.",
            "A custodian that crashed or failed to upload signs again, and a client may repeat a \
             call that timed out. A batch that was signed just after midnight lies in the folder of \
             the day before, so give the archive with a day's margin around the period.",
        ],
        Code::UntrustedChange => [
            "Only trusted deployers make changes",
            "Every change to keys, buckets, service accounts, access policy, logging, the cluster or \
             the namespace governance-stack is by a --trusted-deployer. A refused attempt counts. \
             The routine work of Kubernetes and of Google's service agents does not.",
            "Such a change can replace the gateway, lend its keys, or turn this log off.",
            "A deployer was not named, an operator mended an outage by hand, or the export covers \
             other systems in the same project.",
        ],
        Code::ExportEndsEarly => [
            "The export outlasts the period",
            "With --period, the export has an audit log entry from after the period.",
            "An export and an archive that were cut at the same point agree with each other. This \
             finding is undecided, and accuses no one.",
            "The export was made before the period ended, or its filter stops at the period's end.",
        ],
        Code::ExportStartsLate => [
            "The export precedes the period",
            "With --period, the export has an entry from before the period, of a log that expires as \
             signing calls do.",
            "Without one, calls at the period's start may be missing along with their documents. \
             This finding is undecided, and accuses no one.",
            "gcloud logging read gives one day unless it is told otherwise, and Google keeps signing \
             calls for 30 days by default. The deployment may also be younger than the period.",
        ],
    };
    (Explanation { title, demands, matters }, honest_causes)
}
