//! What a ranking says of a configuration besides its time. A report has thousands of rankings, so
//! these are worked out once.

use somlab_results::metric;

use super::{Clock, Measured};
use crate::stats::Sample;

pub struct Costs {
    pub processor_time: Option<Sample>,
    pub longest_pause: Option<Sample>,
    pub hit_rate: Option<f64>,
    pub lacks_sends: bool,
    pub bytes_allocated: Option<f64>,
    pub never_collected: bool,
}

impl Measured<'_> {
    pub fn costs(&self) -> &Costs {
        self.costs.get_or_init(|| Costs {
            processor_time: self.time_by(Clock::Processor),
            longest_pause: self.longest_pause(),
            hit_rate: self.hit_rate(),
            lacks_sends: self.is_unavailable(metric::SENDS),
            bytes_allocated: self.bytes_allocated(),
            never_collected: self.never_collected(),
        })
    }
}
