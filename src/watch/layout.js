// Where the boxes of objects go: a lane for each space, and in it a place for each address in use.

/**
 * @typedef {import("./recording.js").Place} Place
 * @typedef {{ x: number, y: number, height: number }} Box
 * @typedef {{ places: Map<string, Place>, slots: number, roots: number }} Episode
 */

export const BOX = { width: 104, head: 20, slot: 15, gapX: 22, gapY: 24, label: 26, margin: 10 };
/** With more places than this, the next collection ends an episode. */
const MOST_PLACES = 36;

/** @param {Place} place */
export const placeKey = (place) => `${place.space_start} ${place.offset}`;

/**
 * For each step, the stretch of steps within which every address keeps its place on the page.
 * @param {import("./recording.js").Step[]} steps
 * @returns {Episode[]}
 */
export function episodesOf(steps) {
  /** @type {Map<string, import("./recording.js").Figure>} */
  const present = new Map();
  /** @type {Episode} */
  let episode = { places: new Map(), slots: 0, roots: 1 };
  let roots = 1;
  const enter = (/** @type {import("./recording.js").Figure} */ figure) => {
    for (const place of [figure.site, figure.origin]) if (place) episode.places.set(placeKey(place), place);
    episode.slots = Math.max(episode.slots, figure.slots.length);
  };
  return steps.map((step, index) => {
    if (steps[index - 1]?.action === "resume" && episode.places.size > MOST_PLACES) {
      episode = { places: new Map(), slots: 0, roots: 1 };
      present.forEach(enter);
    }
    for (const [id, figure] of Object.entries(step.objects)) {
      if (figure) enter(present.set(id, figure) && figure);
      else present.delete(id);
    }
    roots = step.roots?.length ?? roots;
    episode.roots = Math.max(episode.roots, roots);
    return episode;
  });
}

/**
 * @param {Episode} episode
 * @param {number} width
 */
export function layOut(episode, width) {
  const pitch = BOX.width + BOX.gapX;
  const columns = Math.max(1, Math.floor((width - 2 * BOX.margin) / pitch));
  let bottom = 0;
  /** A lane of that many boxes, below the last. */
  const addLane = (/** @type {number} */ count, /** @type {number} */ height) => {
    const [top, rows] = [bottom, Math.ceil(count / columns)];
    bottom += BOX.label + rows * (height + BOX.gapY);
    const boxes = Array.from({ length: count }, (_, index) => ({
      x: BOX.margin + (index % columns) * pitch,
      y: top + BOX.label + Math.floor(index / columns) * (height + BOX.gapY),
      height,
    }));
    return { top, height: bottom - top - 10, boxes };
  };
  const rootLane = addLane(episode.roots, BOX.head + BOX.slot);
  const places = [...episode.places.values()].sort((left, right) => left.offset - right.offset);
  /** @type {Map<string, Box>} */
  const boxes = new Map();
  const lanes = [...new Set(places.map((place) => place.space_start))].map((start) => {
    const own = places.filter((place) => place.space_start === start);
    const lane = addLane(own.length, BOX.head + Math.max(1, episode.slots) * BOX.slot + 2);
    own.forEach((place, index) => lane.boxes[index] && boxes.set(placeKey(place), lane.boxes[index]));
    return { ...lane, start, name: own[0]?.space ?? "" };
  });
  return { rootLane, lanes, boxes, height: bottom };
}

/**
 * The curve of an arrow from a point at the right edge of one box to the nearest side of another.
 * @param {Box} from
 * @param {number} y
 * @param {Box} to
 */
export function arrowPath(from, y, to) {
  const [x, middle] = [from.x + BOX.width - 7, to.x + BOX.width / 2];
  if (to.y === from.y && to.x === from.x + BOX.width + BOX.gapX) {
    return `M${x} ${y}C${x + 14} ${y} ${to.x - 16} ${to.y + 10} ${to.x} ${to.y + 10}`;
  }
  if (to.y === from.y) {
    // It goes out into the gap, and along beneath the row.
    const [gap, low] = [x + 16, to.y + to.height + (to.x > from.x ? 9 : 15)];
    const side = Math.sign(middle - gap) * 10;
    return `M${x} ${y}Q${gap} ${y} ${gap} ${y + 8}V${low - 6}Q${gap} ${low} ${gap + side} ${low}H${middle - side}Q${middle} ${low} ${middle} ${to.y + to.height}`;
  }
  const [end, reach] = to.y > from.y ? [to.y, -40] : [to.y + to.height, 40];
  const aim = middle + Math.max(-30, Math.min(30, (x - middle) / 8));
  return `M${x} ${y}C${x + 30} ${y - reach / 2} ${aim} ${end + reach} ${aim} ${end}`;
}
