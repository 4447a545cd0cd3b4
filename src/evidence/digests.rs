//! SPEC.md, `digest_format`: no credential stands in a digest's place.

use super::wrapped::path_to;
use crate::fault::Fault;
use crate::json::{Kind, Value};
use crate::member::{members, without_content};

const DIGEST_MEMBERS: [&str; 2] = ["governance_decision_digest", "refusal_proof_hash"];

#[inline]
pub fn digest_format(payload: Value) -> Result<(), Fault> {
    for object in payload.descendants().filter(|value| value.kind() == Kind::Object) {
        for member in members(object, DIGEST_MEMBERS) {
            if let Some(value) = member.value.filter(|_| member.digest().is_err()) {
                let (path, found) = (path_to(payload, value), without_content(value));
                return Err(Fault::NoDigest { path, found });
            }
        }
    }
    Ok(())
}
