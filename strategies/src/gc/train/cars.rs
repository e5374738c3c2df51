//! The old space: cars in trains, and the remembered set of each car.
//!
//! Cars are ordered by their train's number, and then by their own serial. A car's remembered set
//! has every slot of a later car that refers into it. It may also have slots that no longer do.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use somlab_vm::heap::{Address, Fragments, Memory, Space};

/// The index of a car's first frame.
pub type CarId = usize;

/// A slot, and the serial that its car had: if that has changed, the entry is stale.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    slot: u32,
    serial: u32,
}

#[derive(Default)]
pub struct Car {
    pub train: u64,
    /// Zero while the frame is free.
    serial: u64,
    pub objects: Range<Address>,
    /// More than one only for the car of one large object, which is relinked and never copied.
    frames: usize,
    pub is_large: bool,
    pub from_other_trains: Vec<Entry>,
    pub from_own_train: Vec<Entry>,
    /// The size of the remembered set at which its duplicates are next removed.
    tidy_at: usize,
}

#[derive(Default)]
pub struct Train {
    pub cars: VecDeque<CarId>,
    /// The total of its cars' entries from other trains.
    pub foreign_entries: usize,
}

pub struct Cars {
    start: Address,
    /// A frame, the memory of an ordinary car, has two to this many words.
    shift: u32,
    total_frames: usize,
    /// By frame, for as many as have been used: the car that it is part of, and the car it starts.
    owners: Vec<CarId>,
    cars: Vec<Car>,
    /// Runs of free frames below the length of those, by their first.
    free_runs: BTreeMap<usize, usize>,
    pub trains: BTreeMap<u64, Train>,
    last_serial: u64,
    pub used_frames: usize,
    pub object_words: usize,
    pub entries: usize,
}

impl std::ops::Index<CarId> for Cars {
    type Output = Car;

    fn index(&self, id: CarId) -> &Car {
        &self.cars[id]
    }
}

impl Cars {
    /// What the tables take for each frame.
    pub const WORDS_FOR_A_FRAME: usize = size_of::<(Car, CarId, CarId)>() / 8;

    pub fn new(start: Address, frame_words: usize, total_frames: usize) -> Self {
        Self {
            start,
            shift: frame_words.ilog2(),
            total_frames,
            owners: Vec::new(),
            cars: Vec::new(),
            free_runs: BTreeMap::new(),
            trains: BTreeMap::new(),
            last_serial: 0,
            used_frames: 0,
            object_words: 0,
            entries: 0,
        }
    }

    pub fn frame_words(&self) -> usize {
        1 << self.shift
    }

    pub fn total_frames(&self) -> usize {
        self.total_frames
    }

    pub fn free_frames(&self) -> usize {
        self.total_frames - self.used_frames
    }

    /// An entry takes a word. Remembered sets count against the budget like any other memory.
    pub fn spare_frames(&self) -> usize {
        self.free_frames().saturating_sub(self.entries >> self.shift)
    }

    #[inline(always)]
    pub fn car_of(&self, address: Address) -> CarId {
        self.owners[address.words_from(self.start) >> self.shift]
    }

    pub fn all(&self) -> impl Iterator<Item = &Car> {
        self.cars.iter().filter(|car| car.serial != 0)
    }

    /// A car goes by the name of its train.
    pub fn space(&self, car: &Car) -> Space {
        let start = car.objects.start;
        Space::numbered("train", car.train, start..start.plus(car.frames << self.shift))
    }

    /// A large object needs free frames side by side.
    pub fn fragments(&self) -> Fragments {
        let unused = self.total_frames - self.cars.len();
        let lengths = self.free_runs.iter().map(|(&first, &length)| {
            length + if first + length == self.cars.len() { unused } else { 0 }
        });
        Fragments {
            free_words: self.free_frames() << self.shift,
            longest_run: lengths.fold(unused, usize::max) << self.shift,
        }
    }

    fn take_frames(&mut self, count: usize) -> Option<CarId> {
        let (first, length) = match self.free_runs.iter().find(|run| *run.1 >= count) {
            Some((&first, &length)) => (first, length),
            None => {
                // A free run at the end is made longer.
                let last =
                    self.free_runs.last_key_value().filter(|run| run.0 + run.1 == self.cars.len());
                (last.map_or(self.cars.len(), |run| *run.0), count)
            }
        };
        if first + count > self.total_frames {
            return None;
        }
        self.free_runs.remove(&first);
        self.free_runs.extend((length > count).then_some((first + count, length - count)));
        self.cars.resize_with(self.cars.len().max(first + count), Car::default);
        self.owners.resize(self.cars.len(), 0);
        self.owners[first..first + count].fill(first);
        self.used_frames += count;
        Some(first)
    }

    /// Puts a car that is in no train at the end of one. Any slots of its own must be remembered again.
    pub fn append(&mut self, id: CarId, train: u64) {
        self.last_serial += 1;
        (self.cars[id].train, self.cars[id].serial) = (train, self.last_serial);
        self.trains.entry(train).or_default().cars.push_back(id);
    }

    /// A new car at the end of a train. One for more than half a frame holds that object alone.
    pub fn add_car(&mut self, train: u64, words: usize) -> Option<CarId> {
        let frames = words.div_ceil(self.frame_words());
        let id = self.take_frames(frames)?;
        let start = self.start.plus(id << self.shift);
        self.cars[id] =
            Car { objects: start..start, frames, is_large: self.is_large(words), ..Car::default() };
        self.append(id, train);
        Some(id)
    }

    pub fn is_large(&self, words: usize) -> bool {
        words > self.frame_words() / 2
    }

    /// The last car of a train, if the object fits there.
    pub fn car_with_room(&self, train: u64, words: usize) -> Option<CarId> {
        self.trains.get(&train)?.cars.back().copied().filter(|&last| self.has_room(last, words))
    }

    #[inline(always)]
    pub fn has_room(&self, id: CarId, words: usize) -> bool {
        !self.cars[id].is_large
            && self.cars[id].objects.end.plus(words) <= self.start.plus((id + 1) << self.shift)
    }

    #[inline(always)]
    pub fn bump(&mut self, id: CarId, words: usize) -> Address {
        self.object_words += words;
        let end = &mut self.cars[id].objects.end;
        std::mem::replace(end, end.plus(words))
    }

    /// Takes the first car off its train, and answers its entries from other trains and its own.
    pub fn uncouple(&mut self, id: CarId) -> [Vec<Entry>; 2] {
        let car = &mut self.cars[id];
        let entries = [&mut car.from_other_trains, &mut car.from_own_train].map(std::mem::take);
        let train = self.trains.get_mut(&car.train).expect("the car is in a train");
        assert_eq!(train.cars.pop_front(), Some(id));
        train.foreign_entries -= entries[0].len();
        self.entries -= entries[0].len() + entries[1].len();
        if train.cars.is_empty() {
            self.trains.remove(&car.train);
        }
        entries
    }

    /// Frees an uncoupled car.
    pub fn free(&mut self, id: CarId) {
        let car = std::mem::take(&mut self.cars[id]);
        self.object_words -= car.objects.end.words_from(car.objects.start);
        self.used_frames -= car.frames;
        let length = car.frames + self.free_runs.remove(&(id + car.frames)).unwrap_or(0);
        match self.free_runs.range_mut(..id).next_back().filter(|run| run.0 + *run.1 == id) {
            Some((_, before)) => *before += length,
            None => _ = self.free_runs.insert(id, length),
        }
    }

    /// The slot of an entry, if it still refers into the car.
    #[inline(always)]
    pub fn live_slot(&self, memory: Memory, entry: Entry, car: CarId) -> Option<Address> {
        let slot = self.start.plus(entry.slot as usize);
        let is_current = self.cars[self.car_of(slot)].serial as u32 == entry.serial;
        (is_current
            && memory
                .edge(slot)
                .target()
                .is_some_and(|target| self.cars[car].objects.contains(&target)))
        .then_some(slot)
    }

    /// The car whose set must have a slot that refers to `target`, if any must.
    #[inline(always)]
    fn must_remember(&self, slot: Address, target: Address) -> Option<(CarId, Entry, bool)> {
        let id = self.car_of(target);
        let (from, to) = (&self.cars[self.car_of(slot)], &self.cars[id]);
        let entry = Entry { slot: slot.words_from(self.start) as u32, serial: from.serial as u32 };
        ((from.train, from.serial) > (to.train, to.serial)).then_some((
            id,
            entry,
            from.train != to.train,
        ))
    }

    #[inline(always)]
    pub fn remember(&mut self, memory: Memory, slot: Address, target: Address) {
        let Some((id, entry, is_foreign)) = self.must_remember(slot, target) else { return };
        let car = &mut self.cars[id];
        self.entries += 1;
        if is_foreign {
            car.from_other_trains.push(entry);
            self.trains.entry(car.train).and_modify(|train| train.foreign_entries += 1);
        } else {
            car.from_own_train.push(entry);
        }
        if car.from_other_trains.len() + car.from_own_train.len() > car.tidy_at.max(1 << self.shift)
        {
            self.tidy(memory, id);
        }
    }

    /// Removes stale entries and duplicates. It is due each time that the set has doubled.
    #[cold]
    pub fn tidy(&mut self, memory: Memory, id: CarId) {
        let car = &mut self.cars[id];
        let mut sets = [&mut car.from_other_trains, &mut car.from_own_train].map(std::mem::take);
        let before = [sets[0].len(), sets[1].len()];
        for set in &mut sets {
            set.retain(|&entry| self.live_slot(memory, entry, id).is_some());
            set.sort();
            set.dedup();
        }
        let (car, kept) = (&mut self.cars[id], sets[0].len() + sets[1].len());
        self.trains
            .entry(car.train)
            .and_modify(|train| train.foreign_entries -= before[0] - sets[0].len());
        self.entries -= before[0] + before[1] - kept;
        car.tidy_at = 2 * kept;
        [car.from_other_trains, car.from_own_train] = sets;
    }

    /// For the verifier: a test of whether a slot is in the set that it must be in.
    pub fn remembered_slots(&self) -> impl Fn(Address, Address) -> bool {
        let entries = self.cars.iter().enumerate().flat_map(|(id, car)| {
            let tagged = move |is_foreign| move |entry: &Entry| (id, *entry, is_foreign);
            car.from_other_trains
                .iter()
                .map(tagged(true))
                .chain(car.from_own_train.iter().map(tagged(false)))
        });
        let entries: std::collections::BTreeSet<_> = entries.collect();
        move |slot, target| {
            self.must_remember(slot, target).is_none_or(|needed| entries.contains(&needed))
        }
    }
}
