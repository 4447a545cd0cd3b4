//! Each rule in plain words. `SPEC.md` has the exact ones.

use super::wording::wrapped;
use crate::rule::{Mode, Rule};

pub struct Explanation {
    /// What holds when the rule is kept.
    pub title: &'static str,
    pub demands: &'static str,
    pub matters: &'static str,
    /// The situations in which an honest gateway breaks it too.
    pub honest_causes: &'static str,
}

const NONE_KNOWN: &str = "None is known.";

/// One line a rule, with the modes that apply it.
pub fn index() -> String {
    let line = |rule: &Rule| {
        let modes = match (rule.applies_to(Mode::Trace), rule.applies_to(Mode::Stream)) {
            (true, true) => "all",
            (true, false) => "trace",
            (false, true) => "stream",
            (false, false) => "archive",
        };
        format!("{:<21} {modes:<8} {}\n", rule.name(), explanation(*rule).title)
    };
    let lines: String = Rule::ALL.iter().map(line).collect();
    lines + "\nAn archive is held to the stream rules too. For one rule: sealcheck explain RULE\n"
}

pub fn page(name: &str, explanation: Explanation) -> String {
    let Explanation { title, demands, matters, honest_causes } = explanation;
    let [demands, matters, honest_causes] = [demands, matters, honest_causes].map(wrapped);
    format!(
        "{name}: {title}\n\nWhat it demands\n{demands}\nWhy it matters\n{matters}\n\
         Honest situations that also break it\n{honest_causes}"
    )
}

pub fn explanation(rule: Rule) -> Explanation {
    let [title, demands, matters, honest_causes] = match rule {
        Rule::Schema => [
            "Every event is well formed",
            "An event has the members of a decision or an execution, each of the right type. An \
             entry that only looks like an event, or a record whose payload is at odds with its \
             event_type, breaks it too.",
            "An event that cannot be read cannot be checked, and skipping it could hide a \
             violation.",
            "An export tool rewrote types (\"true\" for true), or the gateway writes a newer \
             schema_version.",
        ],
        Rule::Plan => [
            "Tiers are planned and run in order",
            "No tier is planned twice, read-only tiers come before mutating ones, each runs \
             under the decision's profile, and the outcomes follow the plan from its start with \
             no gap.",
            "A skipped or reordered tier is a check that was never made, or money that moved \
             before the checks.",
            "A read-only plugin tier, other than fria, asks to be run again after an approval.",
        ],
        Rule::Coverage => [
            "The required tiers are planned",
            "A governed action plans ftra, stpa, opa and confidence; after an approval, opa and \
             a mutating tier. An ungoverned one plans exactly ftra, stpa and opa.",
            "Passing every planned tier means little if the plan was empty.",
            "An approved action is claimed by read-only tiers alone, so its plan after approval \
             has no mutating tier.",
        ],
        Rule::Seal => [
            "A seal exists exactly when it should",
            "Verdict, phase, seal_present and seal_ref agree. A dry run never seals, nothing is \
             narrowed after an approval, and an execution has its seal.",
            "A seal is the permission to act. One on a denial or a dry run is a permission that \
             nobody gave.",
            NONE_KNOWN,
        ],
        Rule::Reachable => [
            "Every decision is one that the model allows",
            "The decision, read as a state of the governance model, is one that the model can \
             reach. So a plain seal needs every planned tier to have passed, and a narrowed one \
             needs a failure and clamped parameters that were checked again.",
            "This ties the log to the proof: what sealcheck prove shows of the model then holds \
             of the decision.",
            NONE_KNOWN,
        ],
        Rule::NoDirectBind => [
            "No action runs without its seal",
            "Every execution follows a sound decision that sealed the same action. In a stream, \
             so does every consumption, and every receipt and executed settlement follows its \
             consumption.",
            "It is the gateway's main promise: nothing goes from request to action without \
             passing governance.",
            "The export starts after the seal was issued. The gateway dropped a trace event when \
             its queue was full. It ran with EVIDENCE_CHAIN_BLOCKING=false and went on after a \
             failed write.",
        ],
        Rule::SingleUse => [
            "A seal is used once",
            "A seal is executed, consumed and given a receipt at most once, a decision backs one \
             seal, and one seal is never issued for two actions.",
            "A replayed seal runs an action again that was approved once.",
            "Two exports that overlap were given together. A development gateway mints equal \
             seals for equal requests within one second.",
        ],
        Rule::ChainSchema => [
            "Every record is well formed",
            "A record has the fields of cage-audit/3.0, and a payload that is one strict JSON \
             object whose type is the record's event_type.",
            "A record that two programs could read in two ways proves nothing, whatever its hash.",
            "An export tool dropped or rewrote fields, or the input is not an evidence stream.",
        ],
        Rule::ChainHash => [
            "No record was altered",
            "record_hash is the SHA-256 of the previous hash, the record's header and its payload.",
            "Any change to a hashed field shows here, unless every later hash was made anew. \
             Only a signature, or a head hash obtained elsewhere, rules that out.",
            "A tool reformatted the text inside payload_json, or converted its characters.",
        ],
        Rule::ChainContinuity => [
            "No record is missing, repeated or moved",
            "Each record has the same chain_id as the first, the next sequence number, and the \
             hash of the record before it. The start and the head are those that the auditor \
             asked for.",
            "Removing a record is the easiest way to hide what it says.",
            "Redis trimmed entries before they were exported. Files were given out of order, \
             overlap, or come from two chains.",
        ],
        Rule::Thresholds => [
            "Decisions use the thresholds that were loaded",
            "Each decision names the thresholds that were last loaded, and those that the \
             auditor expects.",
            "A tier that passes against other limits than the approved ones has not checked what \
             it should.",
            "Replicas ran with different thresholds during a rollout.",
        ],
        Rule::DecisionSchema => [
            "Every decision is well formed",
            "A decision record, and a trace event in a stream, has all its members, each of the \
             right type.",
            "A decision that cannot be read cannot back a seal.",
            "The gateway writes another schema_version.",
        ],
        Rule::NarrowReverified => [
            "Narrowed parameters were checked again",
            "A narrowed decision shows a second run, on the clamped parameters, in which every \
             required tier passed.",
            "Otherwise narrowing would turn any refusal into a seal.",
            NONE_KNOWN,
        ],
        Rule::CbfBarrier => [
            "Every debit respects the barrier",
            "A debit is new, its amounts add up, it leaves the balance at or above the \
             threshold, and it takes no more than the share gamma of the room that was left.",
            "The barrier is what keeps an agent from draining a balance.",
            NONE_KNOWN,
        ],
        Rule::CbfRollback => [
            "Every refund matches its debit",
            "A rollback returns exactly what was debited, once, to the same invariant, and never \
             after the debit was confirmed.",
            "A wrong refund makes money out of nothing, and with it room under the barrier.",
            "The input starts after the debit was committed.",
        ],
        Rule::Settlement => [
            "Every debit ends as its action did",
            "A seal is settled once and with no failures. If its action ran, its debits are \
             confirmed; if not, they are rolled back; and its receipt says the same.",
            "Otherwise an action ran without being paid for, or was paid for without running.",
            "--require-settled was given for a stream in which requests were still under way.",
        ],
        Rule::RefusalEvidence => [
            "Every refusal leaves evidence",
            "A refusal has a proof hash and a reason that is no outage. A quarantine cites an \
             earlier refusal. The refusals that the auditor expects are there.",
            "A refusal without evidence cannot be reviewed, and an outage logged as one passes \
             for a policy that worked.",
            "A caller's own words put an outage code into the reason. The input starts after the \
             refusal.",
        ],
        Rule::EvidenceLoss => [
            "The gateway lost no evidence",
            "The gateway's own count of failed writes, given with --publish-failures, is 0. \
             Without that flag nothing is known of it.",
            "A record that was never written leaves no gap in the chain.",
            "The counter covers a longer time than the input does.",
        ],
        Rule::DigestFormat => [
            "No credential stands in a digest's place",
            "Wherever a payload has governance_decision_digest or refusal_proof_hash, the value \
             is 64 lower-case hex digits.",
            "Anything else may be a live seal, stored for years. A finding never shows the value.",
            NONE_KNOWN,
        ],
        Rule::ReconciliationFence => [
            "Every fence has its cause on record",
            "A fence record is complete, with a new id and a rising epoch. A refusal that cites \
             a fence follows the record of that fence.",
            "A fence stops all debits when the ledger and the custodian disagree. Without its \
             record, no one can tell why.",
            "A caller's own words put a fence marker into a refusal. The input starts after the \
             fence was raised.",
        ],
        Rule::InfrastructureBlock => [
            "An outage is logged as an outage",
            "A block names the dependency, the failure and the parameters' hash, and has no \
             proof, signature or raw parameters.",
            "An outage says nothing of the request, so it must not look like a refusal on its \
             merits.",
            NONE_KNOWN,
        ],
        Rule::CustodySignature => [
            "Every batch is signed",
            "Each batch has an attestation with an ECDSA P-256 signature that one of the \
             auditor's keys verifies.",
            "The hash chain has no secret. The signature is what keeps the log's holder from \
             rewriting it.",
            "The key was rotated and the key file lacks one of the two. The key is the gateway's \
             and not the evidence key. A development deployment does not sign.",
        ],
        Rule::CustodyDigest => [
            "Every batch is what was signed",
            "A batch file has the digest, name, records and ends that its attestation states, \
             and the archive holds no other file.",
            "A good signature on an attestation says nothing of a file that differs from it.",
            "A copy converted the line ends or was cut short. Notes or keys were saved inside \
             the archive.",
        ],
        Rule::CustodyContinuity => [
            "No batch is missing",
            "Each chain's batches run from sequence 0 with no gap or overlap, a restarted chain \
             is bound to the end of the one before, and all come from one deployment posture.",
            "Each batch can be genuine while the one that matters was held back.",
            "The period starts in the middle of a chain, and neither --checkpoint nor \
             --from-sequence was given. Redis trimmed entries before custody, or restarted \
             empty.",
        ],
    };
    Explanation { title, demands, matters, honest_causes }
}
