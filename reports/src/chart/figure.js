import { element, make } from "../page/page.js";

// The browser has the fonts, so it is the browser that turns a chart into a PNG.
for (const figure of document.querySelectorAll("figure")) {
  const button = element("button[data-png]", HTMLButtonElement, figure);
  button.addEventListener("click", async () => {
    const svg = new XMLSerializer().serializeToString(element("svg", SVGSVGElement, figure));
    const image = make("img", { src: "data:image/svg+xml," + encodeURIComponent(svg) });
    await image.decode();
    const canvas = make("canvas", { width: `${3 * image.width}`, height: `${3 * image.height}` });
    canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
    const download = button.dataset.png?.split("/").pop() ?? "";
    make("a", { download, href: canvas.toDataURL("image/png") }).click();
  });
}
