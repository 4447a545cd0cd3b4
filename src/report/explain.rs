//! Each rule in plain words. Its clauses and their honest causes are quoted from `SPEC.md`.

use super::spec::{ClauseRow, HonestCause, causes, plain, rows};
use super::wording::wrapped;
use crate::fault::Clause;
use crate::rule::{Mode, Rule};

pub struct Explanation {
    /// What holds when the rule is kept.
    pub title: &'static str,
    pub demands: &'static str,
    pub matters: &'static str,
}

const HONEST_CAUSES: &str = "Honest situations that also break it";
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
    lines
        + "\nAn archive is held to the stream rules too.\n\
           For one rule, or one of its clauses: sealcheck explain single_use[.3]\n"
}

/// `honest_causes` are the situations in which an honest gateway breaks it too.
pub fn page(name: &str, (explanation, honest_causes): (Explanation, &str)) -> String {
    format!("{}{HONEST_CAUSES}\n{}", opening(name, &explanation), wrapped(honest_causes))
}

/// The page of the rule or the clause `name`, if there is one.
pub fn of_rule_or_clause(name: &str) -> Option<String> {
    let rule = Rule::ALL.iter().find(|rule| rule.name() == name);
    let clause = || Clause::ALL.iter().find(|clause| clause.to_string() == name);
    rule.map(|&rule| page_of_rule(rule)).or_else(|| page_of_clause(*clause()?))
}

fn opening(name: &str, Explanation { title, demands, matters, .. }: &Explanation) -> String {
    let [demands, matters] = [*demands, *matters].map(wrapped);
    format!("{name}: {title}\n\nWhat it demands\n{demands}\nWhy it matters\n{matters}\n")
}

fn page_of_rule(rule: Rule) -> String {
    let item = |row: &ClauseRow| {
        list_item(&format!("{} ({}): {}.", row.id, row.class, plain(row.broken_when)))
    };
    let rows = Vec::from_iter(rows());
    let of_rule = Clause::ALL.iter().copied().filter(|clause| clause.rule() == rule);
    let clauses: String = of_rule.filter_map(|clause| row_of(clause, &rows)).map(item).collect();
    format!(
        "{}Its clauses, and when each is broken\n{clauses}\n{HONEST_CAUSES}\n{}\n\
         For one clause and its own causes: sealcheck explain {name}.1\n",
        opening(rule.name(), &explanation(rule)),
        listed(causes_of_rule(rule)),
        name = rule.name(),
    )
}

fn page_of_clause(clause: Clause) -> Option<String> {
    let rows = Vec::from_iter(rows());
    let &ClauseRow { id, broken_when, class, fault, section } = row_of(clause, &rows)?;
    let meaning = match class {
        "firm" => "The evidence is damaged, or is not what an honest gateway writes by default.",
        "undecided" => "It prevents a pass, but accuses no one.",
        _ => "Each finding says whether it is firm or undecided. Only a firm one accuses.",
    };
    Some(format!(
        "{id}: a clause of {} ({})\n\nBroken when\n{}\nClass: {class}\n{meaning}\n\n\
         {HONEST_CAUSES}\n{}\nIts terms: SPEC.md, \"{section}\". Its code: {fault}.\n",
        clause.rule().name(),
        explanation(clause.rule()).title,
        wrapped(&(plain(broken_when) + ".")),
        listed(causes().filter(|cause| cause.clause_ids().any(|other| other == id))),
    ))
}

fn row_of(clause: Clause, rows: &[ClauseRow]) -> Option<&ClauseRow> {
    let id = clause.to_string();
    rows.iter().find(|row| row.id == id)
}

fn causes_of_rule(rule: Rule) -> impl Iterator<Item = HonestCause> {
    let is_of_rule = move |id: &str| id.split('.').next() == Some(rule.name());
    causes().filter(move |cause| cause.clause_ids().any(is_of_rule))
}

fn listed(causes: impl Iterator<Item = HonestCause>) -> String {
    let item =
        |cause: HonestCause| list_item(&format!("{}. {}.", cause.name, plain(cause.what_happens)));
    causes.map(item).reduce(|list, next| list + &next).unwrap_or_else(|| wrapped(NONE_KNOWN))
}

fn list_item(text: &str) -> String {
    let lines = wrapped(&format!("- {text}"));
    format!("{}\n", lines.trim_end().replace('\n', "\n  "))
}

pub fn explanation(rule: Rule) -> Explanation {
    let [title, demands, matters] = match rule {
        Rule::Schema => [
            "Every event is well formed",
            "An event has the members of a decision or an execution, each of the right type. An \
             entry that only looks like an event, or has one wrapped inside it, breaks it too.",
            "An event that cannot be read cannot be checked, and skipping it could hide a \
             violation.",
        ],
        Rule::Plan => [
            "Tiers are planned and run in order",
            "No tier is planned twice, read-only tiers come before mutating ones, each runs \
             under the decision's profile, and the outcomes follow the plan from its start with \
             no gap.",
            "A skipped or reordered tier is a check that was never made, or money that moved \
             before the checks.",
        ],
        Rule::Coverage => [
            "The required tiers are planned",
            "A governed action plans ftra, stpa, opa and confidence; after an approval, opa and \
             a mutating tier. An ungoverned one plans exactly ftra, stpa and opa.",
            "Passing every planned tier means little if the plan was empty.",
        ],
        Rule::Seal => [
            "A seal exists exactly when it should",
            "Verdict, phase, seal_present and seal_ref agree. A dry run never seals, nothing is \
             narrowed after an approval, and an execution has its seal.",
            "A seal is the permission to act. One on a denial or a dry run is a permission that \
             nobody gave.",
        ],
        Rule::Reachable => [
            "Decisions are ones that the model allows",
            "The decision, read as a state of the governance model, is one that the model can \
             reach. So a plain seal needs every planned tier to have passed, and a narrowed one \
             needs a failure and clamped parameters that were checked again. Two kinds of \
             decision are exempt, since the model has no state for them: one that is still \
             checking after a tier failed, and a dry run that an outage stopped. Neither has a \
             seal, and the result's coverage counts them.",
            "This ties the log to the proof: what sealcheck prove shows of the model then holds \
             of each decision that is not exempt.",
        ],
        Rule::NoDirectBind => [
            "No logged action runs without its seal",
            "Every execution follows a decision that sealed the same action. In a stream, a \
             consumption follows a sound decision for its action and parameters, before the seal \
             expires or is settled. Each execution, receipt and executed settlement follows its \
             consumption.",
            "It is the gateway's main promise: nothing goes from request to action without \
             passing governance.",
        ],
        Rule::SingleUse => [
            "A seal is used once",
            "A seal is executed, consumed and given a receipt at most once, and in one stream. A \
             decision backs one seal, and one seal is never issued for two actions.",
            "A replayed seal runs an action again that was approved once.",
        ],
        Rule::ChainSchema => [
            "Every record is well formed",
            "A record has the fields of cage-audit/3.0, and a payload that is one strict JSON \
             object whose type is the record's event_type. No known type is misspelled.",
            "A record that two programs could read in two ways proves nothing, whatever its hash.",
        ],
        Rule::ChainHash => [
            "Each record has its own hash",
            "record_hash is the SHA-256 of the previous hash, the record's header and its payload.",
            "Any change to a hashed field shows here, unless every later hash was made anew. \
             Only a signature, or a head hash obtained elsewhere, rules that out.",
        ],
        Rule::ChainContinuity => [
            "The chain is unbroken",
            "Each record has its chain's id, the next sequence number, and the hash of the record \
             before it. Records that are repeated are the very ones that were checked, and no \
             time is more than an hour behind an earlier one. The start, the head and any other \
             record that the auditor asked for are there.",
            "Removing a record is the easiest way to hide what it says.",
        ],
        Rule::Thresholds => [
            "Decisions use the thresholds that were loaded",
            "Each decision names the thresholds that were loaded last or, if none were, those of \
             the first decision. They are the ones that the auditor expects.",
            "A tier that passes against other limits than the approved ones has not checked what \
             it should.",
        ],
        Rule::DecisionSchema => [
            "Every decision is well formed",
            "A decision record, and a trace event in a stream, has all its members, each of the \
             right type. No event hides under another type.",
            "A decision that cannot be read cannot back a seal.",
        ],
        Rule::NarrowReverified => [
            "Narrowed parameters were checked again",
            "A narrowed decision shows a second run, on the clamped parameters, in which every \
             required tier passed.",
            "Otherwise narrowing would turn any refusal into a seal.",
        ],
        Rule::CbfBarrier => [
            "Every debit respects the barrier that it states",
            "A debit is new, its amounts add up, it leaves the balance at or above the floor that \
             it states, and it takes no more than the share gamma of the room that was left. A \
             new floor or gamma needs a loading of thresholds to account for it, and no two \
             confirmed debits share an epoch.",
            "The barrier is what keeps an agent from draining a balance.",
        ],
        Rule::CbfRollback => [
            "Every refund matches its debit",
            "A rollback returns exactly what was debited, once, to the same invariant, and never \
             after the debit was confirmed.",
            "A wrong refund makes money out of nothing, and with it room under the barrier.",
        ],
        Rule::Settlement => [
            "Debits end as their actions did",
            "A seal is settled once and with no failures. If its action ran, its debits are \
             confirmed; if not, they are rolled back; and its receipt says the same. Those debits \
             are the request's own, and a request that ran under cbf has one. No debit or seal \
             stays in flight for more than an hour.",
            "Otherwise an action ran without being paid for, or was paid for without running.",
        ],
        Rule::RefusalEvidence => [
            "Logged refusals have their proof",
            "A refusal has a proof hash and a reason that is no outage. A quarantine cites an \
             earlier refusal. The refusals that the auditor expects are there. It does not demand \
             that every denial has a refusal.",
            "A refusal without evidence cannot be reviewed, and an outage logged as one passes \
             for a policy that worked.",
        ],
        Rule::EvidenceLoss => [
            "No failed write was declared",
            "The gateway's own count of failed writes, given with --publish-failures, is 0. \
             Without that flag nothing is known of it.",
            "A record that was never written leaves no gap in the chain.",
        ],
        Rule::DigestFormat => [
            "No credential stands in a digest's place",
            "Wherever a payload has governance_decision_digest or refusal_proof_hash, the value \
             is 64 lower-case hex digits.",
            "Anything else may be a live seal, stored for years. A finding never shows the value.",
        ],
        Rule::ReconciliationFence => [
            "A fence that is cited is on record",
            "A fence record is complete, with a new id and a rising epoch. A refusal that cites \
             a fence follows the record of that fence.",
            "A fence stops all debits when the ledger and the custodian disagree. Without its \
             record, no one can tell why.",
        ],
        Rule::InfrastructureBlock => [
            "An outage is logged as an outage",
            "A block names the dependency, the failure and the parameters' hash, and has no \
             proof, signature or raw parameters.",
            "An outage says nothing of the request, so it must not look like a refusal on its \
             merits.",
        ],
        Rule::CustodySignature => [
            "Every batch is signed",
            "Each batch has an attestation with an ECDSA P-256 signature that one of the \
             auditor's keys verifies.",
            "The hash chain has no secret. The signature is what keeps the log's holder from \
             rewriting it.",
        ],
        Rule::CustodyDigest => [
            "Every batch is what was signed",
            "A batch file has the digest, name, records and ends that its attestation states, \
             and the archive holds no other file.",
            "A good signature on an attestation says nothing of a file that differs from it.",
        ],
        Rule::CustodyContinuity => [
            "No inner batch is missing",
            "Each chain's batches run from sequence 0 with no gap, and their Redis ids rise. A \
             restarted chain is bound to the end of the one before, and all come from one \
             deployment posture. With --period, there is evidence from before the period and from \
             after it.",
            "Each batch can be genuine while the one that matters was held back.",
        ],
    };
    Explanation { title, demands, matters }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_clause_has_a_page_in_plain_ascii() {
        for clause in Clause::ALL {
            let page = of_rule_or_clause(&clause.to_string()).unwrap();
            assert!(page.starts_with(&format!("{clause}: ")), "{page}");
            assert!(page.is_ascii() && !page.contains('`') && !page.contains("]("), "{page}");
            assert!(page_of_rule(clause.rule()).contains(&format!("- {clause} (")));
        }
        assert_eq!(of_rule_or_clause("single_use.99"), None);
    }

    #[test]
    fn a_clause_names_its_own_honest_causes() {
        let page = |name| of_rule_or_clause(name).unwrap();
        assert!(page("cbf_rollback.8").contains("- Retried rollback."));
        assert!(!page("cbf_rollback.5").contains("- Retried rollback."));
        // No cause of `settlement.18` is one of `settlement.1`.
        assert!(page("settlement.1").contains(NONE_KNOWN));
    }
}
