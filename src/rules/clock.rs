//! SPEC.md, "Time and cuts": a stream's clock, and the hour within which a request is over.

use crate::fault::{Breaches, Class, Fault::ClockSetBack};
use crate::time::Time;

/// In microseconds, as all times are.
pub const HOUR: i64 = 3_600_000_000;

/// How far the clock has moved forward, in all. Unlike the clock, this never goes back.
///
/// It stays 0 until the first time has been seen, so an hour that began with no clock is counted
/// from the first time after it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Moment(pub i64);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Clock {
    /// The latest time so far, or since it was last set back.
    pub time: Option<Time>,
    pub now: Moment,
    /// When it was last set back, which made every running hour start anew.
    pub set_back: Moment,
    /// An hour that began before this has passed.
    pub horizon: Moment,
    pub cut: Cut,
}

/// The latest point at which records may be missing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Cut {
    #[default]
    None,
    /// No time has followed it yet.
    Untimed,
    /// With the first time that followed it.
    At(Moment),
}

impl Clock {
    pub fn cut(&mut self) {
        self.cut = Cut::Untimed;
    }

    /// A record moves the clock before it is judged.
    pub fn advance(&mut self, time: Time, out: &mut Breaches) {
        let clock = *self.time.get_or_insert(time);
        let ahead = time.micros() - clock.micros();
        if ahead > 0 {
            // Any leap of more than an hour ends the same hours, and so no sum can overflow.
            self.now = Moment(self.now.0.saturating_add(ahead.min(HOUR + 1)));
            self.time = Some(time);
        } else if ahead < -HOUR {
            out.add(ClockSetBack { time, clock });
            self.set_back = self.now;
            self.time = Some(time);
        }
        let an_hour_ago = Moment(self.now.0.saturating_sub(HOUR));
        if self.set_back < an_hour_ago {
            self.horizon = an_hour_ago;
        }
        if self.cut == Cut::Untimed {
            self.cut = Cut::At(self.now);
        }
    }

    /// Whether the hour that began at `since` has passed.
    pub fn is_over(&self, since: Moment) -> bool {
        since < self.horizon
    }

    /// The class of a finding that a decision or a consumption is missing.
    pub fn class_of_missing(&self) -> Class {
        match self.cut {
            Cut::None => Class::Firm,
            Cut::At(since) if self.is_over(since) => Class::Firm,
            Cut::At(_) | Cut::Untimed => Class::Undecided,
        }
    }
}
