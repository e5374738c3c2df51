//! The guard that the dispatch strategy gave a site. It reads the same cases or table as the interpreter's.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder};

use super::Lowering;
use super::assembler::Ssa;
use crate::base::View;
use crate::classes::{Key, Selector};
use crate::interpreter::Interpreter;
use crate::interpreter::dispatch::Table;
use crate::interpreter::raw::{Case, Ip};
use crate::interpreter::sites::GuardKind;
use crate::interpreter::tiering::Feedback;
use crate::interpreter::tiering::feedback::Link;
use crate::native::graph::Site;
use crate::native::helpers::helper;
use crate::object::{ClassId, IMMEDIATE_CLASSES, Tag};

static CLASSES_BY_TAG: [ClassId; 64] = IMMEDIATE_CLASSES;

/// Where a guard goes with the method that it has found, and where without.
#[derive(Clone, Copy)]
struct Outcomes {
    found: Block,
    missed: Block,
}

impl Lowering<'_> {
    pub(super) fn element(&mut self, start: Ssa, index: Ssa, size: usize) -> Ssa {
        let offset = self.asm.times(index, size);
        self.asm.ins().iadd(start, offset)
    }

    pub(super) fn class_of(&mut self, word: Ssa) -> Ssa {
        let ((done, class), immediate) = (self.asm.new_join(), self.asm.new_block_as(true));
        let is_object = self.asm.has_tag(word, Tag::OBJECT);
        self.asm.jump_if(is_object, false, immediate, &[]);
        let of_object = self.class_of_object(word);
        self.asm.jump(done, &[of_object]);

        self.asm.switch_to(immediate);
        let tag = self.asm.ins().band_imm_s(word, CLASSES_BY_TAG.len() as i64 - 1);
        let table = self.asm.size(CLASSES_BY_TAG.as_ptr().expose_provenance());
        let entry = self.element(table, tag, size_of::<ClassId>());
        let of_immediate = self.asm.load_half(entry, 0);
        self.asm.enter(done, &[of_immediate]);
        class
    }

    /// Answers the index of the method.
    pub(super) fn find_method(&mut self, site: Site, class: Ssa) -> Ssa {
        let (found, method) = self.asm.new_join();
        let is_linked = site.kind != GuardKind::Cases || site.cases > 0;
        let outcomes = Outcomes { found, missed: self.asm.new_block_as(is_linked) };
        match site.kind {
            GuardKind::Unprepared | GuardKind::Cases => self.compare_cases(site, class, outcomes),
            GuardKind::Hashed | GuardKind::Displaced => {
                let send = self.asm.size(site.send);
                let offset = self.asm.load(send, Ip::TABLE_OFFSET);
                if site.kind == GuardKind::Hashed {
                    self.probe_ways(offset, class, site.selector, outcomes);
                } else {
                    let index = self.asm.ins().iadd(offset, class);
                    self.probe_table(index, class, site.selector, outcomes);
                }
            }
        }
        self.asm.switch_to(outcomes.missed);
        let send = self.asm.size(site.send);
        let looked_up = self.asm.call(helper!(find_method), &[send, class]);
        self.asm.enter(found, &[looked_up]);
        method
    }

    fn compare_cases(&mut self, site: Site, class: Ssa, Outcomes { found, missed }: Outcomes) {
        let is_polymorphic = site.cases > 1;
        // A second case then makes the code out of date, and the next has the search on its hot path.
        let is_monomorphic = site.cases == 1 && site.expects;
        let asm = &mut self.asm;
        let feedback = asm.size(site.feedback);
        let first = asm.load_half(feedback, offset_of!(Feedback, links) + Link::CLASS);
        let others = if is_monomorphic { missed } else { asm.new_block_as(!is_polymorphic) };
        let is_first = asm.ins().icmp(IntCC::Equal, class, first);
        asm.jump_if(is_first, false, others, &[]);
        let method = asm.load_half(feedback, offset_of!(Feedback, links) + Link::METHOD);
        asm.jump(found, &[method]);
        if is_monomorphic {
            return;
        }

        asm.switch_to(others);
        let start = asm.load(feedback, offset_of!(Feedback, cases) + offset_of!(View, start));
        let count = asm.load(feedback, offset_of!(Feedback, cases) + offset_of!(View, length));
        let end = self.element(start, count, size_of::<Case>());
        let asm = &mut self.asm;
        let (search, last) = asm.new_join();
        asm.enter(search, &[start]);
        let case = asm.plus(last, size_of::<Case>() as i64);
        let exists = asm.ins().icmp(IntCC::UnsignedLessThan, case, end);
        asm.jump_if(exists, false, missed, &[]);
        let candidate = asm.load_half(case, offset_of!(Case, class));
        let matches = asm.ins().icmp(IntCC::Equal, class, candidate);
        asm.jump_if(matches, false, search, &[case]);
        let method = asm.load_half(case, offset_of!(Case, method));
        asm.jump(found, &[method]);
    }

    /// As [`Hashing::first_way`](crate::dispatch::Hashing::first_way).
    fn first_way(&mut self, class: Ssa, salt: Ssa) -> Ssa {
        let asm = &mut self.asm;
        let factor = asm.load_from_vm(offset_of!(Interpreter, table.hashing.class_factor));
        let product = asm.ins().imul(class, factor);
        let mixed = asm.ins().bxor(product, salt);
        let (high, mask) = (
            asm.ins().ushr_imm_s(mixed, 32),
            asm.load_from_vm(offset_of!(Interpreter, table.hashing.set_mask)),
        );
        let (set, ways) = (
            asm.ins().band(high, mask),
            asm.load_from_vm(offset_of!(Interpreter, table.hashing.ways)),
        );
        asm.ins().imul(set, ways)
    }

    fn probe_ways(&mut self, salt: Ssa, class: Ssa, selector: Selector, outcomes: Outcomes) {
        let (first, further) = (self.first_way(class, salt), self.asm.new_block_as(true));
        self.probe_table(first, class, selector, Outcomes { missed: further, ..outcomes });

        let asm = &mut self.asm;
        asm.switch_to(further);
        let ways = asm.load_from_vm(offset_of!(Interpreter, table.hashing.ways));
        let (end, (search, last)) = (asm.ins().iadd(first, ways), asm.new_join());
        asm.enter(search, &[first]);
        let (way, next) = (asm.plus(last, 1), asm.new_block());
        let exists = asm.ins().icmp(IntCC::UnsignedLessThan, way, end);
        asm.jump_if(exists, false, outcomes.missed, &[]);
        self.probe_table(way, class, selector, Outcomes { missed: next, ..outcomes });
        self.asm.switch_to(next);
        self.asm.jump(search, &[way]);
    }

    fn probe_table(&mut self, index: Ssa, class: Ssa, selector: Selector, outcomes: Outcomes) {
        let [size, key, destination, method] = Table::ENTRY_LAYOUT;
        let length = self.asm.load_from_vm(offset_of!(Interpreter, table.view.length));
        let exists = self.asm.ins().icmp(IntCC::UnsignedLessThan, index, length);
        self.asm.jump_if(exists, false, outcomes.missed, &[]);
        let start = self.asm.load_from_vm(offset_of!(Interpreter, table.view.start));
        let entry = self.element(start, index, size);
        let asm = &mut self.asm;
        let has_selector = asm.half_equals(entry, key + offset_of!(Key, selector), selector.0);
        asm.jump_if(has_selector, false, outcomes.missed, &[]);
        let candidate = asm.load_half(entry, key + offset_of!(Key, class));
        let has_class = asm.ins().icmp(IntCC::Equal, class, candidate);
        asm.jump_if(has_class, false, outcomes.missed, &[]);
        let destination = asm.load(entry, destination);
        let method = asm.load_half(destination, method);
        asm.jump(outcomes.found, &[method]);
    }
}
