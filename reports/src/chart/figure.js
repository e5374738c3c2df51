// What a reader can do with a chart: read its values, hide a series, and save it as PNG.

import { element, make } from "../page/page.js";

/** How near the pointer must come to a mark, in pixels. */
const REACH = 28;
const tip = document.body.appendChild(make("div", { class: "tip", role: "status", hidden: "" }));
/** @type {Element | undefined} */
let pointedAt;

/** @param {Element} part */
function isShown(part) {
  return part.closest(".off, .left-out") === null && part.getClientRects().length > 0;
}

/** @param {Element} [mark] */
function pointAt(mark) {
  pointedAt?.classList.remove("pointed-at");
  pointedAt = mark;
  tip.hidden = !mark;
  if (!mark) return;
  mark.classList.add("pointed-at");
  const series = mark.closest("[data-series]")?.getAttribute("data-series");
  tip.replaceChildren(...(series ? [make("b", {}, series), " "] : []));
  tip.append(mark.getAttribute("data-tip") ?? "");
  tip.style.left = "0";
  const { left, width, top } = mark.getBoundingClientRect();
  const room = document.documentElement.clientWidth - tip.offsetWidth - 4;
  tip.style.left = `${Math.max(4, Math.min(room, left + (width - tip.offsetWidth) / 2))}px`;
  tip.style.top = `${scrollY + top - tip.offsetHeight - 6}px`;
}

/** @param {PointerEvent} event */
function pointAtNearest({ target, clientX: x, clientY: y }) {
  const panel = target instanceof Element ? target.closest("svg") : null;
  let nearest;
  let least = REACH;
  for (const mark of panel?.querySelectorAll("[data-tip]") ?? []) {
    const { left, right, top, bottom } = mark.getBoundingClientRect();
    const outside = Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));
    // Of marks that overlap, the one whose middle is nearest.
    const distance = outside + Math.hypot(x - (left + right) / 2, y - (top + bottom) / 2) / 100;
    if (distance < least && isShown(mark)) [nearest, least] = [mark, distance];
  }
  pointAt(nearest);
}

/**
 * @param {HTMLElement} panels
 * @param {KeyboardEvent} event
 */
function stepThroughMarks(panels, event) {
  if (event.key === "Escape") return pointAt();
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const marks = [...panels.querySelectorAll("[data-tip]")].filter(isShown);
  const place = pointedAt ? marks.indexOf(pointedAt) : -1;
  const mark = marks[Math.max(0, Math.min(marks.length - 1, place + step))];
  mark?.scrollIntoView({ block: "nearest" });
  pointAt(mark);
}

/**
 * Saves what the figure shows now, on white. The browser has the fonts, so it does the drawing.
 * @param {HTMLElement} figure
 * @param {string} download
 */
async function savePicture(figure, download) {
  const [scale, margin, titleHeight] = [3, 12, 28];
  const pictures = [...figure.querySelectorAll("svg")].filter(isShown);
  const boxes = pictures.map((picture) => picture.getBoundingClientRect());
  const left = Math.min(...boxes.map((box) => box.left)) - margin;
  const top = Math.min(...boxes.map((box) => box.top)) - margin - titleHeight;
  const width = Math.max(...boxes.map((box) => box.right)) + margin - left;
  const height = Math.max(...boxes.map((box) => box.bottom)) + margin - top;
  // No browser makes a canvas of more than 16,384 pixels a side.
  const zoom = Math.min(scale, 16384 / height);
  const canvas = make("canvas", { width: `${zoom * width}`, height: `${zoom * height}` });
  const pen = canvas.getContext("2d");
  if (!pen) return;
  pen.scale(zoom, zoom);
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, width, height);
  pen.fillStyle = "#222";
  pen.font = "bold 14px Arial, sans-serif";
  pen.fillText(figure.dataset.title ?? "", margin, margin + 14, width - 2 * margin);
  for (const [place, picture] of pictures.entries()) {
    if (picture.closest("[aria-pressed=false]")) continue;
    const copy = /** @type {SVGSVGElement} */ (picture.cloneNode(true));
    for (const part of copy.querySelectorAll(".off, .left-out")) part.remove();
    copy.style.colorScheme = "only light";
    const svg = new XMLSerializer().serializeToString(copy);
    const image = make("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
    await image.decode();
    const box = boxes[place];
    pen.drawImage(image, box.left - left, box.top - top, box.width, box.height);
  }
  canvas.toBlob((blob) => blob && make("a", { download, href: URL.createObjectURL(blob) }).click());
}

for (const figure of document.querySelectorAll("figure")) {
  for (const panels of figure.querySelectorAll("div")) {
    if (!panels.matches(".panels")) continue;
    panels.addEventListener("pointermove", pointAtNearest);
    panels.addEventListener("pointerdown", pointAtNearest);
    // A finger leaves as soon as it is lifted, before its tip has been read.
    panels.addEventListener("pointerleave", (event) => event.pointerType === "touch" || pointAt());
    panels.addEventListener("blur", () => pointAt());
    panels.addEventListener("keydown", (event) => stepThroughMarks(panels, event));
  }
  for (const key of figure.querySelectorAll(".legend button")) {
    key.addEventListener("click", () => {
      const isOff = key.getAttribute("aria-pressed") === "true";
      key.setAttribute("aria-pressed", `${!isOff}`);
      for (const part of figure.querySelectorAll(".panels [data-series]")) {
        const isIts = part.getAttribute("data-series") === key.getAttribute("value");
        if (isIts) part.classList.toggle("off", isOff);
      }
    });
  }
  const save = element("button[data-png]", HTMLButtonElement, figure);
  save.addEventListener("click", () => savePicture(figure, save.dataset.png ?? ""));
}
