//! One entry of the export: a signing call, a change, or neither.

use std::sync::Arc;

use super::change::{self, Act};
use super::source::FileLine;
use super::terms::{SharedTexts, SigningKey, at, principal, text, time};
use crate::crypto::{Digest, Sha256, decode_base64url, decode_hex};
use crate::json::Value;
use crate::time::Time;

/// An entry that is not foreign.
pub struct AuditEntry {
    pub time: Option<Time>,
    /// Whether it is of a log that Google keeps for 400 days, long after signing calls have expired.
    pub outlives_calls: bool,
    /// Stands for its log, time and `insertId`, if it has that id and is a call or a change.
    pub identity: Option<Digest>,
    /// Stands for its service and operation, with the principal that it can lend them.
    pub lends: Option<(Digest, Arc<str>)>,
    pub event: AuditEvent,
}

pub enum AuditEvent {
    Call(Call),
    Change(Change),
    Other,
}

/// What calls and changes both have.
pub struct Logged {
    pub place: FileLine,
    pub subject: Option<Arc<str>>,
    pub time: Option<Time>,
    /// Empty if the entry has none.
    pub principal: Arc<str>,
    pub resource: Arc<str>,
    /// 0 is success.
    pub code: f64,
}

pub struct Call {
    /// Its place among the calls of the export, which sets it.
    pub number: usize,
    pub logged: Logged,
    pub key: SigningKey,
    pub digest: Option<Digest>,
}

pub struct Change {
    pub logged: Logged,
    pub method: Arc<str>,
    /// The operation that it closes, if it has no principal of its own.
    pub closes: Option<Digest>,
    pub is_of_container: bool,
}

impl AuditEntry {
    /// `None` if the entry is foreign.
    pub fn read(
        entry: Value,
        place: FileLine,
        texts: &mut SharedTexts,
    ) -> Result<Option<Self>, String> {
        let Some(payload) = audit_payload(entry) else {
            // A signing call inside a wrapper would go unseen, and a withheld batch with it.
            if entry.descendants().any(holds_entry) {
                return Err("audit log entries are wrapped inside this entry; give the entries themselves, \
                            as `gcloud logging read --format=json` or `jq '.entries'` prints them".into());
            }
            return Ok(None);
        };
        let (log, id) = (text(entry.get("logName")), text(entry.get("insertId")));
        let (timestamp, operation) = (entry.get("timestamp"), entry.get("operation"));
        let time = time(timestamp);
        let act = Act {
            service: text(payload.get("serviceName")),
            method: text(payload.get("methodName")),
            resource: text(payload.get("resourceName")),
            principal: principal(text(at(payload, &["authenticationInfo", "principalEmail"]))),
            code: at(payload, &["status", "code"]).and_then(Value::as_f64).unwrap_or(0.0),
            policy_delta: at(payload, &["serviceData", "policyDelta"]),
        };
        let operation_id = Some(text(operation.and_then(|operation| operation.get("id"))))
            .filter(|id| !id.is_empty())
            .map(|id| fingerprint(&[act.service.to_ascii_lowercase().as_bytes(), id.as_bytes()]));
        let logged = |texts: &mut SharedTexts| Logged {
            place,
            subject: (!id.is_empty()).then(|| id.into()),
            time,
            principal: texts.share(act.principal),
            resource: texts.share(act.resource),
            code: act.code,
        };

        let event = if let Some(key) = signing_key(&act) {
            let digest = digest(text(at(payload, &["request", "digest", "sha256"])));
            AuditEvent::Call(Call { number: 0, logged: logged(texts), key, digest })
        } else if change::is_change(log, &act) {
            let is_closing = act.principal.is_empty() && operation.is_some_and(is_last_of_several);
            AuditEvent::Change(Change {
                logged: logged(texts),
                method: texts.share(act.method),
                closes: operation_id.filter(|_| is_closing),
                is_of_container: act.service.eq_ignore_ascii_case("container.googleapis.com"),
            })
        } else {
            AuditEvent::Other
        };
        // Two tools may spell one instant in two ways.
        let identity =
            (!id.is_empty() && !matches!(event, AuditEvent::Other)).then(|| match time {
                Some(time) => {
                    fingerprint(&[log.as_bytes(), id.as_bytes(), &time.micros().to_be_bytes()])
                }
                None => {
                    fingerprint(&[log.as_bytes(), id.as_bytes(), b"", text(timestamp).as_bytes()])
                }
            });
        let lends = operation_id.filter(|_| !act.principal.is_empty());
        let lends = lends.map(|operation| (operation, texts.share(act.principal)));
        let log = log.to_ascii_lowercase();
        let outlives_calls = matches!(event, AuditEvent::Change(_))
            || ["activity", "system_event", "access_transparency"]
                .iter()
                .any(|it| log.ends_with(it));
        Ok(Some(Self { time, outlives_calls, identity, lends, event }))
    }
}

fn audit_payload(entry: Value<'_>) -> Option<Value<'_>> {
    let payload = entry.get("protoPayload")?.as_object()?;
    let kind = payload.get("@type").filter(|kind| !kind.is_empty());
    (kind.is_none() || text(kind).contains("AuditLog")).then_some(payload)
}

/// Whether `value` is an audit log entry, or a string with the text of one.
fn holds_entry(value: Value) -> bool {
    let is_text_of_entry = |text: &str| {
        text.contains('{') && text.contains("protoPayload") && text.contains("methodName")
    };
    audit_payload(value).is_some() || value.as_str().is_some_and(is_text_of_entry)
}

fn signing_key(act: &Act) -> Option<SigningKey> {
    let is_signing =
        act.service == "cloudkms.googleapis.com" && act.method.ends_with("AsymmetricSign");
    is_signing.then(|| project_and_key(act.resource))?.map(|(_, key)| key)
}

/// Finds `projects/ID/locations/*/keyRings/*/cryptoKeys/KEY` in a resource's name.
pub fn project_and_key(resource: &str) -> Option<(&str, SigningKey)> {
    let names: Vec<&str> = resource.split('/').collect();
    names.windows(8).find_map(|names| match *names {
        ["projects", project, "locations", _, "keyRings", _, "cryptoKeys", key] => {
            Some((project, SigningKey::from_name(key)?))
        }
        _ => None,
    })
}

/// 32 bytes in hex, base64 or base64url.
fn digest(written: &str) -> Option<Digest> {
    let base64 =
        || decode_base64url(&written.trim_end_matches('=').replace('+', "-").replace('/', "_"));
    let bytes = if written.len() == 64 { decode_hex(written) } else { base64() };
    bytes?.try_into().ok().map(Digest)
}

fn is_last_of_several(operation: Value) -> bool {
    let is = |name| operation.get(name).and_then(Value::as_bool) == Some(true);
    is("last") && !is("first")
}

/// Stands for a list of texts, so that a table need not hold them.
fn fingerprint(parts: &[&[u8]]) -> Digest {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update(&(part.len() as u64).to_be_bytes());
        hash.update(part);
    }
    hash.finish()
}
