//! Sums of bytes for each cell of the map, in a form that stays exact when cells are joined.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::base::recording::{Cell, Change};
use crate::object::ClassId;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Aspect {
    Class(ClassId),
    /// Each byte counts as the time of its allocation.
    Births,
    Change(Change),
}

/// Times multiplied by bytes would overflow an integer, and counts of bytes are exact in a float.
#[derive(Clone, Default)]
pub(super) struct Tiles(FxHashMap<(i64, Aspect), f64>);

impl Tiles {
    pub fn add(&mut self, cell: i64, aspect: Aspect, amount: f64) {
        let sum = self.0.entry((cell, aspect)).or_default();
        *sum += amount;
        if *sum == 0.0 {
            self.0.remove(&(cell, aspect));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A copy without spare room.
    pub fn compact(&self) -> Self {
        Self(self.0.iter().map(|(&key, &sum)| (key, sum)).collect())
    }

    pub fn absorb(&mut self, other: Self) {
        other.0.into_iter().for_each(|((cell, aspect), sum)| self.add(cell, aspect, sum));
    }

    /// Makes each cell twice as large.
    pub fn coarsen(&mut self) {
        let fine = std::mem::take(&mut self.0);
        fine.into_iter().for_each(|((cell, aspect), sum)| self.add(cell >> 1, aspect, sum));
    }

    /// `now` is in bytes allocated.
    pub fn into_cells(self, now: u64) -> BTreeMap<i64, Cell> {
        // With each cell, the bytes of its leading class and the sum of its births.
        let mut cells = BTreeMap::<i64, (Cell, u64, f64)>::new();
        for ((index, aspect), sum) in self.0 {
            let ((cell, most, births), bytes) = (cells.entry(index).or_default(), sum as u64);
            match aspect {
                Aspect::Class(class) => {
                    cell.bytes += bytes;
                    (*most, cell.class) = (*most, cell.class).max((bytes, class.0));
                }
                Aspect::Births => *births = sum,
                Aspect::Change(change) => cell.changes[change as usize] = bytes,
            }
        }
        let with_age = |(index, (cell, _, births)): (i64, (Cell, u64, f64))| {
            let age = if cell.bytes > 0 { now as f64 - births / cell.bytes as f64 } else { 0.0 };
            (index, Cell { age: age as u64, ..cell })
        };
        cells.into_iter().map(with_age).collect()
    }
}
