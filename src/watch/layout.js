// Where the boxes of objects go: a lane for each space, and in it a place for each address in use.

/**
 * @typedef {import("./recording.js").Place} Place
 * @typedef {{ x: number, y: number, height: number }} Box
 * @typedef {{ places: Map<string, Place>, slots: number, roots: number }} Episode
 */

export const BOX = { width: 94, head: 20, slot: 15, gapX: 24, gapY: 30, label: 44, margin: 4 };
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
      present.delete(id);
      if (!figure) continue;
      present.set(id, figure);
      enter(figure);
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
  const columns = Math.max(1, Math.floor((width - BOX.margin) / pitch));
  let bottom = 0;
  /** A lane of that many boxes, below the last. */
  const addLane = (/** @type {number} */ count, /** @type {number} */ height, label = BOX.label) => {
    const [top, rows] = [bottom, Math.ceil(count / columns)];
    bottom += label + rows * (height + BOX.gapY) - BOX.gapY + 14;
    const boxes = Array.from({ length: count }, (_, index) => ({
      x: BOX.margin + (index % columns) * pitch,
      y: top + label + Math.floor(index / columns) * (height + BOX.gapY),
      height,
    }));
    return { top, height: bottom - top - 6, boxes };
  };
  const rootLane = addLane(episode.roots, BOX.head + BOX.slot, BOX.gapX);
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
 * The way of an arrow from the right edge of one box to another. It keeps to the gaps between boxes,
 * and arrows to one box join.
 * @param {Box} from
 * @param {number} y
 * @param {Box} to
 */
export function arrowPath(from, y, to) {
  const [right, pitch] = [from.x + BOX.width, BOX.width + BOX.gapX];
  const start = `M${right - 7} ${y}`;
  if (to.y === from.y && to.x === from.x + pitch) return `${start}H${to.x}`;
  const track = Math.floor(to.x / pitch) % 4;
  const [gapX, gapY] = [right + 4 + ((track + Math.floor(to.y / 50)) % 4) * 4, to.y - 12 - track * 4];
  return `${start}H${gapX}V${gapY}H${to.x + BOX.width / 2}V${to.y}`;
}
