//! Keeps the heap's map up to date, and takes frames of it.
//!
//! Cells grow as the heap does, so that there are never more than a few rows. Frames come in series: one
//! of regular ticks, and one for each kind of collection. When there are too many, the longest series loses
//! every other member. So a rare kind keeps its frames, and what a lost frame showed goes into the next.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use super::act::Space;
use super::follower::{Deed, Followed};
use super::tiles::{Aspect, Tiles};
use crate::base::recording::{Area, Change, Frame, Map, Moment, Phase, Totals};
use crate::object::{Address, WORD};

const MOST_ROWS: usize = 16;
const MOST_FRAMES: usize = 300;
const MOST_TICKS: usize = 100;
const MOST_FRAMES_IN_PAUSE: usize = 8;
/// More spaces than this are joined, as stretches of this many cells.
const MOST_AREAS: usize = 256;
const CELLS_IN_STRETCH: i64 = 8;
/// The series of frames that are taken while the program runs, and the bytes allocated between two at first.
const TICKS: &str = "";
const FIRST_TICK_BYTES: u64 = 64;

/// Its series, and how often that can be halved before the frame goes.
type Membership = (&'static str, u32);

struct Shot {
    membership: Membership,
    frame: Frame,
    objects: Tiles,
    changes: Tiles,
}

#[derive(Default)]
struct Series {
    members: u64,
    halvings: u32,
}

/// The heap at one moment, as the collector describes it.
pub(super) struct View {
    pub moment: Moment,
    pub totals: Totals,
    /// In order of address.
    pub spaces: Vec<Space>,
}

#[derive(Default)]
pub(super) struct Mapper {
    pub origin: Address,
    /// A cell has two to this many words.
    shift: u32,
    rows: BTreeSet<i64>,
    objects: Tiles,
    /// Since the last frame.
    changes: Tiles,
    shots: Vec<Shot>,
    series: BTreeMap<&'static str, Series>,
    /// In bytes allocated.
    pub next_tick: u64,
}

impl Mapper {
    pub fn offset(&self, address: Address) -> i64 {
        address.0.wrapping_sub(self.origin.0) as i64
    }

    fn cell_bytes(&self) -> i64 {
        (WORD as i64) << self.shift
    }

    fn make_room_for(&mut self, start: i64, bytes: i64) {
        loop {
            let [first, last] = [start, start + bytes - 1]
                .map(|offset| offset.div_euclid(self.cell_bytes() * Map::CELLS_IN_ROW));
            let fits = last - first < MOST_ROWS as i64;
            if fits {
                self.rows.extend(first..=last);
            }
            if fits && self.rows.len() <= MOST_ROWS {
                return;
            }
            self.shift += 1;
            self.rows = self.rows.iter().map(|row| row >> 1).collect();
            let earlier = self.shots.iter_mut().flat_map(|it| [&mut it.objects, &mut it.changes]);
            earlier.chain([&mut self.objects, &mut self.changes]).for_each(Tiles::coarsen);
        }
    }

    /// Adds an object to its cells if `sign` is 1, takes it out if that is -1, and notes the change.
    fn enter(&mut self, object: &Followed, sign: f64, change: Option<Change>) {
        let start = self.offset(object.address);
        self.make_room_for(start, object.bytes as i64);
        // One that stands for others is smaller than a cell.
        let (size, is_whole) = (self.cell_bytes(), object.weight == object.bytes);
        let end = start + if is_whole { object.bytes as i64 } else { 1 };
        for cell in start.div_euclid(size)..=(end - 1).div_euclid(size) {
            let overlap = end.min((cell + 1) * size) - start.max(cell * size);
            let bytes = if is_whole { overlap as f64 } else { object.weight as f64 };
            if sign != 0.0 {
                self.objects.add(cell, Aspect::Class(object.class), sign * bytes);
                self.objects.add(cell, Aspect::Births, sign * bytes * object.birth as f64);
            }
            change.into_iter().for_each(|it| self.changes.add(cell, Aspect::Change(it), bytes));
        }
    }

    pub fn apply(&mut self, deed: &Deed) {
        match deed {
            Deed::Born(object) => self.enter(object, 1.0, Some(Change::Allocated)),
            Deed::Marked(object) | Deed::Kept(object) => {
                self.enter(object, 0.0, Some(Change::Marked))
            }
            &Deed::Moved(ref object, address, _) => {
                self.enter(object, -1.0, Some(Change::MovedOut));
                self.enter(&Followed { address, ..*object }, 1.0, Some(Change::MovedIn));
            }
            Deed::Freed(object, ..) | Deed::Overwritten(object) => {
                self.enter(object, -1.0, Some(Change::Freed))
            }
            _ => {}
        }
    }

    /// Follows a change of the sample.
    pub fn start_over<'a>(&mut self, objects: impl Iterator<Item = &'a Followed>) {
        self.objects = Tiles::default();
        objects.for_each(|object| self.enter(object, 1.0, None));
    }

    /// Counts a member of a series, and answers its place there if it is to have frames.
    fn admit(&mut self, name: &'static str, step: u64) -> Option<Membership> {
        let series = self.series.entry(name).or_default();
        let rank = series.members.trailing_zeros();
        series.members += step;
        (rank >= series.halvings).then_some((name, rank))
    }

    pub fn tick(&mut self, view: &View) {
        let step = 1 << self.series.entry(TICKS).or_default().halvings;
        self.next_tick = view.moment.allocated + FIRST_TICK_BYTES * step;
        if let Some(membership) = self.admit(TICKS, step) {
            self.shoot(membership, view, None);
            self.thin();
        }
        // The last halving may have left the count between two multiples of the step.
        let series = self.series.entry(TICKS).or_default();
        series.members = series.members.next_multiple_of(1 << series.halvings);
    }

    /// A frame that is never dropped.
    pub fn keep_frame(&mut self, view: &View) {
        self.shoot((TICKS, u32::MAX), view, None);
    }

    pub fn collect(&mut self, [before, after]: [&View; 2], pause: Phase, deeds: &[Deed]) {
        let Some(membership) = self.admit(pause.kind, 1) else {
            return deeds.iter().for_each(|deed| self.apply(deed));
        };
        self.shoot(membership, before, None);
        let totals = Totals { collections: after.totals.collections, ..before.totals };
        let mut during = View { totals, spaces: union(&before.spaces, &after.spaces), ..*before };
        let last_shot = self.shots.len() + MOST_FRAMES_IN_PAUSE - 1;
        for deed in deeds {
            self.apply(deed);
            if let &Deed::Phase(name, [marked, moved]) = deed
                && !self.changes.is_empty()
                && self.shots.len() < last_shot
            {
                during.totals = Totals { marked, moved, ..totals };
                self.shoot(membership, &during, Some(Phase { name: Some(name), ..pause }));
            }
        }
        self.shoot(membership, after, Some(pause));
        self.thin();
    }

    fn shoot(&mut self, membership: Membership, view: &View, pause: Option<Phase>) {
        let (spaces, cells) = (self.areas(&view.spaces), BTreeMap::new());
        let frame = Frame { moment: view.moment, pause, totals: view.totals, spaces, cells };
        let (objects, changes) = (self.objects.compact(), take(&mut self.changes));
        self.shots.push(Shot { membership, frame, objects, changes });
    }

    fn thin(&mut self) {
        loop {
            let mut lengths = BTreeMap::<_, usize>::new();
            // The first of each series outlasts every halving.
            for shot in self.shots.iter().filter(|it| it.membership.1 < u64::BITS) {
                *lengths.entry(shot.membership.0).or_default() += 1;
            }
            let has_many_ticks = lengths.get(TICKS).is_some_and(|&ticks| ticks > MOST_TICKS);
            let longest = lengths
                .into_iter()
                .max_by_key(|it| it.1)
                .filter(|_| self.shots.len() > MOST_FRAMES);
            let Some(name) = has_many_ticks.then_some(TICKS).or(longest.map(|it| it.0)) else {
                return;
            };
            let series = self.series.entry(name).or_default();
            series.halvings += 1;
            let mut unseen = Tiles::default();
            for mut shot in take(&mut self.shots) {
                if shot.membership.0 == name && shot.membership.1 < series.halvings {
                    unseen.absorb(shot.changes);
                } else {
                    shot.changes.absorb(take(&mut unseen));
                    self.shots.push(shot);
                }
            }
            self.changes.absorb(unseen);
        }
    }

    fn areas(&self, spaces: &[Space]) -> Vec<Area> {
        let exact = spaces.iter().map(|Space { name, number, range }| {
            let [start, end] = [range.start, range.end].map(|address| self.offset(address));
            Area { name, number: *number, start, end }
        });
        if spaces.len() <= MOST_AREAS {
            return exact.collect();
        }
        let stretch = self.cell_bytes() * CELLS_IN_STRETCH;
        let row_of = |index: i64| (index * CELLS_IN_STRETCH).div_euclid(Map::CELLS_IN_ROW);
        let mut shares = BTreeMap::<i64, BTreeMap<&'static str, i64>>::new();
        for Area { name, start, end, .. } in exact {
            let indices = start.div_euclid(stretch)..=(end - 1).div_euclid(stretch);
            for index in indices.filter(|&index| self.rows.contains(&row_of(index))) {
                *shares.entry(index).or_default().entry(name).or_default() +=
                    end.min((index + 1) * stretch) - start.max(index * stretch);
            }
        }
        let mut areas = Vec::<Area>::new();
        for (index, shares) in shares {
            let name = shares.into_iter().max_by_key(|it| it.1).map_or("", |it| it.0);
            let (start, end) = (index * stretch, (index + 1) * stretch);
            match areas.last_mut().filter(|last| (last.name, last.end) == (name, start)) {
                Some(last) => last.end = end,
                None => areas.push(Area { name, number: None, start, end }),
            }
        }
        areas
    }

    /// The classes are left for a higher layer to name.
    pub fn finish(&mut self, sampled_bytes: Option<u64>, is_told: bool) -> Map {
        let mut frames = Vec::<Frame>::new();
        for Shot { frame, mut objects, changes, .. } in take(&mut self.shots) {
            let is_same =
                changes.is_empty() && frames.last().is_some_and(|it| it.totals == frame.totals);
            if frame.pause.is_some() || !is_same {
                objects.absorb(changes);
                frames.push(Frame { cells: objects.into_cells(frame.moment.allocated), ..frame });
            }
        }
        let (cell_bytes, rows) = (self.cell_bytes() as u64, Vec::from_iter(take(&mut self.rows)));
        Map { cell_bytes, rows, classes: BTreeMap::new(), frames, sampled_bytes, is_told }
    }
}

/// The `first` spaces, and those of the others that overlap none of them. All are in order of address.
fn union(first: &[Space], others: &[Space]) -> Vec<Space> {
    let is_apart = |other: &&Space| {
        let next = first.partition_point(|it| it.range.end <= other.range.start);
        first.get(next).is_none_or(|it| it.range.start >= other.range.end)
    };
    let mut all = Vec::from_iter(first.iter().chain(others.iter().filter(is_apart)).cloned());
    all.sort_by_key(|space| space.range.start);
    all
}
