//! Each test spoils good code.

use super::*;
use crate::base::{Optimizations, Symbols};
use crate::compiler::{Controls, Environment, SpecialSelectors, Unit, Version, compile};
use crate::object::Value;
use crate::syntax::{ExpressionId, ScopeId, Source, parse_method};

const METHOD: &str = "m: a = ( | b | b := field. 1 to: a do: [ :i | a foo: [ b := i ] ]. field := a + (a bar). ^ 'text' )";

fn verdict(spoil: impl Fn(&mut Op) -> Option<()>) -> Result<(), String> {
    verify_spoiled(|code| code.ops.iter_mut().find_map(spoil).expect("the method has such an op"))
        .map(drop)
}

/// Answers the code if it passes.
fn verify_spoiled(spoil: impl FnOnce(&mut Bytecode)) -> Result<Bytecode, String> {
    let mut symbols = Symbols::new();
    let (special, fields) =
        (SpecialSelectors::new(&mut symbols, Default::default()), [symbols.intern("field")]);
    let syntax = parse_method(&Source::new("test", METHOD), &mut symbols).unwrap();
    let (arity, optimizations) = (&|selector| symbols.arity(selector), Optimizations::default());
    let environment = Environment {
        assignment: &crate::compiler::Assignment::ByReceiver,
        fields: &fields,
        first_field: 0,
        global: &|name| name,
        arity,
        counts_hotness: false,
        counts_calls: false,
        special: &special,
        optimizations,
    };
    let unit = Unit {
        syntax,
        scope: ScopeId::METHOD,
        captures: [].into(),
        inlinable: Controls::ALL,
        is_preemptive: false,
    };
    let mut code = compile(&unit, Version::Fast, &environment).unwrap();
    spoil(&mut code);
    let frame = Frame {
        is_block: false,
        parameters: 1,
        captures: &[],
        fields: 0..1,
        tree: &unit.syntax.tree,
        arity,
    };
    verify(&code, &frame).map(|()| code).map_err(|error| error.1)
}

macro_rules! refuses {
    ($($name:ident: $pattern:pat => $spoil:expr, $reason:literal;)*) => {$(
        #[test]
        fn $name() {
            let refusal = verdict(|op| if let $pattern = op { $spoil; Some(()) } else { None }).unwrap_err();
            assert!(refusal.contains($reason), "{refusal}");
        }
    )*};
}

#[test]
fn good_code_passes() {
    assert_eq!(verdict(|_| Some(())), Ok(()));
}

refuses! {
    a_register_outside_the_frame: Op::Literal { to, .. } => *to = 500, "outside the frame";
    a_field_that_the_class_lacks: Op::LoadField { slot, .. } => *slot = 1, "no such slot";
    a_field_of_an_argument: Op::StoreField { object, .. } => *object = 1, "no such slot";
    a_missing_literal: Op::Literal { literal, .. } => *literal = ExpressionId(999), "no such literal";
    a_missing_block: Op::Closure { block, .. } => *block = 7, "no such block";
    a_jump_out_of_the_code: Op::EnterCount { exit, .. } => *exit = 999, "jumps outside";
    a_jump_past_a_definition: Op::Count { body, .. } => *body = 0, "not entered";
    an_unwritten_register: Op::Return { value } => *value += 1, "before it is written";
    an_unwritten_variable: Op::LoadField { to, .. } => *to = 1, "held without a value";
    a_cell_as_a_value: Op::Return { value } => *value = 2, "used as a value";
    a_value_as_a_cell: Op::Closure { captures, .. } => captures.fill(1), "other captures";
    an_overwritten_receiver: Op::Send(send) => send.to = 0, "not as declared";
    a_forged_reference: Op::Constant { value, .. } => *value = Value::from_bits(64), "not immediate";
    too_few_arguments: Op::Send(send) => send.argument_count = 0, "number of arguments";
    a_window_over_a_variable: Op::Send(send) => send.window = 3, "over a held register";
    code_without_an_end: op @ Op::Return { .. } => *op = Op::Move { to: 3, from: 0 }, "runs off its end";
}

fn registers(op: &mut Op) -> Vec<&mut Register> {
    match op {
        Op::Move { to, from } => vec![to, from],
        Op::Literal { to, .. } | Op::Constant { to, .. } => vec![to],
        Op::Share { register } | Op::Return { value: register } => vec![register],
        Op::LoadField { to: other, object, .. } | Op::StoreField { from: other, object, .. } => {
            vec![other, object]
        }
        Op::Closure { to, captures, .. } => captures.iter_mut().chain([to]).collect(),
        Op::Send(Send { to, window, operands: [receiver, ..], .. }) => vec![to, window, receiver],
        Op::EnterCount { counter, limit, .. } | Op::Count { counter, limit, .. } => {
            vec![counter, limit]
        }
        _ => Vec::new(),
    }
}

fn spoil_at_random(code: &mut Bytecode, random: &mut fastrand::Rng) {
    let [here, there] = [(); 2].map(|()| random.usize(..code.ops.len()));
    let number = if random.u8(..8) == 0 { u16::MAX - random.u16(..3) } else { random.u16(..20) };
    let node = random.usize(..code.held.len());
    match random.u8(..10) {
        0 => code.ops.swap(here, there),
        1 => code.ops[here] = code.ops[there].clone(),
        2 => code.ops[here].for_each_label(|label| *label = number.into()),
        3 => code.notes[here].held = Some(number.into()),
        4 => code.held[node].register = number,
        5 => code.held[node].content.is_shared ^= true,
        6 => code.frame_size = number,
        _ => random.choice(registers(&mut code.ops[here])).into_iter().for_each(|at| *at = number),
    }
}

/// `FUZZ_ROUNDS=100` runs a hundred times as many seeds.
#[test]
fn code_spoiled_at_random_passes_only_if_it_stays_inside_its_frame() {
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(1, |text| text.parse().unwrap());
    let mut passed = 0;
    for seed in 0..5000 * rounds {
        let mut random = fastrand::Rng::with_seed(seed);
        let spoil = |code: &mut _| (0..=seed % 3).for_each(|_| spoil_at_random(code, &mut random));
        let Ok(mut code) = verify_spoiled(spoil) else { continue };
        for (op, is_reached) in reachable(&code).unwrap().into_iter().enumerate() {
            let is_inside = registers(&mut code.ops[op]).iter().all(|at| **at < code.frame_size);
            assert!(is_inside || !is_reached, "seed {seed}: {:?}", code.ops[op]);
        }
        passed += 1;
    }
    assert!((100..2500 * rounds).contains(&passed), "{passed}");
}

#[test]
fn a_window_at_the_end_of_the_largest_frame_passes() {
    let outcome = verify_spoiled(|code| {
        code.frame_size = Register::MAX;
        for op in &mut code.ops {
            if let Op::Send(send @ Send { argument_count: 0, .. }) = op {
                send.window = Register::MAX - 1;
            }
        }
    });
    assert_eq!(outcome.map(drop), Ok(()));
}
