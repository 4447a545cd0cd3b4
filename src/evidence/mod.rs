//! Bytes to typed events, records and attestations. The schema clauses are raised here.
//!
//! Every function reads one entry or one file, and knows nothing of those before it.

pub mod attestation;
pub mod batch;
mod citation;
mod debit;
mod digests;
mod entry;
mod event;
pub mod keys;
mod labels;
mod link;
pub mod listing;
mod pool;
mod record;
mod refusal;
mod request;
mod ruling;
pub mod stream_id;
mod wrapped;

pub use debit::{Amounts, Commit, Rollback, RollbackStatus};
pub use entry::{Found, bundle, find_event, is_chain_record};
pub use event::{EVENT_TYPE, Event, Execution};
pub use link::{Binding, Link};
pub use pool::{Pool, Slots};
pub use record::{Payload, Record, RecordReader, RecordType, fill_in_hashes};
pub use refusal::{Fence, Refusal};
pub use request::{
    Consumption, Decision, Issuance, Outcome, Receipt, ReceiptType, Settlement, SettlementStatus,
    Terms,
};
pub use ruling::{Flags, Planned, Ruling, TierOutcome};
