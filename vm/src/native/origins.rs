//! Which op each byte of a piece was made for, so that a profile can name the frames that it has inlined.

use cranelift_entity::{EntityRef, PrimaryMap};

use super::graph::{Place, PlaceId};
use crate::base::block_of;
use crate::interpreter::tiering::{InLine, Origin};

const KINDS: [InLine; 4] = [InLine::Program, InLine::Guard, InLine::Barrier, InLine::Allocation];

/// As Cranelift carries it through to the machine code.
pub(super) fn encode(place: PlaceId, work: InLine) -> u32 {
    (place.index() * KINDS.len() + work as usize) as u32
}

pub(super) struct Origins {
    /// Where each run of bytes starts, in order, and its encoded origin.
    pub runs: Vec<(u32, u32)>,
    pub places: PrimaryMap<PlaceId, Place>,
}

impl Origins {
    /// Bytes that were made for no op, such as a register's spill, go with those before them.
    pub fn at(&self, offset: usize) -> Origin {
        let before = self.runs.partition_point(|run| run.0 as usize <= offset).checked_sub(1);
        let encoded = before.map_or(0, |index| self.runs[index].1 as usize);
        let innermost = self.places[PlaceId::new(encoded / KINDS.len())];
        let places =
            std::iter::successors(Some(innermost), |place| Some(self.places[place.caller?]));
        let frames = places.map(|place| (place.code, place.op as usize)).collect();
        Origin { frames, work: KINDS[encoded % KINDS.len()] }
    }

    pub fn bytes(&self) -> usize {
        block_of::<(u32, u32)>(self.runs.len()) + block_of::<Place>(self.places.len())
    }
}
