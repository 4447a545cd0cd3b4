//! The rule `reconciliation_fence`: a fence, and a refusal that cites one, has a cause on record.

use super::citation::Citation;
use crate::crypto::Digest;
use crate::finding::{Breach, Place};
use crate::json::Value;
use crate::rule::Rule;
use crate::state::{Id, Table};
use crate::terms::{Member, is_blank, let_members, members};

pub struct Fence {
    id: Id,
    invariant: Id,
    epoch: u64,
}

/// The causes so far.
#[derive(Default)]
pub struct Fences {
    pub ids: Table<Id, Option<Place>>,
    pub epochs: Table<u64, ()>,
    /// By invariant, the highest epoch.
    pub latest: Table<Id, Option<(u64, Place)>>,
}

impl Fence {
    pub fn read(payload: Value) -> Result<Self, String> {
        let_members!(payload =>
            fence_id, invariant_id, timestamp_utc, fence_epoch, discrepancy_count, reasons,
            discrepancy_digests, custodian_snapshot_digest
        );
        let [control, other_spelling] = members(payload, ["controlId", "control_id"]);
        if control.is_empty() { other_spelling } else { control }.exactly("CA-7")?;
        let (id, invariant) = (Id::new(fence_id.not_blank()?), Id::new(invariant_id.not_blank()?));
        timestamp_utc.not_blank()?;
        let (epoch, count) = (fence_epoch.count()?, discrepancy_count.count()?);
        let list = |member: Member, of: &str, is_valid: fn(&str) -> bool| {
            member.must_be(&format!("an array of {count} {of}"), |value| {
                let mut items = value.as_array()?;
                let is_whole = items.clone().count() as u64 == count;
                (is_whole && items.all(|item| item.as_str().is_some_and(is_valid))).then_some(())
            })
        };
        list(reasons, "strings that are not blank", |reason| !is_blank(reason))?;
        list(discrepancy_digests, "digests", |digest| Digest::from_hex(digest).is_some())?;
        custodian_snapshot_digest.digest()?;
        Ok(Self { id, invariant, epoch })
    }
}

impl Fences {
    /// A fence that breaks no row becomes a cause.
    pub fn raise(
        &mut self,
        Fence { id, invariant, epoch }: &Fence,
        place: Place,
    ) -> Result<(), Breach> {
        let broken = |message: String| Rule::ReconciliationFence.broken(message);
        if let Some(&first) = self.ids.get(id) {
            return Err(broken(format!("fence {id} was already raised")).against(first));
        }
        let latest = self.latest.entry(invariant);
        if let Some((earlier, at)) = latest.filter(|(earlier, _)| earlier >= epoch) {
            let message =
                format!("fence_epoch must be above {earlier} for {invariant}, found {epoch}");
            return Err(broken(message).against(at));
        }
        *latest = Some((*epoch, place));
        *self.ids.entry(id) = Some(place);
        self.epochs.entry(epoch);
        Ok(())
    }

    pub fn cited(&self, Citation { id, epoch }: &Citation) -> Result<(), Breach> {
        let cites = |what: String, why| {
            Rule::ReconciliationFence.broken(format!("the refusal cites {what}, {why}"))
        };
        let impossible = |what| cites(what, "which no fence can have");
        let uncaused =
            |what| cites(what, "but no earlier record gives its cause").for_lack_of_cause();
        Err(match (id, epoch) {
            (Some(Err(id)), _) => impossible(format!("the fence id {id}")),
            (_, Some(Err(epoch))) => impossible(format!("the fence epoch {epoch}")),
            (Some(Ok(id)), _) if !self.ids.contains(id) => uncaused(format!("fence {id}")),
            (_, Some(Ok(epoch))) if !self.epochs.contains(epoch) => {
                uncaused(format!("fence epoch {epoch}"))
            }
            (None, None) if self.ids.rows().is_empty() => uncaused("a fence".into()),
            _ => return Ok(()),
        })
    }
}
