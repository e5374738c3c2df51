//! An order for a unit's ops, and the loops that they lie in. Each loop starts at a hotness counter.

use smallvec::SmallVec;

use crate::base::Symbol;
use crate::compiler::{Bytecode, Label, Op, Send};

pub(crate) struct Loops {
    pub postorder: Vec<usize>,
    ranks: Vec<u32>,
    /// For each op the header of its innermost loop, and for each header that of the loop around it.
    innermost: Vec<Option<Label>>,
    outer: Vec<Option<Label>>,
}

pub(crate) fn successors(code: &Bytecode, index: usize) -> impl Iterator<Item = usize> + use<> {
    let op = &code.ops[index];
    let restarts = matches!(op, Op::Send(Send { selector: Symbol::RESTART, .. }));
    let labels = op.targets().chain(code.restart.filter(|_| restarts));
    labels.map(|label| label as usize).chain(op.falls_through().then_some(index + 1))
}

impl Loops {
    /// `None` if a loop can be entered in its middle.
    pub fn new(code: &Bytecode) -> Option<Self> {
        let count = code.ops.len();
        let (mut ranks, mut postorder) = (vec![0; count], Vec::with_capacity(count));
        let mut predecessors = vec![SmallVec::<[usize; 2]>::new(); count];
        let mut path = vec![(0, successors(code, 0))];
        while let Some((op, rest)) = path.last_mut() {
            let Some(next) = rest.next() else {
                ranks[*op] = (count - postorder.len()) as u32;
                postorder.extend(path.pop().map(|it| it.0));
                continue;
            };
            predecessors[next].push(*op);
            if predecessors[next].len() == 1 && next != 0 {
                path.push((next, successors(code, next)));
            }
        }
        let (mut innermost, mut outer) = (vec![None; count], vec![None; count]);
        for &header in postorder.iter().rev() {
            let mut pending = predecessors[header].clone();
            pending.retain(|&mut from| ranks[from] >= ranks[header]);
            if !pending.is_empty() {
                outer[header] = innermost[header].replace(header as Label);
            }
            while let Some(op) = pending.pop() {
                if ranks[op] < ranks[header] {
                    return None;
                }
                if innermost[op].replace(header as Label) != Some(header as Label) {
                    pending.extend_from_slice(&predecessors[op]);
                }
            }
        }
        Some(Self { postorder, ranks, innermost, outer })
    }

    /// The op's place in reverse postorder.
    pub fn rank(&self, op: Label) -> u32 {
        self.ranks[op as usize]
    }

    pub fn is_header(&self, op: Label) -> bool {
        self.innermost[op as usize] == Some(op)
    }

    /// The headers of the loops that the op lies in, innermost first.
    pub fn around(&self, op: Label) -> impl Iterator<Item = Label> {
        std::iter::successors(self.innermost[op as usize], |&header| self.outer[header as usize])
    }

    /// The hotness counter that counts the turns in which the op may run.
    pub fn counter_of(&self, op: Label) -> Label {
        self.innermost[op as usize].unwrap_or(0)
    }
}
