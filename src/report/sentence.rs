//! One sentence for each clause. It may quote the log, and is not yet escaped.

use super::wording::{amount, grouped, long_name};
use crate::fault::{Fault, Fault::*, Shortfall};
use crate::id::Id;
use crate::json::quoted;
use crate::models::governance::{Phase, StateClass, reached};
use crate::time::Time;

pub fn sentence(fault: &Fault) -> String {
    match fault {
        // A misfit names the member, what it must be, and what it is.
        PayloadTextMisfit { member }
        | EventMisfit { member }
        | RecordMisfit { member }
        | PayloadUnusable { member }
        | ThresholdsMisfit { member }
        | DecisionMisfit { member }
        | TraceEventMisfit { member }
        | ConsumptionMisfit { member }
        | ReceiptMisfit { member }
        | CommitMisfit { member }
        | RollbackMisfit { member }
        | SettlementMisfit { member }
        | RefusalMisfit { member }
        | FenceMisfit { member }
        | BlockMisfit { member }
        | AttestationMisfit { member } => member.to_string(),

        EntryIsNoObject { found } => format!("an entry must be an object, found {found}"),
        EventTypesAtOdds { payload_is_event: true } => {
            "the payload's type is GOVERNANCE_TRACE, but event_type is not".into()
        }
        EventTypesAtOdds { .. } => {
            "event_type is GOVERNANCE_TRACE, but the payload's type is not".into()
        }
        EventTypeMisspelled { found } => {
            format!("type must be exactly GOVERNANCE_TRACE, found {found}")
        }
        EventTypeMissing => {
            "the entry has the members of an event, but its type is not GOVERNANCE_TRACE".into()
        }
        BundleMisplaced => "conformant_trace must be an array, in a file's only entry".into(),
        EventWrapped { path } => format!(
            "an event stands inside {} and was not checked; export the events themselves, \
             without the wrapper",
            quoted(path)
        ),

        PayloadTypeDiffers { event_type, found } => {
            format!("event_type is {event_type}, but the payload's type is {found}")
        }
        PayloadCopyDiffers => {
            "payload differs from payload_json, which is the one that is hashed".into()
        }
        RecordTypeMisspelled { found, known } => {
            format!("event_type must be exactly {known}, found {found}")
        }
        HashWrong { written, computed } => {
            format!("record_hash is {written}, but the record hashes to {computed}")
        }
        GenesisHasPrevHash => "prev_hash must be empty at sequence 0".into(),
        PrevHashIsNoDigest { found } => {
            format!("prev_hash must be 64 lower-case hex digits after sequence 0, found {found}")
        }
        ChainRenamed { found, first } => {
            format!("chain_id is {found}, but the chain began as {first}")
        }
        Fork { sequence, found, earlier } => {
            let [found, earlier] =
                [found, earlier].map(|it| it.map_or("none".into(), |it| it.to_string()));
            format!("the chain forks: record {sequence} has the hash {found}, but {earlier} before")
        }
        RepeatStopsShort { first, last, head } => format!(
            "records {first} to {last} go back, but stop short of the head, {head}, so they \
             cannot be compared with those that were checked; if this is a dump that a longer \
             one covers, leave it out"
        ),
        RepeatsUnchecked { first, last } => format!(
            "records {first} to {last} come only after later ones, and were not checked; \
             give them first"
        ),
        SecondChain { found, first } => format!(
            "chain {found} starts here, but the input began as {first}; only a signed archive \
             can show that nothing was lost between them"
        ),
        Hole { first, last } => missing(*first, *last),
        LinkBroken { previous } => {
            format!("prev_hash is not the record_hash before it, {previous}")
        }
        StartsAfterDeclaredStart { declared, first } => {
            format!("the audit starts at {declared}, but {}", missing(*declared, first - 1))
        }
        NotFromGenesis { first: Some(first) } => {
            format!("the chain must start at sequence 0, but starts at {first}")
        }
        NotFromGenesis { first: None } => {
            "the chain must start at sequence 0, but has no valid sequence".into()
        }
        ExpectedHeadMissing { expected, seen_at: None } => {
            format!("no chain ends in the expected head {expected}")
        }
        ExpectedHeadMissing { expected, seen_at: Some(sequence) } => format!(
            "the expected head {expected} is record {sequence}, but more records follow it; \
             for a head noted earlier, give --expected-record-hash"
        ),
        ExpectedRecordMissing { expected } => format!("no record has the expected hash {expected}"),
        ClockSetBack { time, clock } => {
            format!("the time is {time}, over an hour behind the stream's clock, {clock}")
        }

        ThresholdsNotExpected { found, expected } => {
            format!("thresholds_digest is {found}, but {expected} was expected")
        }
        ThresholdsNotLoadedLast { found, loaded } => {
            format!("thresholds_digest is {found}, but {loaded} was loaded last")
        }
        ThresholdsChangedUnloaded { found, first } => format!(
            "thresholds_digest is {found}, but the first decision's is {first}, and none were loaded"
        ),
        ThresholdsNeverLoaded => "there is no GOVERNANCE_THRESHOLDS_LOADED record".into(),

        OlderRelease => {
            "an older release of the gateway wrote this decision: it has no plan to check".into()
        }
        EventUnderOtherType { event_type } => {
            format!("the payload has the members of a trace event, but event_type is {event_type}")
        }
        PlannedTwice { tier } => format!("{tier} is planned twice"),
        KernelTierAfterApproval { tier } => {
            format!("{tier} is planned, but does not run under POST_HITL")
        }
        KernelTierMutates { tier } => {
            format!("{tier} must have stage 1, but is planned with stage 2")
        }
        StagesOutOfOrder { tier, after } => {
            format!("{tier} has stage 1, but is planned after {after} of stage 2")
        }
        OutcomeOutOfOrder { at, found, planned } => {
            let planned = planned.as_ref().map_or("no further tier".into(), Id::to_string);
            format!("outcomes[{at}] is for {found}, where the plan has {planned}")
        }
        PluginAfterApproval { tier } => {
            format!("{tier} is planned, but is not known to run under POST_HITL")
        }
        UngovernedLacksTier { tier } => {
            format!("the plan of an ungoverned action must name {tier}, but does not")
        }
        UngovernedHasOtherTier { tier } => {
            format!("the action is ungoverned, yet its plan names {tier}")
        }
        GovernedLacksTier { tier } => {
            format!("the plan of a governed action must name {tier}, but does not")
        }
        ApprovedLacksOpa => "the plan of a run after approval must name opa, but does not".into(),
        ApprovedLacksStageTwo => "the plan of a run after approval has no tier of stage 2".into(),
        ExecutedWithoutSeal => "executed with seal_present false".into(),
        VerdictAtOddsWithPhase { verdict, phase } => {
            format!("verdict {} does not go with phase {}", verdict.name(), phase.name())
        }
        SealAtOddsWithPhase { seal_present, phase } => {
            let (due, phase) = (!seal_present, phase.name());
            format!("seal_present must be {due} in phase {phase}, found {seal_present}")
        }
        DryRunSealed => "a dry run issued a seal".into(),
        NarrowedAfterApproval => {
            "a narrowed seal was issued after approval, when nothing may be narrowed".into()
        }
        RefAtOddsWithSeal { seal_present: true } => {
            "seal_present is true, but there is no seal_ref".into()
        }
        RefAtOddsWithSeal { .. } => "seal_present is false, but there is a seal_ref".into(),
        AllowedWithoutEveryTier { shortfall } => format!("allowed, but {}", short(shortfall)),
        NarrowingWithoutFailure => "narrowing was offered, but no tier failed".into(),
        NarrowingNotChecked => {
            "narrowing was offered, but narrower_present or clamped_params_valid is false".into()
        }
        OutsideModel { state, shortfall } => outside_model(state, shortfall),
        NarrowerAbsent => "narrowed, but narrower_present is false".into(),
        ClampInvalid => "narrowed, but clamped_params_valid is false".into(),
        RerunBreaksRule { cause } => {
            let rule = cause.clause().rule().name();
            format!("the re-run on the clamped parameters breaks {rule}: {}", sentence(cause))
        }

        NeverIssued { seal } => format!("seal {seal} was executed, but no earlier event issued it"),
        IssuedOutsideModel { seal } => format!(
            "seal {seal} was executed, but the model does not allow the decision that issued it"
        ),
        IssuedForOtherAction { seal, issued, executed } => {
            format!("seal {seal} was issued for {issued}, but executed for {executed}")
        }
        DecisionMissing { decision } => format!("no earlier decision has the hash {decision}"),
        DecisionUnsound { .. } => "the decision behind this seal breaks a rule".into(),
        ConsumedForOtherAction { decided, consumed } => {
            format!("the decision is for {decided}, but its seal was consumed for {consumed}")
        }
        ConsumedForOtherParams { decided, consumed } => {
            format!("params_hash is {consumed}, but the decision is for {decided}")
        }
        ConsumedAfterExpiry { decided, consumed, seal_ttl_s } => format!(
            "the seal was good for {} s from {decided}, but was consumed at {consumed}",
            amount(*seal_ttl_s)
        ),
        ConsumedAfterSettlement { seal } => {
            format!("seal {seal} was consumed after it was settled")
        }
        ConsumedAfterAnHour { .. } => {
            "the seal was consumed over an hour after its decision, by the stream's clock".into()
        }
        ReceiptUnconsumed { seal } => unconsumed(seal, "has a receipt"),
        ReceiptForOtherAction { consumed, found } => {
            let consumed = consumed.as_deref().map_or("no action".into(), Id::to_string);
            format!("the receipt is for {found}, but its seal was consumed for {consumed}")
        }
        ExecutionUnconsumed { seal } => unconsumed(seal, "was executed"),
        ExecutedForOtherAction { consumed, executed } => {
            format!("the seal was consumed for {consumed}, but executed for {executed}")
        }
        SettlementUnconsumed { seal } => unconsumed(seal, "was settled as executed"),
        IssuanceDiffers { seal, member } => {
            format!("the trace event that issued seal {seal} differs from its request in {member}")
        }
        ExecutedTwice { seal } => format!("seal {seal} was already executed"),
        IssuedForTwoActions { seal, first, second } => {
            format!("seal {seal} was issued for {first}, and again for {second}")
        }
        ConsumedTwice { seal } => format!("seal {seal} was already consumed"),
        DecisionSpentTwice { decision } => {
            format!("decision {decision} already backed another seal")
        }
        SecondReceipt { seal } => format!("seal {seal} already has a receipt"),
        SealInTwoStreams { seal } => format!("seal {seal} is in another stream too"),

        CostNegative { cost } => format!("cost must not be negative, found {}", amount(*cost)),
        GammaOutOfRange { gamma } => format!("gamma must lie in (0, 1], found {}", amount(*gamma)),
        Overdraft { cost, state_after, threshold, h_next } => {
            let [cost, after, floor, room] = [*cost, *state_after, *threshold, *h_next].map(amount);
            format!(
                "a debit of {cost} leaves {after}, below the floor of {floor} (h_next is {room})"
            )
        }
        DebitTooLarge { cost, h_next, least } => {
            let [cost, h_next, least] = [*cost, *h_next, *least].map(amount);
            format!(
                "a debit of {cost} is too large: h_next is {h_next}, but (1 - gamma) * h_t is {least}"
            )
        }
        CommitSumWrong { member, found, due } | RollbackSumWrong { member, found, due } => {
            format!("{member} is {}, but should be {}", amount(*found), amount(*due))
        }
        CommittedTwice { debit } => format!("debit {debit} is already committed"),
        CommittedAfterItsEnd { debit } => {
            format!("debit {debit} is already rolled back or confirmed")
        }
        DebitInTwoStreams { debit } => format!("debit {debit} is in another stream too"),
        FloorUnaccounted { invariant, threshold, floors, digests } => format!(
            "no new thresholds account for the floor of {} on {invariant} \
             (floors so far: {floors}; sets of thresholds: {digests})",
            amount(*threshold)
        ),
        GammaUnaccounted { invariant, gamma, gammas, loadings } => format!(
            "no loading of thresholds accounts for the gamma of {} on {invariant} \
             (values so far: {gammas}; loadings: {loadings})",
            amount(*gamma)
        ),
        EpochShared { debit, invariant, epoch } => format!(
            "debit {debit} shares epoch {epoch} with another confirmed debit of {invariant}, \
             so both may have spent the same funds"
        ),
        RolledBackTwice { debit } => format!("debit {debit} is already rolled back"),
        RolledBackAfterConfirmation { debit } => {
            format!("debit {debit} is rolled back after it was confirmed")
        }
        RefundLacksCommit { debit, restore } => format!(
            "{} is refunded for debit {debit}, but no earlier record committed it",
            amount(*restore)
        ),
        RefundIsNotTheCost { debit, cost, restore } => {
            let cost = cost.map_or("has no cost".into(), |cost| format!("cost {}", amount(cost)));
            format!("debit {debit} {cost}, but {} is refunded", amount(*restore))
        }
        RefundToOtherInvariant { debit, committed, refunded } => {
            format!("debit {debit} of {committed} is refunded to {refunded}")
        }
        NoopLacksRollback { debit } => {
            format!("debit {debit} is said to be rolled back, but no earlier record did that")
        }

        SettledTwice { seal } => format!("seal {seal} is already settled"),
        StatusAtOdds { executed, status } => {
            let due = if *executed { "CONFIRMED" } else { "ROLLED_BACK" };
            format!("executed is {executed}, so status must be {due}, found {status}")
        }
        FailuresUnderOtherStatus { status } => {
            format!("the settlement reports failures, but its status is {status}")
        }
        HookFailed { seal } => format!("the settlement of seal {seal} reports failures"),
        RanButRefunded { seal } => {
            format!("seal {seal} is settled as not executed, but its receipt is no refusal")
        }
        RefusedButConfirmed { seal } => {
            format!("seal {seal} is settled as executed, but its receipt is a refusal")
        }
        ReceiptAtOddsWithType { accepted } => {
            format!("accepted is {accepted}, but the receipt's type says the opposite")
        }
        MoreDebitsThanCommits { debit_ids, commit_count } => {
            format!("debit_ids has {debit_ids} entries, but commit_count is {commit_count}")
        }
        TierOutsideDecision { tier } => {
            format!("{tier} is settled, but the decision did not plan it in stage 2")
        }
        DebitOfOtherAction { debit, committed, consumed } => format!(
            "debit {debit} was committed for {committed}, but the seal was consumed for {consumed}"
        ),
        DebitAfterDecision { debit } => {
            format!("debit {debit} was committed only after the decision")
        }
        ConfirmedAfterRollback { debit } => {
            format!("debit {debit} is confirmed after its rollback")
        }
        ConfirmedTwice { debit } => format!("debit {debit} is already confirmed"),
        ReleasedAfterConfirmation { debit } => format!(
            "debit {debit} is listed for an action that did not run, but another confirmed it"
        ),
        ReleaseLacksRollback { debit } => {
            format!("debit {debit} is not rolled back, though nothing was executed")
        }
        RanWithoutDebit { seal } => {
            format!("seal {seal} ran under cbf, but its settlement lists no committed debit")
        }
        DebitOverdue { debit } => {
            format!("debit {debit} was neither confirmed nor rolled back within an hour")
        }
        SealOverdue { seal } => format!("seal {seal} was not settled within an hour"),
        DebitInFlight { debit } => format!("debit {debit} is not yet confirmed or rolled back"),
        SealInFlight { seal } => format!("seal {seal} is not yet settled"),

        OutageAsRefusal { code } => format!("the outage {code} is logged as a refusal"),
        QuarantineLacksRefusal { proof } => {
            format!("the quarantine cites {proof}, which no earlier refusal has")
        }
        ExpectedRefusalMissing { expected } => {
            format!("no refusal has the expected proof {expected}")
        }
        TooFewRefusals { expected, found } => {
            format!("expected at least {expected} refusals, found {found}")
        }
        PublishFailures { count } => format!("records that the gateway failed to publish: {count}"),
        NoDigest { path, found } => {
            format!("{} must be 64 lower-case hex digits, found {found}", long_name(path))
        }
        FenceRaisedAgain { fence } => format!("fence {fence} was already raised"),
        EpochDoesNotRise { invariant, epoch, earlier } => {
            format!("fence_epoch must be above {earlier} for {invariant}, found {epoch}")
        }
        CitesUnknownFence { fence } => uncaused(&format!("fence {fence}")),
        CitesUnknownEpoch { epoch } => uncaused(&format!("the fence epoch {epoch}")),
        CitesBeforeAnyFence => uncaused("a fence"),
        ExpectedFenceMissing { epoch } => format!("no fence has the expected epoch {epoch}"),
        BlockPosesAsRefusal { member } => {
            format!("an outage is no refusal, so it must have no {member}")
        }

        AttestationMissing => {
            "the batch has no attestation; if the copy was under way, copy it again".into()
        }
        AttestationCutShort => "the attestation is cut short; copy it again".into(),
        AttestationRepackaged { packaging } => repackaged("attestation", packaging),
        SignatureInOtherEncoding { algorithm, is_der } => {
            let (der, raw) = ("DER", "the raw bytes of r and s");
            let (found, due) = if *is_der { (der, raw) } else { (raw, der) };
            format!("the signature is {found}, but {algorithm} writes {due}")
        }
        AttestationUnreadable { cause } => format!("the attestation cannot be read: {cause}"),
        BatchUnsigned => "the batch is unsigned, so it is not evidence".into(),
        DevelopmentSigner { algorithm } => format!("{algorithm} is a development signer"),
        SignatureMalformed { .. } => "the signature's value is not a P-256 signature in hex".into(),
        KeyUnknown { key_id } => format!("the key file has no key {}", long_name(&key_id.text())),
        SignatureWrong { key_id } => format!(
            "no given key verifies it: it was altered, or signed by another key ({})",
            long_name(&key_id.text())
        ),
        PlainFileUnsigned => "a plain file has no signature; give the archive's folder".into(),
        StrayFile => "the file is neither a batch nor an attestation, and was not read".into(),
        BatchMisplaced => {
            "this batch lies outside the archive's own folders, and was not read".into()
        }
        BatchFileMissing => "the batch file is missing".into(),
        ContentDiffers { found, attested } => {
            format!("the file hashes to {found}, but {attested} was attested")
        }
        SavedAsText => "the file was saved as text, with CRLF line ends or a byte-order mark, and \
                        nothing else was changed; copy it again in binary mode"
            .into(),
        BatchRepackaged { packaging } => repackaged("batch", packaging),
        DataKeyWrong { due } => format!("data_key must end in {}", quoted(due)),
        BatchMoved { data_key } => {
            format!("the batch was moved or renamed: it was attested as {}", long_name(data_key))
        }
        CountsDisagree { found, attested, first, last } => {
            let [found, attested] = [*found, *attested].map(grouped);
            format!("records: found {found}, attested {attested}, for sequences {first} to {last}")
        }
        RecordNotAttested { line, member, attested } => {
            format!("line {line} has another {member} than the attested {attested}")
        }
        LineIsNoRecord { line } => format!("line {line} is not a strict JSON object"),
        BatchesMissing { first, last } => format!("{} before this batch", missing(*first, *last)),
        StreamIdMalformed { line } => format!("line {line} has no Redis id as its stream_id"),
        StreamIdDoesNotRise { line, found, previous } => {
            format!("line {line} has the Redis id {found}, which does not rise above {previous}")
        }
        TooLittleContext { stream_key, asked_for, found } => format!(
            "stream {stream_key} began before its first batch here, so requests may reach into the \
             period unseen: asked for batches from {asked_for}, found {}; copy earlier batches, or \
             give --checkpoint or --from-sequence",
            dated("them from", *found)
        ),
        WitnessMissing { stream_key, asked_for, found } => format!(
            "no later batch shows that stream {stream_key} is complete: asked for records up to \
             {asked_for}, found {}; copy its next batch too or, if it was retired, give its last \
             hash as --expected-head-hash",
            dated("them up to", *found)
        ),
        WitnessUnlinked { chain_id, last } => format!(
            "this batch follows the period, but does not link to its last record, {last} of chain \
             {chain_id}, so the period's end may be lost"
        ),
        LateStartUnproven { stream_key, asked_for, found } => format!(
            "stream {stream_key} has batches only after the period, and the first is no signed \
             start of a stream: asked for batches from {asked_for}, found {}",
            dated("them from", *found)
        ),
        PeriodPrecedesCheckpoint { stream_key, asked_for, found } => format!(
            "the checkpoint's audit of stream {stream_key} began after this period did: asked for \
             records from {asked_for}, found them checked from {found}; leave out --checkpoint, \
             or give a later --period"
        ),
        BatchLinkBroken { found, due } => format!("first_prev_hash must be {due}, found {found}"),
        LossDeclared { before } => {
            format!("the custodian declared that records were lost before {before}")
        }
        BoundToNoEnd => {
            "the chain is bound to a batch that is not the last of another chain of its stream"
                .into()
        }
        SecondSuccessor { predecessor, successor } => {
            format!("chain {predecessor} already has a successor, {successor}")
        }
        GoesOnAfterSuccessor { successor } => {
            format!("the chain goes on after chain {successor} succeeded it")
        }
        UnboundAfterGap => {
            format!("the chain starts with a declared gap and no binding, {END_LOST}")
        }
        SecondUnboundChain { first } => {
            format!("the stream began as chain {first}, and this chain has no binding, {END_LOST}")
        }
        PosturesDiffer { found, first } => {
            format!("deployment_posture is {found} here, but {first} elsewhere")
        }
    }
}

const END_LOST: &str = "so the end of the chain before it may be lost";

fn repackaged(what: &str, packaging: &str) -> String {
    format!("the {what} is {packaging}, so it was not read; copy it again as it is in the bucket")
}

fn dated(what: &str, time: Option<Time>) -> String {
    time.map_or("none with a date".into(), |time| format!("{what} {time}"))
}

fn missing(first: u64, last: u64) -> String {
    if first == last {
        format!("record {first} is missing")
    } else {
        format!("records {first} to {last} are missing")
    }
}

fn unconsumed(seal: &Id, what: &str) -> String {
    format!("seal {seal} {what}, but no earlier record consumed it")
}

fn uncaused(cited: &str) -> String {
    format!("the refusal cites {cited}, but no earlier record gives its cause")
}

fn short(shortfall: &Shortfall) -> String {
    let name = |tier: &Id| super::wording::name(&tier.text());
    match shortfall {
        Shortfall::None => "no tier failed".into(),
        Shortfall::Failed(tier) => name(tier) + " failed",
        Shortfall::NeverRan(tier) => name(tier) + " never ran",
    }
}

/// Says what sets a state apart from the nearest of the model's states in its phase.
fn outside_model(state: &StateClass, shortfall: &Shortfall) -> String {
    let claim = match state.phase {
        Phase::SealIssued => "sealed",
        Phase::Narrow => "narrowed",
        Phase::Denied => "denied",
        _ => "still checking",
    };
    let flags = |state: &StateClass| {
        [
            ("seal_present", state.seal_present),
            ("narrower_present", state.narrower_present),
            ("clamped_params_valid", state.clamped_params_valid),
        ]
    };
    let differences = |other: &StateClass| {
        let differing =
            flags(state).into_iter().zip(flags(other)).filter(|(ours, its)| ours != its);
        differing.map(|((name, value), _)| format!("{name} is {value}")).collect::<Vec<_>>()
    };
    let in_phase = reached(state.profile).iter().filter(|other| other.phase == state.phase);
    let alike = in_phase.clone().filter(|other| other.results == state.results);
    let obstacle = match alike.map(differences).min_by_key(Vec::len) {
        Some(nearest) => nearest.join(" and "),
        None if in_phase.count() == 0 => format!("the profile is {}", state.profile.name()),
        None => short(shortfall),
    };
    format!("{claim}, but {obstacle}")
}
