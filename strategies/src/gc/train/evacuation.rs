//! Moves the live objects out of one condemned range: the nursery, or the first car.

use std::ops::Range;

use somlab_vm::heap::{Act, Address, Edge, Memory, Roots, witness};

use super::cars::{CarId, Cars};
use crate::gc::parts::copy_telling;

/// Frames that are kept free, so that one car's objects always have somewhere to go.
pub const RESERVE_FRAMES: usize = 3;

pub struct Evacuation<'a, const TELLS: bool> {
    memory: Memory<'a>,
    pub cars: &'a mut Cars,
    condemned: Range<Address>,
    newest_train: u64,
    /// No object joins a train before this one.
    pub least_train: u64,
    /// The car that the last copy went to.
    destination: Option<CarId>,
    /// Copies that have not been scanned. There are at most as many as the condemned range holds.
    pending: Vec<Address>,
    pub copied_words: usize,
}

impl<'a, const TELLS: bool> Evacuation<'a, TELLS> {
    pub fn new(
        memory: Memory<'a>,
        cars: &'a mut Cars,
        condemned: Range<Address>,
        newest_train: u64,
    ) -> Self {
        Self {
            memory,
            cars,
            condemned,
            newest_train,
            least_train: 0,
            destination: None,
            pending: Vec::new(),
            copied_words: 0,
        }
    }

    /// As `forward`, for the reference in `slot`, or else in a root.
    #[inline(always)]
    pub fn follow(&mut self, slot: Option<Address>, object: Address, train: u64) -> Address {
        if TELLS && self.condemned.contains(&object) {
            witness::tell_of_reference(self.memory, slot, object);
        }
        self.forward(object, train)
    }

    /// Answers where an object now is. If it is condemned, that is at the end of `train`.
    #[inline(always)]
    pub fn forward(&mut self, object: Address, train: u64) -> Address {
        if !self.condemned.contains(&object) {
            return object;
        }
        let header = self.memory.header(object);
        header.forwarded().unwrap_or_else(|| {
            let words = self.memory.extent_with(object, header).words;
            let car = self
                .destination
                .filter(|&car| self.cars[car].train == train && self.cars.has_room(car, words));
            let car = car.unwrap_or_else(|| self.find_room(train, words));
            let copy = self.cars.bump(car, words);
            copy_telling::<TELLS>(self.memory, object, copy, words);
            self.pending.push(copy);
            self.copied_words += words;
            copy
        })
    }

    /// Many trains might each want a new car. Once frames run short, the newest takes everything.
    fn find_room(&mut self, train: u64, words: usize) -> CarId {
        let car = self.cars.car_with_room(train, words).unwrap_or_else(|| {
            let train =
                if self.cars.free_frames() > RESERVE_FRAMES { train } else { self.newest_train };
            let car =
                self.cars.car_with_room(train, words).or_else(|| self.cars.add_car(train, words));
            car.expect("frames were kept in reserve")
        });
        if TELLS {
            witness::tell(Act::Opens(self.cars.space(&self.cars[car])));
        }
        *self.destination.insert(car)
    }

    /// Updates a slot of an old object. What it refers to joins that object's train.
    #[inline(always)]
    pub fn update(&mut self, edge: Edge, target: Address) {
        let slot = edge.address();
        let target = self.follow(
            Some(slot),
            target,
            self.cars[self.cars.car_of(slot)].train.max(self.least_train),
        );
        edge.point_to(target);
        self.cars.remember(self.memory, slot, target);
    }

    /// Moves everything condemned that the copies so far reach.
    pub fn drain(&mut self) {
        while let Some(copy) = self.pending.pop() {
            if TELLS {
                witness::tell(Act::Scans(copy));
            }
            self.memory.scan(copy, |edge, target| self.update(edge, target));
        }
    }

    /// Once all that is live has moved.
    pub fn update_weak(&self, roots: &mut Roots) {
        roots.update_weak_within(&self.condemned, |object| self.memory.header(object).forwarded());
    }
}
