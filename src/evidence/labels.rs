//! The names by which a person may look for a record. No rule reads them.

use crate::id::Id;
use crate::json::Value;
use crate::member::let_members;

/// Each is the member's value, if that is a string.
#[derive(Clone, Debug)]
pub struct Labels {
    pub thread_id: Option<Id>,
    pub receipt_id: Option<Id>,
    pub action: Option<Id>,
    /// By these, even a record that is too ill-formed to be joined names its request.
    pub seal: Option<Id>,
    pub debit: Option<Id>,
}

impl Labels {
    pub(super) fn read(payload: Value) -> Self {
        // A `GOVERNANCE_REFUSAL` says all this in its `receipt`.
        let body = payload.get("receipt").and_then(Value::as_object).unwrap_or(payload);
        let_members!(body =>
            thread_id, receipt_id, action, seal_ref, governance_decision_digest, debit_id
        );
        let seal = seal_ref.as_id().or_else(|| governance_decision_digest.as_id());
        Self {
            thread_id: thread_id.as_id(),
            receipt_id: receipt_id.as_id(),
            action: action.as_id(),
            seal: seal.filter(|seal| !seal.is_empty()),
            debit: debit_id.as_id().filter(|debit| !debit.is_empty()),
        }
    }
}
