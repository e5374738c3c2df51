//! One step of the train algorithm: the first train goes whole, or else its first car.

use somlab_vm::heap::{Act, Address, Freeing, Memory, Roots, witness};

use super::cars::{CarId, Cars, Entry};
use super::evacuation::Evacuation;
use super::{Front, Train};

impl Train {
    /// Answers the words that it dealt with. The nursery must be empty.
    pub(super) fn step<const TELLS: bool>(&mut self, roots: &mut Roots) -> usize {
        let Some((&train, _)) = self.cars.trains.first_key_value() else { return 0 };
        // What a root refers to must leave for another train.
        self.newest_train = self.newest_train.max(train + 1);
        let is_in_train = |object: &Address| self.cars[self.cars.car_of(*object)].train == train;
        let is_rooted = roots.strong.iter().chain(&self.anchor).any(is_in_train);
        if !is_rooted && self.cars.trains[&train].foreign_entries == 0 {
            if TELLS {
                witness::remark(|| {
                    format!(
                        "No root and no other train refers into train {train}, the oldest. So all its cars are freed at once."
                    )
                });
            }
            while let Some(&car) = self.cars.trains.get(&train).and_then(|train| train.cars.front())
            {
                roots.update_weak_within(&self.cars[car].objects, |_| None);
                self.cars.uncouple(car);
                self.free::<TELLS>(car);
            }
            self.tallies.trains_freed += 1;
            return self.cars.frame_words();
        }

        self.count_step(train);
        let car = self.cars.trains[&train].cars[0];
        let objects = self.cars[car].objects.clone();
        let (entries, words) = (self.cars.uncouple(car), objects.end.words_from(objects.start));
        let work = words + entries[0].len() + entries[1].len();
        if TELLS {
            witness::remark(|| {
                format!(
                    "A step collects the first car of train {train}, the oldest. It starts from the roots and from that car's remembered set."
                )
            });
        }
        let words_kept_in_train = match self.cars[car].is_large {
            true => self.relink::<TELLS>(car, &entries, roots),
            false => self.evacuate::<TELLS>(car, &entries, roots),
        };
        self.tallies.cars_collected += 1;

        // Seligmann and Grarup's fix. A program can move its references so that no step ever finds
        // one in the first car. So after a futile step, one such reference is kept as a root.
        if words_kept_in_train < words {
            self.anchor = None;
        } else {
            self.tallies.futile_steps += 1;
            self.anchor = self.anchor.or_else(|| self.reference_into(train, roots));
        }
        work
    }

    fn free<const TELLS: bool>(&mut self, car: CarId) {
        if TELLS {
            witness::tell(Act::Frees(self.cars[car].objects.clone(), Freeing::LeftBehind));
        }
        self.cars.free(car);
    }

    /// A pass over a train may move out as little as one car's worth, as it does of a doubly linked
    /// list. So after a few passes the rest goes to a new train at the back, and others get a turn.
    fn count_step(&mut self, train: u64) {
        if self.front.train != Some(train) {
            let steps_left = self.passes * self.cars.trains[&train].cars.len();
            self.front = Front { train: Some(train), steps_left, rest_goes_to: 0 };
        }
        if self.round.as_ref().is_some_and(|round| round.is_whole) {
            self.front.rest_goes_to = self.newest_train;
        } else if self.front.steps_left > 0 {
            self.front.steps_left -= 1;
        } else if self.front.rest_goes_to == 0 {
            self.front.rest_goes_to = self.newest_train + 1;
            self.newest_train += 2;
            self.tallies.trains_put_back += 1;
        }
    }

    /// Answers the words that stay in the car's train.
    fn evacuate<const TELLS: bool>(
        &mut self,
        car: CarId,
        [foreign, own]: &[Vec<Entry>; 2],
        roots: &mut Roots,
    ) -> usize {
        let (memory, condemned, newest) =
            (self.mapping.memory(), self.cars[car].objects.clone(), self.newest_train);
        let mut evacuation = Evacuation::new(memory, &mut self.cars, condemned, newest);
        let follow = |evacuation: &mut Evacuation<TELLS>, entries: &[Entry]| {
            for &entry in entries {
                let edge =
                    evacuation.cars.live_slot(memory, entry, car).map(|slot| memory.edge(slot));
                edge.and_then(|edge| edge.target().map(|target| evacuation.update(edge, target)));
                evacuation.drain();
            }
        };
        roots.update(|object| evacuation.follow(None, object, newest));
        self.anchor = self.anchor.map(|object| evacuation.forward(object, newest));
        evacuation.drain();
        evacuation.least_train = self.front.rest_goes_to;
        follow(&mut evacuation, foreign);
        let words_that_left = evacuation.copied_words;
        follow(&mut evacuation, own);
        evacuation.update_weak(roots);

        let copied = evacuation.copied_words;
        self.tallies.copied_words += copied;
        self.free::<TELLS>(car);
        if self.front.rest_goes_to == 0 { copied - words_that_left } else { 0 }
    }

    /// As `evacuate`, for a large object: its whole car goes to the last train that refers to it.
    fn relink<const TELLS: bool>(
        &mut self,
        car: CarId,
        entries: &[Vec<Entry>; 2],
        roots: &mut Roots,
    ) -> usize {
        let (memory, objects, train) =
            (self.mapping.memory(), self.cars[car].objects.clone(), self.cars[car].train);
        let is_rooted = roots.strong.iter().chain(&self.anchor).any(|&root| root == objects.start);
        let referrers = live_slots(&self.cars, memory, entries, car)
            .map(|slot| self.cars[self.cars.car_of(slot)].train);
        let Some(destination) = referrers.chain(is_rooted.then_some(self.newest_train)).max()
        else {
            roots.update_weak_within(&objects, |_| None);
            self.free::<TELLS>(car);
            return 0;
        };
        let destination = destination.max(self.front.rest_goes_to);
        if TELLS {
            witness::remark(|| {
                format!(
                    "The car holds one large object, so it is coupled to train {destination} without any copying."
                )
            });
        }
        // It is now after every car that refers to it, so its own remembered set stays empty.
        self.cars.append(car, destination);
        let words = memory
            .scan(objects.start, |edge, target| self.cars.remember(memory, edge.address(), target));
        if destination == train { words } else { 0 }
    }

    fn reference_into(&mut self, train: u64, roots: &Roots) -> Option<Address> {
        let memory = self.mapping.memory();
        let rooted = roots
            .strong
            .iter()
            .copied()
            .find(|&root| self.cars[self.cars.car_of(root)].train == train);
        rooted.or_else(|| {
            let cars = self.cars.trains.get(&train)?.cars.iter().copied();
            let referred_to: Vec<_> =
                cars.filter(|&car| !self.cars[car].from_other_trains.is_empty()).collect();
            referred_to.into_iter().find_map(|car| {
                self.cars.tidy(memory, car);
                let slot =
                    self.cars.live_slot(memory, *self.cars[car].from_other_trains.first()?, car)?;
                memory.edge(slot).target()
            })
        })
    }
}

fn live_slots(
    cars: &Cars,
    memory: Memory,
    entries: &[Vec<Entry>; 2],
    car: CarId,
) -> impl Iterator<Item = Address> {
    entries.iter().flatten().filter_map(move |&entry| cars.live_slot(memory, entry, car))
}
