// A recording as text for a page. The text is Base64, so nothing in a scenario can end the element that holds it.
//
// Each cell is stored as a varint of its difference from the last row of the same kind, which is
// nearly always small or zero. Only the version that wrote a page reads it, so this is no file format.

import { fromBase64, toBase64 } from "@exodus/bytes/base64.js";
import { gunzip, gzip } from "./gzip.ts";
import type { Recording } from "./recording.ts";
import { blankRows, COLUMNS, type Column, KIND_COUNT, type Rows } from "./rows.ts";

const MAX_VARINT_BYTES = 8;
const NUMBER_COLUMNS = COLUMNS.filter((column) => column !== "kind");

export async function encodeRecording({ rows, ...rest }: Recording): Promise<string> {
  const parts = [
    new TextEncoder().encode(JSON.stringify(rest)),
    rows.kind as Uint8Array,
    ...NUMBER_COLUMNS.map((column) => packColumn(rows, column)),
  ];
  return (await Promise.all(parts.map(gzip))).map((bytes) => toBase64(bytes as Uint8Array<ArrayBuffer>)).join(" ");
}

export async function decodeRecording(text: string): Promise<Recording> {
  const parts = await Promise.all(text.split(" ").map((part) => gunzip(fromBase64(part))));
  const [head, kinds, ...columns] = parts;
  if (kinds === undefined || columns.length !== NUMBER_COLUMNS.length) throw new Error("part of it is missing");
  const rows = blankRows(kinds.length);
  rows.kind.set(kinds);
  const values = new Float64Array(kinds.length);
  for (const [index, column] of NUMBER_COLUMNS.entries()) {
    unpackColumn(columns[index] as Uint8Array, groupsOf(rows, column), values);
    rows[column].set(values);
  }
  return { ...JSON.parse(new TextDecoder().decode(head)), rows };
}

/** Time rises from each row to the next, whatever their kinds. */
function groupsOf(rows: Rows, column: Column): Uint8Array {
  return column === "timeUs" ? new Uint8Array(rows.kind.length) : (rows.kind as Uint8Array);
}

function packColumn(rows: Rows, column: Column): Uint8Array {
  const values = rows[column];
  const groups = groupsOf(rows, column);
  const latest = new Float64Array(KIND_COUNT);
  const bytes = new Uint8Array(MAX_VARINT_BYTES * values.length);
  let length = 0;
  for (let row = 0; row < values.length; row++) {
    const group = groups[row] as number;
    const change = (values[row] as number) - (latest[group] as number);
    latest[group] = values[row] as number;
    let rest = change < 0 ? -2 * change - 1 : 2 * change;
    for (; rest >= 128; rest = Math.floor(rest / 128)) bytes[length++] = 128 + (rest % 128);
    bytes[length++] = rest;
  }
  return bytes.slice(0, length);
}

/** It always writes to a Float64Array, since a loop that meets several kinds of array is slower. */
function unpackColumn(bytes: Uint8Array, groups: Uint8Array, values: Float64Array): void {
  const latest = new Float64Array(KIND_COUNT);
  for (let row = 0, at = 0; row < values.length; row++) {
    const group = groups[row] as number;
    let byte = bytes[at++] as number;
    if (byte !== 0) {
      const isNegative = byte & 1;
      let size = (byte & 127) >> 1;
      for (let scale = 64; byte >= 128; scale *= 128) {
        byte = bytes[at++] as number;
        size += (byte & 127) * scale;
      }
      latest[group] = (latest[group] as number) + (isNegative ? -size - 1 : size);
    }
    values[row] = latest[group] as number;
  }
}
