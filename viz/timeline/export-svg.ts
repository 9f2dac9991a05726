// The view as one SVG file that needs no style sheet: each run's verdict, caption, pictures and story, in a column.

import { create, type Selection } from "d3";
import { textWidth } from "./measure.ts";

const MARGIN = 16;
// biome-ignore format: a list of words
const PAINT = [
  "fill", "stroke", "stroke-width", "stroke-dasharray", "stroke-linecap", "stroke-linejoin", "opacity",
  "font-size", "font-weight", "text-anchor", "paint-order",
];

type Group = Selection<SVGGElement, undefined, null, undefined>;

export function exportSvg(viewer: Element, title: string): string {
  const { backgroundColor, color, fontFamily } = getComputedStyle(viewer.querySelector(".card") as Element);
  const svg = create("svg").attr("font-family", fontFamily).attr("fill", color);
  svg.append("title").text(title);
  svg.append("rect").attr("width", "100%").attr("height", "100%").attr("fill", backgroundColor);
  svg.append(() => painted(viewer.querySelector(".patterns defs") as Element));
  const summaries = viewer.querySelectorAll(".summary");
  let [left, bottom] = [MARGIN, 0];
  for (const [side, view] of viewer.querySelectorAll(".run-view").entries()) {
    const pictures = [...view.querySelectorAll<SVGSVGElement>("svg[role=img]")];
    const width = Math.max(...pictures.map(({ viewBox }) => viewBox.baseVal.width));
    const column = new Column(svg.append("g").attr("transform", `translate(${left},${MARGIN})`), width);
    column.addText(title, 18, 600);
    for (const line of summaries[side]?.querySelectorAll("[data-line]") ?? [])
      column.addText(line.textContent, 13, 400);
    column.addText(view.querySelector(".caption span:last-child")?.textContent ?? "", 15, 600);
    for (const picture of pictures) column.addPicture(picture);
    for (const line of JSON.parse((view as HTMLElement).dataset.story ?? "[]")) column.addText(line, 13, 400);
    left += width + MARGIN;
    bottom = Math.max(bottom, column.bottom + 2 * MARGIN);
  }
  svg.attr("viewBox", `0 0 ${left} ${bottom}`).attr("width", left).attr("height", bottom);
  // XML has no way to write most control characters, which a title may hold.
  return new XMLSerializer().serializeToString(svg.node() as Node).replace(/\p{Cc}|[\ufffe\uffff]/gu, " ");
}

/** Lays things out downwards. Pictures that fit share a line. */
class Column {
  bottom = 0;
  private top = 0;
  private right = Number.POSITIVE_INFINITY;

  constructor(
    private readonly group: Group,
    private readonly width: number,
  ) {}

  addText(text: string, size: number, weight: number): void {
    const lines = [""];
    for (const { segment } of new Intl.Segmenter(undefined, { granularity: "word" }).segment(text.trim())) {
      if ((textWidth(lines.at(-1) + segment) * size) / 12 > this.width) lines.push("");
      lines[lines.length - 1] += segment;
    }
    this.bottom += 4;
    for (const line of lines) {
      this.bottom += 1.3 * size;
      this.write(line, 0, this.bottom - 0.3 * size, size, weight);
    }
    this.right = Number.POSITIVE_INFINITY;
  }

  addPicture(picture: SVGSVGElement): void {
    const { width, height } = picture.viewBox.baseVal;
    if (this.right + width > this.width) [this.top, this.right] = [this.bottom + 6, 0];
    const { heading } = picture.dataset;
    const top = this.top + (heading ? 28 : 0);
    if (heading) this.write(heading, this.right, top - 8, 14, 600);
    const place = this.group.append("g").attr("transform", `translate(${this.right},${top})`);
    for (const child of picture.children) place.append(() => painted(child));
    this.right += width;
    this.bottom = Math.max(this.bottom, top + height);
  }

  private write(text: string, x: number, y: number, size: number, weight: number): void {
    this.group
      .append("text")
      .attr("x", x + 4)
      .attr("y", y)
      .attr("font-size", size)
      .attr("font-weight", weight)
      .text(text);
  }
}

/** A copy with what the style sheet says of each shape written on it. */
function painted(original: Element): SVGElement {
  const copy = original.cloneNode(true) as SVGElement;
  const copies = [copy, ...copy.querySelectorAll("*")];
  for (const [index, source] of [original, ...original.querySelectorAll("*")].entries()) {
    const target = copies[index] as Element;
    target.removeAttribute("class");
    if (!source.matches("rect, path, circle, text")) continue;
    const style = getComputedStyle(source);
    for (const name of PAINT) {
      const value = style.getPropertyValue(name).replaceAll('"', "");
      target.setAttribute(name, value === "rgba(0, 0, 0, 0)" ? "none" : value);
    }
  }
  return copy;
}
