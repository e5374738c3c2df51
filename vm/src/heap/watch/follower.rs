//! Follows objects from their allocation, through each move, until they are freed.
//!
//! It follows all of them while they are few. After that it follows a sample, in which each object stands
//! for as many bytes as were allocated for each one chosen. It reads no object, and changes none.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::act::{Act, Freeing, Space};
use crate::object::{Address, ClassId, WORD};

const MOST_FOLLOWED: usize = 48 << 10;
const FILTER_BITS: u32 = 20;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Followed {
    /// Objects are numbered in the order of their allocation.
    pub id: u64,
    pub address: Address,
    pub bytes: u64,
    /// The bytes that it stands for.
    pub weight: u64,
    pub class: ClassId,
    /// In bytes allocated.
    pub birth: u64,
}

impl Followed {
    fn end(&self) -> Address {
        Address(self.address.0 + self.bytes as usize)
    }
}

/// An object and the index of one of its slots.
pub(crate) type SlotOf = (u64, usize);

/// What has happened to a followed object. Each has the object as it was before.
#[derive(Clone, Debug)]
pub(crate) enum Deed {
    Born(Followed),
    /// `slot` is `None` for a root.
    Reached {
        slot: Option<SlotOf>,
        object: u64,
        has_moved: bool,
    },
    Marked(Followed),
    /// A collector that tells nothing has left it in place.
    Kept(Followed),
    Scanned(u64),
    Counted(u64, u64),
    Moved(Followed, Address, Moving),
    /// Those with one number are freed together.
    Freed(Followed, Freeing, u64),
    /// A live object is about to be moved onto it.
    Overwritten(Followed),
    /// The write barrier has called the collector.
    Noted(SlotOf),
    Remark(String),
    Opened(Space),
    /// With the bytes marked and moved so far.
    Phase(&'static str, [u64; 2]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Moving {
    Copy,
    Slide,
    ByBarrier,
    /// Only the outcome is known.
    Untold,
}

/// Chooses one byte at random from each `stride`, and so the objects that have those.
struct Sampler {
    stride: u64,
    /// Bytes up to the chosen one, and from there to the end of its stride.
    ahead: u64,
    rest: u64,
    random: fastrand::Rng,
}

impl Sampler {
    fn new(stride: u64) -> Self {
        Self {
            stride,
            ahead: stride / 2,
            rest: stride / 2,
            random: fastrand::Rng::with_seed(stride),
        }
    }

    /// The weight of something of that size, if it is chosen.
    fn weigh(&mut self, bytes: u64) -> Option<u64> {
        if bytes >= self.stride {
            return Some(bytes);
        }
        let (mut left, mut weight) = (bytes, 0);
        while left > self.ahead {
            let next = self.random.u64(0..self.stride);
            left -= self.ahead;
            (self.ahead, self.rest) = (self.rest + next, self.stride - next);
            weight += self.stride;
        }
        self.ahead -= left;
        (weight > 0).then_some(weight)
    }
}

pub(crate) struct Follower {
    objects: BTreeMap<Address, Followed>,
    /// How many followed objects have each hash, which spares most searches for the others.
    filter: Vec<u16>,
    sampler: Sampler,
    births: u64,
    freeings: u64,
    /// Where each object is that has been moved since the collection began.
    moved: FxHashMap<u64, Address>,
    pub(super) deeds: Vec<Deed>,
    /// Whether anyone wants the deeds that change nothing on the map.
    pub(super) is_detailed: bool,
    /// Whether the collector has ever told of marking, moving or freeing.
    pub(super) is_told: bool,
    pub(super) marked_bytes: u64,
    pub(super) moved_bytes: u64,
}

fn hash(address: Address) -> usize {
    ((address.0 as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - FILTER_BITS)) as usize
}

impl Follower {
    pub(super) fn new(is_detailed: bool) -> Self {
        Self {
            objects: BTreeMap::new(),
            filter: vec![0; 1 << FILTER_BITS],
            sampler: Sampler::new(WORD as u64),
            births: 0,
            freeings: 0,
            moved: FxHashMap::default(),
            deeds: Vec::new(),
            is_detailed,
            is_told: false,
            marked_bytes: 0,
            moved_bytes: 0,
        }
    }

    pub fn at(&self, address: Address) -> Option<Followed> {
        (self.filter[hash(address)] > 0).then(|| self.objects.get(&address).copied())?
    }

    /// In order of address.
    pub fn all(&self) -> impl ExactSizeIterator<Item = &Followed> {
        self.objects.values()
    }

    /// `None` while it follows every object.
    pub fn sampled_bytes(&self) -> Option<u64> {
        Some(self.sampler.stride).filter(|&stride| stride > WORD as u64)
    }

    fn insert(&mut self, object: Followed) {
        if self.objects.insert(object.address, object).is_none() {
            self.filter[hash(object.address)] += 1;
        }
    }

    fn remove(&mut self, address: Address) -> Option<Followed> {
        self.at(address)?;
        self.filter[hash(address)] -= 1;
        self.objects.remove(&address)
    }

    fn overlapping(&self, range: Range<Address>) -> Vec<Address> {
        let before = self.objects.range(..range.end).rev();
        before.take_while(|(_, it)| it.end() > range.start).map(|(&address, _)| address).collect()
    }

    fn slot_at(&self, slot: Address) -> Option<SlotOf> {
        let (_, holder) = self.objects.range(..slot).next_back()?;
        (slot < holder.end()).then(|| (holder.id, slot.words_from(holder.address) - 1))
    }

    pub(super) fn add(&mut self, address: Address, bytes: u64, class: ClassId, birth: u64) {
        self.births += 1;
        if let Some(weight) = self.sampler.weigh(bytes) {
            let object = Followed { id: self.births, address, bytes, weight, class, birth };
            self.insert(object);
            self.deeds.push(Deed::Born(object));
        }
    }

    /// Follows half as many objects, if there are too many. Answers whether it did.
    pub(super) fn thin(&mut self) -> bool {
        let is_due = self.objects.len() > MOST_FOLLOWED;
        while is_due && self.objects.len() > MOST_FOLLOWED / 4 * 3 {
            self.sampler = Sampler::new(2 * self.sampler.stride);
            self.filter.fill(0);
            for object in std::mem::take(&mut self.objects).into_values() {
                if let Some(weight) = self.sampler.weigh(object.weight) {
                    self.insert(Followed { weight, ..object });
                }
            }
        }
        is_due
    }

    pub(super) fn hear(&mut self, act: Act) {
        match act {
            Act::Follows { .. } | Act::Scans(_) | Act::Counts { .. } | Act::Opens(_)
                if !self.is_detailed => {}
            Act::Follows { slot, object, has_moved } => {
                let slot = slot.map(|slot| self.slot_at(slot).unwrap_or_default());
                let reached = |it: Followed| Deed::Reached { slot, object: it.id, has_moved };
                self.deeds.extend(self.at(object).map(reached));
            }
            Act::Scans(object) => self.deeds.extend(self.at(object).map(|it| Deed::Scanned(it.id))),
            Act::Counts { object, count } => {
                self.deeds.extend(self.at(object).map(|it| Deed::Counted(it.id, count)))
            }
            Act::Opens(space) => self.deeds.push(Deed::Opened(space)),
            Act::Marks { object, words } => {
                (self.is_told, self.marked_bytes) =
                    (true, self.marked_bytes + (words * WORD) as u64);
                self.deeds.extend(self.at(object).map(Deed::Marked));
            }
            Act::Copies { from, to, words } => self.hear_move(from, to, words, Moving::Copy),
            Act::Slides { from, to, words } => self.hear_move(from, to, words, Moving::Slide),
            Act::Frees(range, why) => {
                self.is_told = true;
                if range.end == range.start.plus(1) {
                    self.free([range.start], why);
                } else if !range.is_empty() {
                    self.free(Vec::from_iter(self.objects.range(range).map(|it| *it.0)), why);
                }
            }
            Act::EndsPhase(name) => {
                self.deeds.push(Deed::Phase(name, [self.marked_bytes, self.moved_bytes]))
            }
        }
    }

    pub(super) fn hear_remark(&mut self, sentence: impl FnOnce() -> String) {
        self.deeds.extend(self.is_detailed.then(|| Deed::Remark(sentence())));
    }

    pub(super) fn hear_of_store(&mut self, slot: Address) {
        if self.is_detailed {
            self.deeds.extend(self.slot_at(slot).map(Deed::Noted));
        }
    }

    pub(super) fn hear_move(&mut self, from: Address, to: Address, words: usize, how: Moving) {
        self.is_told |= matches!(how, Moving::Copy | Moving::Slide);
        self.moved_bytes += (words * WORD) as u64;
        let object = self.remove(from);
        if object.is_some() || self.at(to).is_some() {
            for address in self.overlapping(to..to.plus(words)).into_iter().rev() {
                let dead = self.remove(address);
                self.deeds.extend(dead.map(Deed::Overwritten));
            }
        }
        object.into_iter().for_each(|object| self.put(object, to, how));
    }

    fn put(&mut self, object: Followed, to: Address, how: Moving) {
        self.insert(Followed { address: to, ..object });
        self.moved.insert(object.id, to);
        self.deeds.push(Deed::Moved(object, to, how));
    }

    fn free(&mut self, addresses: impl IntoIterator<Item = Address>, why: Freeing) {
        self.freeings += 1;
        for address in addresses {
            let dead = self.remove(address);
            self.deeds.extend(dead.map(|dead| Deed::Freed(dead, why, self.freeings)));
        }
    }

    pub(super) fn keep_only(&mut self, is_kept: &dyn Fn(Address) -> bool) {
        let dead = Vec::from_iter(self.objects.keys().copied().filter(|&it| !is_kept(it)));
        self.free(dead, Freeing::LeftBehind);
    }

    /// For a counting collector that tells nothing: room that is handed out again must have been freed.
    pub(super) fn free_within(&mut self, room: Range<Address>) {
        self.free(self.overlapping(room), Freeing::Uncounted);
    }

    /// The objects as a collection begins.
    pub(super) fn begin_collection(&mut self) -> Vec<(u64, Address)> {
        self.moved.clear();
        self.objects.values().map(|it| (it.id, it.address)).collect()
    }

    /// Takes in what the collector has made of weak roots to those objects. If it `has_traced_all` and
    /// told nothing, what has stayed in place counts as marked.
    pub(super) fn learn_fates(
        &mut self,
        fates: impl Iterator<Item = ((u64, Address), Option<Address>)>,
        has_traced_all: bool,
    ) {
        let (mut dead, mut moves) = (Vec::new(), Vec::new());
        let shows_kept = has_traced_all && !self.is_told;
        for ((id, before), fate) in fates.filter(|it| shows_kept || it.1 != Some(it.0.1)) {
            let now = self.moved.get(&id).copied().unwrap_or(before);
            let Some(object) = self.at(now).filter(|it| it.id == id) else { continue };
            match fate {
                None => dead.push(now),
                Some(to) if to == before => {
                    self.marked_bytes += object.weight;
                    self.deeds.push(Deed::Kept(object));
                }
                Some(to) if to != now => moves.push((to, object)),
                Some(_) => {}
            }
        }
        // One may have taken the place of another, so all leave before any arrives.
        moves.iter().for_each(|(_, object)| _ = self.remove(object.address));
        self.free(dead, Freeing::LeftBehind);
        moves.sort_by_key(|it| it.0);
        for (to, object) in moves {
            self.moved_bytes += object.weight;
            self.put(object, to, Moving::Untold);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_stays_small_and_weighs_what_was_allocated() {
        let (mut follower, mut end) = (Follower::new(false), Address(WORD));
        for index in 0..1_000_000 {
            let words = [2, 3, 5, 2, 40][index % 5] + if index % 50_000 == 0 { 9000 } else { 0 };
            follower.add(end, (words * WORD) as u64, ClassId(index as u32 % 5), 0);
            follower.deeds.clear();
            follower.thin();
            end = end.plus(words);
        }
        assert!(follower.all().len() <= MOST_FOLLOWED && follower.sampled_bytes().is_some());
        let weight =
            |class| follower.all().filter(move |it| it.class.0 == class).map(|it| it.weight);
        for (class, words) in [(1, 3), (2, 5), (4, 40)] {
            let (estimate, truth) = (weight(class).sum::<u64>(), 200_000 * words * WORD as u64);
            assert!(estimate.abs_diff(truth) < truth / 15, "{class}: {estimate} for {truth}");
        }
    }
}
