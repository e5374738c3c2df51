//! What each pass of the optimising compiler removes, as its graph shows, and the compiler's second thread.

use somlab_strategies::Setup;
use somlab_vm::{Counters, Pass};

use crate::support::*;

const SUBJECT: &str = "Subject = ( | base steps row |
    setUp = ( base := 3. steps := 0. row := Array new: 20 withAll: 1 )
    twice: x = ( ^ x + x + base )
    calls: x = ( ^ (self twice: x) + 1 )
    escapesRarely: x = ( | pair | pair := Pair withKey: x andValue: base.
        x % 10 = 0 ifTrue: [ steps := pair ]. ^ pair key )
    repeats: x = ( ^ (x * x) + (x * x) )
    rereads: x = ( ^ base + x + base )
    descends: x = ( x < 1 ifTrue: [ ^ 0 ]. steps := x. ^ base + (self descends: x / 2) + base )
    loops: x = ( | sum | sum := 0. 1 to: x do: [ :turn | sum := sum + base ]. ^ sum )
    indexes: x = ( | own | own := row. 1 to: own length do: [ :index | own at: index put: x ] )
    halves: x = ( | number | number := 1.5. 1 to: 5 do: [ :turn | number := number * 0.5 ]. ^ number < 1.0 ) )";

/// The blocks of the last graph that is made for the method.
fn graph_of(selector: &str, options: &str) -> Vec<String> {
    let tier = format!("native:threshold=50{options}");
    let mut vm = vm_with(in_tier(Setup::default(), &tier), &[SUBJECT]);
    vm.keep_native_listings();
    // A loop here would be compiled too, with the method inlined.
    let calls: String = (1..=100).map(|x| format!("it {selector} {x}. ")).collect();
    vm.evaluate(&format!("| it | it := Subject new setUp. {calls}0")).unwrap();
    let listings = format!("\n{}", vm.take_native_listings());
    let piece = listings.rsplit_once(&format!("\nSubject>>{selector}: ")).expect("it is hot").1;
    let graph = piece.split_once("\n\n").expect("machine code follows the graph").0;
    graph.split("\nblock").skip(1).map(String::from).collect()
}

fn count(blocks: &[String], op: &str) -> usize {
    blocks.iter().map(|block| block.matches(op).count()).sum()
}

#[test]
fn each_switch_turns_off_its_own_pass() {
    let in_first = |blocks: &[String], op| count(&blocks[..1], op);
    let in_turn = |blocks: &[String], op| {
        count(&Vec::from_iter(blocks.iter().filter(|it| it.contains("Integer(Add)")).cloned()), op)
    };
    for pass in Pass::ALL {
        type Tally<'a> = &'a dyn Fn(&[String], &'static str) -> usize;
        let (selector, tally, op): (_, Tally, _) = match pass {
            Pass::Inlining => ("calls:", &count, "Call("),
            Pass::EscapeAnalysis => ("escapesRarely:", &in_first, "= New "),
            Pass::ValueNumbering => ("repeats:", &count, "Integer(Multiply)"),
            Pass::CallEffects => ("descends:", &count, "LoadSlot(0)"),
            Pass::LoadElimination => ("rereads:", &count, "LoadSlot(0)"),
            Pass::Hoisting => ("loops:", &in_turn, "LoadSlot"),
            Pass::RangeAnalysis => ("indexes:", &count, "InBounds"),
            Pass::Unboxing => ("halves:", &count, "Box"),
        };
        let [on, off] =
            [true, false].map(|it| graph_of(selector, &format!(",{}={it}", pass.name())));
        assert!(tally(&on, op) < tally(&off, op), "{pass:?}: {on:#?} and {off:#?}");
    }
}

const PROXIES: [&str; 3] = [
    "Counter = ( | count | reset = ( count := 0 ) add: x = ( count := count + x ) count = ( ^ count ) )",
    "Relay = ( | target | to: object = ( target := object )
        doesNotUnderstand: selector arguments: arguments = ( ^ target perform: selector withArguments: arguments ) )",
    "User = ( drive: it = ( 1 to: 500 do: [ :turn | it add: 2 ]. ^ it count )
        chain: links = ( | it | it := Counter new reset. links timesRepeat: [ it := Relay new to: it ]. ^ it ) )",
];

#[test]
fn a_loop_walks_a_chain_of_proxies_once_and_other_chains_still_work() {
    let mut vm = vm_with(in_tier(Setup::default(), "native:threshold=400"), &PROXIES);
    vm.keep_native_listings();
    assert_eq!(vm.evaluate("User new drive: (User new chain: 3)").unwrap(), "1000");
    let listings = vm.take_native_listings();
    let piece = listings.split_once("loop in User>>drive:").expect("the loop is hot").1;
    let (ahead, turn) = piece.split_once("\n\n").unwrap().0.split_once("\nblock1(").unwrap();
    assert_eq!(ahead.matches("Guard(is Relay)").count(), 3, "{piece}");
    assert!(!turn.contains("is Relay") && !turn.contains("Call("), "{piece}");

    let others = "| sum | sum := 0. 1 to: 60 do: [ :turn | sum := sum + (User new drive: (User new chain: turn % 6)) ]. sum";
    assert_eq!(vm.evaluate(others).unwrap(), "60000");
}

const CHANGER: &str = "Changer = ( step = ( ^ 1 )
    work = ( | total | total := 0. 1 to: 2000 do: [ :turn | total := total + self step ]. ^ total ) )";

#[test]
fn a_redefinition_overtakes_code_that_the_second_thread_is_making() {
    let mut vm = vm_with(in_tier(Setup::default(), "native:threshold=200"), &[CHANGER]);
    for round in 1..300 {
        let statements = format!("Changer compile: 'step = ( ^ {round} )'. Changer new work");
        assert_eq!(vm.evaluate(&statements).unwrap(), (2000 * round).to_string());
    }
}

#[test]
fn the_second_thread_makes_the_code_unless_the_run_is_in_step() {
    let run = |tier, in_step| -> Counters {
        let mut setup = in_tier(Setup::default(), tier);
        setup.options.in_step = in_step;
        let mut vm = vm_with(setup, &[CHANGER]);
        let is_compiled = (0..100_000).any(|_| {
            assert_eq!(vm.evaluate("Changer new work").unwrap(), "2000");
            vm.counters()["native_compilations"] > 0
        });
        assert!(is_compiled, "{tier}");
        vm.counters()
    };
    let has_second_core = std::thread::available_parallelism().unwrap().get() > 1;
    assert_eq!(run("native", false)["native_background_ns"] > 0, has_second_core);
    for (tier, in_step) in [("native", true), ("native:threads=0", false)] {
        assert_eq!(run(tier, in_step)["native_background_ns"], 0);
    }
}
