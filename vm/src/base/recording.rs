//! What a watched run leaves behind. Each part has a bounded size, and says what it has left out.
//!
//! Places in the heap are offsets in bytes from its start, so two recordings of one run are equal.

use std::collections::BTreeMap;

use serde::Serialize;

#[derive(Debug)]
pub struct Recording {
    pub map: Map,
    /// This and the next are empty under the native tier, which leaves sends and stores out.
    pub story: Story,
    pub sites: Sites,
    /// The program's methods that those two point into.
    pub excerpts: BTreeMap<usize, Excerpt>,
}

/// How far the program has got. No collector changes either number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Moment {
    pub sends: u64,
    /// In bytes.
    pub allocated: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Excerpt {
    pub method: String,
    pub file: String,
    pub first_line: usize,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Position {
    pub excerpt: usize,
    /// In characters.
    pub offset: usize,
}

/// The heap as cells of equal size, at chosen moments.
#[derive(Debug)]
pub struct Map {
    pub cell_bytes: u64,
    /// The numbers of the rows in which an object has ever lain, in order.
    pub rows: Vec<i64>,
    pub classes: BTreeMap<u32, String>,
    pub frames: Vec<Frame>,
    /// Unless every object was followed, one was for about this many bytes allocated.
    pub sampled_bytes: Option<u64>,
    /// Whether the collector told what it did. If not, only the outcome of each collection is known.
    pub is_told: bool,
}

impl Map {
    pub const CELLS_IN_ROW: i64 = 128;
}

#[derive(Debug)]
pub struct Frame {
    pub moment: Moment,
    /// `None` if the program has run since the frame before, perhaps with collections that have no frame.
    pub pause: Option<Phase>,
    pub totals: Totals,
    pub spaces: Vec<Area>,
    pub cells: BTreeMap<i64, Cell>,
}

/// A part of a collection, at whose end a frame was taken.
#[derive(Clone, Copy, Debug)]
pub struct Phase {
    pub kind: &'static str,
    pub cause: &'static str,
    /// `None` for the rest of the collection.
    pub name: Option<&'static str>,
}

/// Since the VM started. These are exact, even where cells come from a sample. All but the first are bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Totals {
    pub collections: u64,
    pub allocated: u64,
    pub used: u64,
    /// This and the next are unknown if a collector that tells nothing is sampled.
    pub marked: u64,
    pub moved: u64,
}

/// One of the collector's spaces, or several that are too small to draw apart.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Area {
    pub name: &'static str,
    pub number: Option<u64>,
    pub start: i64,
    pub end: i64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Cell {
    /// Of objects that have not been freed.
    pub bytes: u64,
    /// The class that has the most of those.
    pub class: u32,
    /// How many bytes the program has allocated since they were made, on average.
    pub age: u64,
    /// Bytes since the frame before, by [`Change`].
    pub changes: [u64; 5],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    Allocated,
    /// Or, under a collector that tells nothing, kept in place.
    Marked,
    MovedIn,
    MovedOut,
    Freed,
}

/// What happens to single objects, for as long as they are few.
#[derive(Debug, Default, Serialize)]
pub struct Story {
    pub steps: Vec<Step>,
    /// Why it ends before the program does.
    pub cut_short: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Step {
    pub moment: Moment,
    pub action: Action,
    /// Backquotes set off names from the program.
    pub sentence: String,
    /// The number of the collection that it is part of.
    pub collection: Option<u64>,
    /// The program's latest send.
    pub position: Option<Position>,
    /// The objects that the sentence is about.
    pub subjects: Vec<u64>,
    /// Those that have changed. `None` for one that has been freed.
    pub objects: BTreeMap<u64, Option<Figure>>,
    /// All of them, if any has changed.
    pub roots: Option<Vec<Slot>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Program,
    Pause,
    Remark,
    Mark,
    Scan,
    Move,
    Count,
    Free,
    Resume,
}

/// An object as it is drawn.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Figure {
    /// Its class and a serial number.
    pub name: String,
    pub bytes: u64,
    pub site: Location,
    /// Where it lay before the trace under way moved it.
    pub origin: Option<Location>,
    pub slots: Vec<Slot>,
    /// Its reference count, if its header has one.
    pub count: Option<u32>,
    pub is_reachable: bool,
    pub colour: Colour,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Location {
    pub offset: i64,
    pub space: String,
    pub space_start: i64,
}

/// How far the trace under way has got with an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Colour {
    Unseen,
    Found,
    Scanned,
}

/// A slot or a root, or several that are drawn as one.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Slot {
    pub name: String,
    /// What it holds, unless that is drawn. For a variable, the method that has it.
    pub text: String,
    pub targets: Vec<u64>,
}

/// What happens to the call sites in the program's own methods.
#[derive(Debug, Default, Serialize)]
pub struct Sites {
    pub sites: BTreeMap<usize, CallSite>,
    pub steps: Vec<SiteStep>,
    /// Other sites of the program's that have sent.
    pub left_out: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct CallSite {
    pub position: Position,
    pub selector: String,
}

#[derive(Debug, Serialize)]
pub struct SiteStep {
    pub moment: Moment,
    pub outcome: Outcome,
    pub sentence: String,
    pub subjects: Vec<usize>,
    /// Of the sites that have changed.
    pub states: BTreeMap<usize, SiteState>,
    /// Of all sites, the library's too.
    pub totals: SiteTotals,
    /// Of the program's own.
    pub own: SiteTotals,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// Any number of sends.
    Run,
    Hit,
    Miss,
    /// A miss after which the guard has the class, or is of another kind.
    Link,
    Invalidation,
}

/// The kind of a site's guard, those of its receivers' classes that the guard would now pass, and its totals.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct SiteState(pub &'static str, pub Vec<String>, pub SiteTotals);

/// Sends, misses, links and invalidations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct SiteTotals(pub u64, pub u64, pub u64, pub u64);
