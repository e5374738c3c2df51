//! Random programs that run the same code many times, and change their ways late.
//!
//! They lean on what the native tier guesses: the sorts of numbers and receivers, objects and
//! closures that mostly stay inside a method, indices that mostly stay in bounds, and methods that are not
//! redefined. Two names often mean one object, and a recursion writes what its callers have read.

use fastrand::Rng;

pub(super) const CLASSES: [&str; 4] = [
    "Pair = ( | a b |
        a = ( ^ a ) b = ( ^ b ) a: x = ( a := x ) b: x = ( b := x )
        sum = ( ^ a + b )
        plus: x = ( ^ self sum + x )
        raise: n = ( n > 0 ifTrue: [ self raise: n - 1. b := n. self raise: n - 2 ] )
        depth: n = ( ^ n < 1 ifTrue: [ a ] ifFalse: [ self depth: n - 2. self depth: n - 1 ] )
        fetch = ( ^ a )
        exchange: x = ( | old | old := self fetch. a := x. ^ old + self fetch + a )
        swapped = ( ^ Pair a: b b: a )
        with: block = ( ^ block value: a with: b )
        ---- a: x b: y = ( ^ self new a: x; b: y; yourself ) )",
    "Twice = Pair ( sum = ( ^ super sum * 2 ) fetch = ( ^ a - 1 ) )",
    "Proxy = ( | target | target: x = ( target := x )
        doesNotUnderstand: selector arguments: arguments = (
            ^ target perform: selector withArguments: arguments ) )",
    "Relay = Pair ( dispatchMessage: message = ( ^ super dispatchMessage: message ) )",
];

/// `tame` keeps numbers from growing without bound, yet lets them leave the immediate ranges.
const NUMBERS: &str = "
Integer extend ( tame = ( ^ self rem: 4611686018427387000 ) small = ( ^ self % 4 ) )
Double extend (
    tame = ( ^ (self abs < 1.0e60 and: [ self abs > 1.0e-60 ]) ifTrue: [ self ] ifFalse: [ 0.75 ] )
    small = ( ^ self > 1 ifTrue: [ 3 ] ifFalse: [ 1 ] ) )";

const EITHER: &str = "(round % 2 = 0 ifTrue: [ Pair ] ifFalse: [ Twice ])";
const METHODS: usize = 4;

struct Writer {
    random: Rng,
    /// Those that can be assigned come first.
    numbers: Vec<String>,
    /// The counters of the loops over arrays that are open.
    indices: Vec<String>,
    /// A method calls only those before it, so every program ends.
    method: usize,
    loops: usize,
}

const ROWS: [&str; 2] = ["row", "own"];
const ASSIGNABLE: [&str; 3] = ["x", "y", "field"];

impl Writer {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.usize(..choices.len())]
    }

    /// Writes something in the scope of one more number.
    fn with_number(&mut self, write: impl FnOnce(&mut Self, &str) -> String) -> String {
        let name = format!("n{}", self.numbers.len());
        self.numbers.push(name.clone());
        let text = write(self, &name);
        self.numbers.pop();
        text
    }

    fn number(&mut self, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return match self.random.u8(..3) {
                0 => self.pick(&["1", "2", "7", "-3", "0.5", "1.0e30", "3037000500"]).into(),
                _ => self.numbers[self.random.usize(..self.numbers.len())].clone(),
            };
        };
        let (left, right) = (self.number(depth), self.number(depth / 2));
        match self.random.u8(..24) {
            0..=3 => format!("({left} {} {right})", self.pick(&["+", "-", "*", "+"])),
            4 => format!("({left} {} ({right} small + 1))", self.pick(&["//", "%", "/"])),
            5 => format!(
                "({left} small {} {right} small)",
                self.pick(&["<<", ">>>", "&", "bitXor:", "max:"])
            ),
            6 => format!("({} ifTrue: [ {left} ] ifFalse: [ {right} ])", self.condition(depth)),
            7 => {
                let changing = "perform: (#(#a #b #sum) at: round / 12 % 2 + (x small % 2) + 1)";
                let message = self.pick(&["a", "b", "sum", "perform: #sum", changing]);
                format!("({} {message})", self.pair(depth))
            }
            8 => format!("({} plus: {left})", self.pair(depth)),
            9 => format!("({} perform: #plus: withArguments: {{ {left} }})", self.pair(depth)),
            10 => {
                format!("({{ {left}. {right} }} at: {})", self.pick(&["1", "2", "x small % 2 + 1"]))
            }
            11 => self.with_number(|writer, name| {
                format!(
                    "([ :{name} | {}. {} ] value: {left})",
                    writer.statement(depth),
                    writer.number(depth)
                )
            }),
            12 => {
                format!("({} with: [ :first :second | first - second + {left} ])", self.pair(depth))
            }
            13 if self.method > 0 => {
                format!("(self m{}: {left} tame)", self.random.usize(..self.method))
            }
            14 => format!("({left} {})", self.pick(&["abs", "abs sqrt", "negated"])),
            15 => format!(
                "((Message selector: #plus: arguments: {{ {left} }}) sendTo: {})",
                self.pair(depth)
            ),
            16..=18 => format!("({} at: {})", self.pick(&ROWS), self.index()),
            19 => format!("({} depth: {right} small)", self.pair(0)),
            20 => {
                let (operator, divisors) =
                    (self.pick(&["/", "%", "rem:"]), ["1", "3", "8", "-5", "1000003"]);
                format!("({left} {operator} {})", self.pick(&divisors))
            }
            21 => format!("({} * 1537228672809129301 + {right})", self.index()),
            22 => format!("({} exchange: {left} tame)", self.pair(depth)),
            _ => left,
        }
    }

    fn index(&mut self) -> String {
        match self.indices.last().cloned().filter(|_| self.random.u8(..6) > 0) {
            Some(counter) => {
                format!("({counter}{})", self.pick(&["", "", "", " + 1", " - 1", " % 2 + 1"]))
            }
            None => self.pick(&["1", "2", "(x small + 1)", "(round / 8 + 1)"]).into(),
        }
    }

    fn loop_over_row(&mut self, depth: usize) -> String {
        self.loops += 1;
        let (index, first) =
            (format!("i{}", self.loops), self.pick(&["1", "2", "2", "(y small + 1)"]));
        let last = self.pick(&[
            "row length",
            "(row length - 1)",
            "(own length - 1)",
            "4",
            "(x small + 2)",
        ]);
        self.indices.push(index.clone());
        let body = format!("{}. {}", self.store_element(depth), self.statements(depth));
        self.indices.pop();
        match self.random.u8(..4) {
            0 => format!("{last} downTo: {first} do: [ :{index} | {body} ]"),
            1 => format!(
                "[ | {index} | {index} := {first}. [ {index} <= {last} ] whileTrue: [ {body}. {index} := {index} + 2 ] ] value"
            ),
            _ => format!("{first} to: {last} do: [ :{index} | {body} ]"),
        }
    }

    fn store_element(&mut self, depth: usize) -> String {
        format!("{} at: {} put: {} tame", self.pick(&ROWS), self.index(), self.number(depth))
    }

    fn condition(&mut self, depth: usize) -> String {
        let (left, right) = (self.number(depth / 2), self.number(0));
        match self.random.u8(..8) {
            0 => format!("(round > {})", self.random.u8(20..40)),
            1 => format!("({} == pair)", self.pair(depth / 2)),
            2 => {
                format!("(({left} < {right}) {} (x small = 1))", self.pick(&["&&", "||", "not &&"]))
            }
            3 => format!("({left} > {right} {} [ y small < 2 ])", self.pick(&["and:", "or:"])),
            _ => format!("({left} {} {right})", self.pick(&["<", ">=", "=", "<>", "==", "~="])),
        }
    }

    fn pair(&mut self, depth: usize) -> String {
        match (depth.checked_sub(1), self.random.u8(..8)) {
            (None, _) | (_, 0 | 1) => self.pick(&["pair", "pair", "kept"]).into(),
            (Some(depth), 2) => format!("{} swapped", self.pair(depth)),
            (Some(depth), 3) => format!("(Proxy new target: {})", self.pair(depth)),
            (Some(depth), _) => {
                let class = self.pick(&[
                    "Pair",
                    "Pair",
                    "Twice",
                    "Relay",
                    "(self classFor: round)",
                    EITHER,
                ]);
                format!("({class} a: {} tame b: {} tame)", self.number(depth), self.number(0))
            }
        }
    }

    fn statement(&mut self, depth: usize) -> String {
        let (variable, inner) = (self.pick(&ASSIGNABLE), depth.saturating_sub(1));
        match self.random.u8(..if depth == 0 { 4 } else { 17 }) {
            0 | 1 => format!("{variable} := {} tame", self.number(depth)),
            2 => format!("{} := {}", self.pick(&["pair", "pair", "kept"]), self.pair(depth)),
            3 => format!("{} a: {} tame", self.pair(0), self.number(depth)),
            4 | 5 => format!("{} ifTrue: [ {} ]", self.condition(depth), self.statements(inner)),
            6 => format!("{} ifTrue: [ ^ {} tame ]", self.condition(0), self.number(inner)),
            7 | 8 => {
                let start =
                    self.pick(&["1 to: x small do:", "5 downTo: 1 by: 2 do:", "#(1 2.5) do:"]);
                self.with_number(|writer, name| {
                    format!("{start} [ :{name} | {} ]", writer.statements(inner))
                })
            }
            9 => {
                self.loops += 1;
                let (turns, body) = (format!("turns{}", self.loops), self.statements(inner));
                format!(
                    "[ | {turns} | {turns} := 0. [ {turns} := {turns} + 1. {turns} < 4 ] whileTrue: [ {body} ] ] value"
                )
            }
            10 => format!("[ {} ] ensure: [ field := (field + 1) tame ]", self.statements(inner)),
            11 | 12 => self.loop_over_row(inner),
            13 => self.store_element(depth),
            14 => self.pick(&["own := row", "row := own", "own := { x. y. 3. 4. 5. 6 }"]).into(),
            15 => format!("{} raise: {} small", self.pair(0), self.number(0)),
            _ => {
                format!("round = {} ifTrue: [ {} ]", self.random.u8(25..40), self.pick(&UPHEAVALS))
            }
        }
    }

    fn statements(&mut self, depth: usize) -> String {
        let statements = (0..self.random.usize(1..4)).map(|_| self.statement(depth));
        statements.collect::<Vec<_>>().join(". ")
    }
}

const UPHEAVALS: [&str; 6] = [
    "Pair compile: 'sum = ( ^ a - b )'",
    "Pair compile: 'a = ( ^ b )'",
    "kept := Pair a: 3 b: 4. kept become: (Twice a: 1.5 b: 2)",
    "system fullGC",
    "thisContext receiver class println",
    "[ Main notice ] fork. Processor yield",
];

pub(super) fn program(seed: u64) -> String {
    let numbers = ASSIGNABLE.into_iter().chain(["argument"]).map(String::from).collect();
    let (random, indices) = (Rng::with_seed(seed), Vec::new());
    let mut writer = Writer { random, numbers, indices, method: 0, loops: 0 };
    let methods = (0..METHODS).map(|index| {
        writer.method = index;
        let (body, answer) = (writer.statements(3), writer.number(2));
        format!(
            "m{index}: argument = ( | x y pair own |
                x := argument. y := 2. pair := Pair a: 1 b: argument. own := {{ 6. 5. 4. 3. 2. x }}.
                {body}. ^ ({answer} + pair sum + y + (own at: 2) + (row at: 2)) tame )\n"
        )
    });
    let methods: String = methods.collect();
    let calls: String =
        (0..METHODS).map(|index| format!("self show: [ self m{index}: input ]. ")).collect();
    format!(
        "Main = ( | field kept round row |
            {methods}
            classFor: turn = ( ^ turn < 28 ifTrue: [ Pair ] ifFalse: [ {{ Pair. Twice. Relay }} at: turn % 3 + 1 ] )
            show: block = ( (block on: Error do: [ :error | error messageText ]) println )
            run = ( 1 to: 40 do: [ :turn | | input |
                round := turn. field := 1. kept := Pair a: turn b: 1.
                row := turn < 34 ifTrue: [ {{ 1. 2. 3. 4. 5. turn }} ] ifFalse: [ {{ 1. 2.5. turn }} ].
                input := turn < 24 ifTrue: [ turn ] ifFalse: [ {{ turn. turn // 8. 1 << 61 }} at: turn % 3 + 1 ].
                {calls} ] )
            ----
            notice = ( 'another process' println )
        )
        {NUMBERS}"
    )
}
