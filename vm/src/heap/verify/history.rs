//! What the program has done between two collections, as the two graphs show it. Only the wording
//! of a diagnosis rests on this.

use super::graph::{Cut, Graph, Id, target};
use crate::object::Value;

impl Graph {
    /// Takes over the past of the nodes of `earlier`, and adds what has happened at `time`.
    pub fn recall(&mut self, earlier: Option<&Graph>, time: u64) {
        self.changed = vec![0; self.words.len()];
        if let Some(earlier) = earlier {
            self.nodes.iter_mut().for_each(|node| node.past.made = Some(time));
            let successors = self.successors(earlier);
            let pairs =
                || successors.iter().enumerate().filter_map(|(old, &new)| Some((old, new?)));
            for (old, new) in pairs() {
                let past = &mut self.nodes[new].past;
                *past = earlier.nodes[old].past;
                if old >= earlier.strong && new < self.strong {
                    past.revived = Some(time);
                }
            }
            let dead = (0..successors.len()).filter(|&old| successors[old].is_none());
            for id in
                dead.flat_map(|old| earlier.traced(old)).filter_map(|&it| successors[target(it)?])
            {
                self.nodes[id].past.cut = Some((time, Cut::Unseen));
            }
            pairs().for_each(|pair| self.note_stores(earlier, pair, &successors, time));
        }
        let mut references = vec![0; self.nodes.len()];
        let slots = (0..self.nodes.len()).flat_map(|id| self.traced(id));
        slots.filter_map(|&word| target(word)).for_each(|id| references[id] += 1);
        for (node, count) in self.nodes.iter_mut().zip(references) {
            node.past.most_references = node.past.most_references.max(count);
        }
    }

    /// For each node of `earlier`, the one of its size that lies where it lay.
    fn successors(&self, earlier: &Graph) -> Vec<Option<Id>> {
        let mut successors = vec![None; earlier.nodes.len()];
        let mut later = self.by_address.iter().peekable();
        for &(address, old) in &earlier.by_address {
            while later.next_if(|entry| entry.0 < address).is_some() {}
            successors[old] = later.next_if(|entry| entry.0 == address).map(|entry| entry.1);
            successors[old].take_if(|new| self.nodes[*new].extent != earlier.nodes[old].extent);
        }
        successors
    }

    fn note_stores(
        &mut self,
        earlier: &Graph,
        (old, new): (Id, Id),
        successors: &[Option<Id>],
        time: u64,
    ) {
        let (was, from, to) =
            (earlier.traced(old), earlier.nodes[old].start, self.nodes[new].start);
        let is_same = |was: Value, is: Value| match target(was) {
            Some(id) => successors[id].is_some() && successors[id] == target(is),
            None => was == is,
        };
        let is = &self.words[to..][..was.len()];
        let differs = |slot: usize| slot < was.len() && !is_same(was[slot], is[slot]);
        for slot in 0..was.len() {
            if !differs(slot) {
                self.changed[to + slot] = earlier.changed[from + slot];
                continue;
            }
            self.changed[to + slot] = time as u32 + 1;
            let in_run = differs(slot + 1) || differs(slot.wrapping_sub(1));
            let cut = Cut::Seen { by_reference: target(is[slot]).is_some(), in_run };
            if let Some(id) = target(was[slot]).and_then(|id| successors[id]) {
                self.nodes[id].past.cut = Some((time, cut));
            }
        }
    }
}
