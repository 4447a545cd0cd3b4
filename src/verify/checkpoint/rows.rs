//! How each type of the state is written in a row (SPEC.md, "The checkpoint file").

use std::collections::BTreeSet;

use super::saved::{Loader, Saved, Saver, saved_as, saved_as_array, saved_as_choice};
use crate::crypto::Digest;
use crate::evidence::stream_id::StreamId;
use crate::evidence::{Flags, Planned, ReceiptType, Ruling, Terms, TierOutcome};
use crate::fault::Class;
use crate::id::Id;
use crate::json::Value;
use crate::models::governance::{GatewayVerdict, Phase, Profile, Stage};
use crate::rules::chain::{Chain, Repeat};
use crate::rules::clock::{Clock, Cut, Moment};
use crate::rules::continuity::End;
use crate::rules::state::{
    ChainRow, Debit, Grant, Number, OpenDebit, Seal, Settled, StreamRow, Unfinished,
};
use crate::rules::trace::{Issued, TracedSeal};
use crate::verify::places::{FileRow, PlaceSpan};

saved_as_array! {
    PlaceSpan { first, file, line, lines_apart, sequence }
    TracedSeal { issued, executed }
    Issued { place, action, is_reachable }
    Seal { stream, consumed, action, terms, decided, is_executed, receipt, settled }
    Debit { stream, committed, is_rolled_back, is_confirmed, ended, action }
    OpenDebit { chain, cost, invariant, epoch }
    Grant { place, since, flaw, action, params_hash, terms, time, seal_ttl_s }
    Clock { time, now, set_back, horizon, cut }
    Chain { id, first, last, head, missing, unnamed, holes, declared_start, repeat }
    Repeat { start, first, last, last_hash, has_unchecked }
    End { sequence, record_hash, attestations, stream_id }
    Terms { action, path, ruling, rerun }
    Ruling { flags, plan, outcomes }
    Flags { profile, verdict, phase, seal_present, narrower_present, clamped_params_valid, governed }
    Planned { tier, stage }
    TierOutcome { tier, passed }
}

saved_as_choice! {
    Class: [Class::Undecided, Class::Firm];
    ReceiptType: [ReceiptType::Accepted, ReceiptType::Indeterminate, ReceiptType::Refused];
    Settled: [Settled::NotExecuted, Settled::Executed, Settled::IllFormed];
    Stage: [Stage::ReadOnly, Stage::Mutating];
}

saved_as! {
    Profile as String: |it| it.name().into(), |name| Profile::from_name(&name);
    GatewayVerdict as String: |it| it.name().into(), |name| GatewayVerdict::from_name(&name);
    Phase as String: |it| it.name().into(), |name| Phase::from_name(&name);
    StreamId as String: |id| id.to_string(), |text| StreamId::parse(&text);
    BTreeSet<Digest> as Vec<Digest>: |set| Vec::from_iter(set.iter().copied()), |all| Some(BTreeSet::from_iter(all));
    FileRow as u32: |row| row.0, |row| Some(FileRow(row));
    StreamRow as u32: |row| row.0, |row| Some(StreamRow(row));
    ChainRow as u32: |row| row.0, |row| Some(ChainRow(row));
    Number as f64: |number| number.get(), |number| Some(Number::new(number));
    Moment as i64: |moment| moment.0, |micros| Some(Moment(micros));
    Cut as (bool, Option<Moment>):
        |cut| match *cut {
            Cut::None => (false, None),
            Cut::Untimed => (true, None),
            Cut::At(moment) => (true, Some(moment)),
        },
        |saved| Some(match saved {
            (false, _) => Cut::None,
            (true, None) => Cut::Untimed,
            (true, Some(moment)) => Cut::At(moment),
        });
    Unfinished as (bool, Id):
        |unfinished| match unfinished.clone() {
            Unfinished::Debit(id) => (false, id),
            Unfinished::Seal(id) => (true, id),
        },
        |saved| Some(if saved.0 { Unfinished::Seal(saved.1) } else { Unfinished::Debit(saved.1) });
}
