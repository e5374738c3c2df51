//! The frames of a map as `map.js` reads them: a short text for each layer, and a sentence.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::{Value, json};
use somlab_reports::units::{Unit, counted};
use somlab_vm::recording::{Cell, Change, Frame, Map, Totals};

/// A cell that is full has this level.
const LEVELS: u64 = 8;
/// Further classes share one colour.
const MOST_CLASSES: usize = 9;
pub const AGES: usize = 5;
const LAYERS: usize = 8;

/// The classes and the ages that have a colour. They are the same in both runs of a page.
pub struct Scales {
    pub classes: Vec<String>,
    /// The ages, in bytes allocated, at which one colour gives way to the next.
    pub ages: [u64; AGES - 1],
}

pub fn bytes(count: u64) -> String {
    match count {
        ..10_240 => counted(count as usize, "byte"),
        _ => Unit::Bytes.format(count as f64),
    }
}

impl Scales {
    pub fn of(maps: &[&Map]) -> Self {
        let (mut shares, mut oldest) = (BTreeMap::<&str, u64>::new(), 0);
        for map in maps {
            for cell in map.frames.iter().flat_map(|it| it.cells.values()).filter(|it| it.bytes > 0)
            {
                *shares.entry(&map.classes[&cell.class]).or_default() += cell.bytes;
                oldest = oldest.max(cell.age);
            }
        }
        let mut classes = Vec::from_iter(shares);
        classes.sort_by_key(|class| Reverse(class.1));
        let classes = classes.iter().take(MOST_CLASSES).map(|it| it.0.to_owned()).collect();
        let top = (oldest / 4).next_power_of_two().max(1024);
        Self { classes, ages: [6, 4, 2, 0].map(|shift| top >> shift) }
    }

    fn values(&self, map: &Map, cell: &Cell) -> [u8; LAYERS] {
        // Anything at all is to show, but a sample's few bytes too many are not.
        let level = |bytes: u64| {
            ((LEVELS * bytes + map.cell_bytes / 2) / map.cell_bytes).clamp(bytes.min(1), LEVELS)
                as u8
        };
        let class = map
            .classes
            .get(&cell.class)
            .and_then(|name| self.classes.iter().position(|it| it == name));
        let (class, age) = match cell.bytes {
            0 => (0, 0),
            _ => (
                class.unwrap_or(self.classes.len()),
                self.ages.partition_point(|&it| it <= cell.age),
            ),
        };
        let [allocated, marked, moved_in, moved_out, freed] = cell.changes.map(level);
        [level(cell.bytes), class as u8, age as u8, allocated, marked, moved_in, moved_out, freed]
    }
}

/// A letter for each value, or a dot for as many as have not changed. A number repeats that.
fn encode(now: &[u8], before: &[u8]) -> String {
    let (mut text, mut start) = (String::new(), 0);
    while start < now.len() {
        let same = (start..now.len()).take_while(|&at| now[at] == now[start]).count();
        let unchanged = (start..now.len()).take_while(|&at| now[at] == before[at]).count();
        let length = same.max(unchanged);
        text.push(if unchanged == length { '.' } else { char::from(b'a' + now[start]) });
        text.extend((length > 1).then(|| length.to_string()));
        start += length;
    }
    text
}

pub fn for_page(map: &Map, scales: &Scales) -> Value {
    let length = map.rows.len() * Map::CELLS_IN_ROW as usize;
    let (mut before, mut earlier) = (vec![vec![0; length]; LAYERS], Totals::default());
    let (mut frames, mut spaces) = (Vec::new(), Vec::new());
    let mut at_start = earlier;
    for frame in &map.frames {
        let mut layers = vec![vec![0; length]; LAYERS];
        for (index, cell) in &frame.cells {
            let Ok(row) = map.rows.binary_search(&index.div_euclid(Map::CELLS_IN_ROW)) else {
                continue;
            };
            let place =
                row * Map::CELLS_IN_ROW as usize + index.rem_euclid(Map::CELLS_IN_ROW) as usize;
            layers
                .iter_mut()
                .zip(scales.values(map, cell))
                .for_each(|(layer, value)| layer[place] = value);
        }
        let known = spaces.iter().position(|&it| it == &frame.spaces);
        spaces.extend(known.is_none().then_some(&frame.spaces));
        frames.push(json!({
            "moment": frame.moment,
            "is_pause": frame.pause.is_some(),
            "sentence": describe(map, frame, earlier, at_start),
            "totals": frame.totals,
            "spaces": known.unwrap_or(spaces.len() - 1),
            "layers": Vec::from_iter(layers.iter().zip(&before).map(|(now, before)| encode(now, before))),
        }));
        if frame.pause.is_none_or(|pause| pause.name.is_none()) {
            at_start = frame.totals;
        }
        (before, earlier) = (layers, frame.totals);
    }
    json!({
        "cell_bytes": map.cell_bytes,
        "columns": Map::CELLS_IN_ROW,
        "rows": map.rows,
        "frames": frames,
        "spaces": spaces,
        "is_told": map.is_told,
        "is_sampled": map.sampled_bytes.is_some(),
    })
}

/// `earlier` are the totals of the frame before, and `at_start` those from before this frame's collection.
fn describe(map: &Map, frame: &Frame, earlier: Totals, at_start: Totals) -> String {
    let (totals, about) = (frame.totals, if map.sampled_bytes.is_some() { "about " } else { "" });
    let freed = frame.cells.values().map(|cell| cell.changes[Change::Freed as usize]).sum();
    let (told, marks) = if map.is_told { ("", "marks") } else { (about, "keeps in place") };
    let work = [
        (marks, told, totals.marked - earlier.marked),
        ("moves", told, totals.moved - earlier.moved),
        ("frees", about, freed),
    ];
    let work = work
        .iter()
        .filter(|it| it.2 > 0)
        .map(|(verb, about, count)| format!("{verb} {about}{}", bytes(*count)));
    let work = Vec::from_iter(work).join(" and ");

    let Some(pause) = frame.pause else {
        let allocated = bytes(totals.allocated.saturating_sub(earlier.allocated));
        let meanwhile = match (totals.collections - earlier.collections) as usize {
            0 if work.is_empty() => String::new(),
            0 => format!(" Meanwhile, outside any collection, the collector {work}."),
            count if work.is_empty() => {
                format!(" That includes {} with no frame.", counted(count, "collection"))
            }
            count => format!(
                " That includes {} with no frame. In all, the collector {work}.",
                counted(count, "collection")
            ),
        };
        return format!("The program allocates {allocated}.{meanwhile}");
    };
    let start = format!("Collection {}, of the kind `{}`", totals.collections, pause.kind);
    match pause.name {
        Some(phase) => format!("{start}, is in its `{phase}` phase, which {work}."),
        None => {
            let work = if work.is_empty() { work } else { format!("{work}, and ") };
            let [before, after] = [at_start.used, totals.used].map(bytes);
            format!(
                "{start}, {work}ends. Its cause was `{}`. In use: {before} before it, and {after} now.",
                pause.cause
            )
        }
    }
}

#[cfg(test)]
mod tests {
    use super::encode;

    #[test]
    fn a_layer_takes_the_longer_of_two_runs() {
        assert_eq!(encode(&[0, 3, 1, 8, 8, 8, 2], &[0, 3, 1, 8, 0, 0, 1]), ".4i2c");
    }
}
