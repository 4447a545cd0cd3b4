//! SPEC.md, "In flight": a debit, or a seal that holds something, ends within the hour.

use super::state::{Scope, Stream, Unfinished};
use crate::fault::{Breaches, Fault::*};

/// Reports what the clock has left behind. Each is reported once, and is then in flight no more.
#[inline]
pub fn overdue(scope: &mut Scope) {
    let Stream { in_flight, clock, .. } = &mut *scope.stream;
    while let Some(oldest) = in_flight.first_entry()
        && clock.is_over(*oldest.get())
    {
        scope.out.add(match oldest.remove_entry().0 {
            (place, Unfinished::Debit(debit)) => DebitOverdue { debit }.against(place),
            (place, Unfinished::Seal(seal)) => SealOverdue { seal }.against(place),
        });
    }
}

/// `--require-settled`.
pub fn left_in_flight(stream: &Stream, out: &mut Breaches) {
    for (place, unfinished) in stream.in_flight.keys() {
        out.add(match unfinished.clone() {
            Unfinished::Debit(debit) => DebitInFlight { debit }.against(*place),
            Unfinished::Seal(seal) => SealInFlight { seal }.against(*place),
        });
    }
}
