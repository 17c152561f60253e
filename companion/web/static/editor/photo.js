// Sending a photo to be read, and placing the board's corners on it by hand.
import { svg } from "../shared/dom.js";
import { draftOf, emptyDraft, finished } from "./draft.js";
import { fileField } from "./fields.js";
import { advise, ask } from "./service.js";
import { begin, change, editor } from "./state.js";

/** @import { Point } from "./types" */

const CORNERS = ["north-west", "north-east", "south-east", "south-west"];

/** @param {string} base64 */
const bytes = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)).buffer;

export const picture = () => editor.draft.photo && editor.photos[editor.draft.photo.index];
export const cornersOf = () => editor.draft.photo?.corners ?? [];

/** @param {string} label @param {(file: File) => unknown} onfile */
export const photoField = (label, onfile) => fileField(label, "image/*,.heic,.heif", onfile);

/**
 * Begins a new draft, unless the photo goes `into` the open one: to be read for its sockets, or only behind them.
 * Without a `measured` size, the photo must be a scan that states its own.
 * @param {Blob} file @param {Point | null} measured @param {"sockets" | "behind"} [into] @param {Point[]} [corners]
 */
export async function readPhoto(file, measured, into, corners) {
  if (file.size > editor.start.max_photo_bytes) return advise(editor.start.too_large);
  const reading = await ask(
    "photo",
    file,
    `?${new URLSearchParams({ with: JSON.stringify({ size_mm: measured, corners }) })}`,
  );
  if (!reading) return;
  const size = reading.size_mm;
  if (!size) return advise(reading.advice);
  const whole = bytes(reading.photo);
  const { width, height } = await createImageBitmap(new Blob([whole]));
  const above = reading.above ? bytes(reading.above) : undefined;
  const read = {
    original: await file.arrayBuffer(),
    whole,
    above,
    aspect: width / height,
    proportions: size[0] / size[1],
  };
  const photos = into ? editor.photos : [];
  const photo = { index: photos.push(read) - 1, corners: reading.corners, behind: into === "behind" };
  const found = reading.board ? { ...draftOf(reading.board), doubts: reading.doubts } : emptyDraft(size);
  const { sockets, links, doubts } = found;
  if (into) change((draft) => Object.assign(draft, { photo }, into === "sockets" && { size, sockets, links, doubts }));
  else begin({ ...found, photo }, photos);
  Object.assign(editor, { chosen: null, tool: !reading.advice ? "move" : above ? "add" : "corners" });
  if (reading.advice)
    advise(
      `${reading.advice}. ${above ? "Or add the sockets by hand" : "Or, if the photo is good, drag the four corners into place"}.`,
    );
  editor.redraw();
}

/** Makes doublers of the sockets in which the photo shows an insert. @param {Blob} file */
export async function readSolvedPhoto(file) {
  if (file.size > editor.start.max_photo_bytes) return advise(editor.start.too_large);
  const reading = await ask("solved", new Blob([JSON.stringify(finished()), "\n", file]));
  if (!reading) return;
  const { sockets } = draftOf(reading.board);
  change((draft) => {
    for (const [index, { outer, insert }] of sockets.entries()) {
      const socket = draft.sockets[index];
      if (insert) Object.assign(socket, { outer: { ...socket.outer, family: outer.family }, insert });
    }
    draft.doubts = [...draft.doubts, ...reading.doubts];
  });
  if (!sockets.some((socket) => socket.insert)) advise("The photo shows no doublers");
}

export function readAgain({ turn = false } = {}) {
  const { photo, size } = editor.draft;
  if (!photo) return;
  const [width, height] = size;
  // A turn swaps the measured sides too; behind an existing board, only a half turn can be meant.
  const steps = !turn ? 0 : photo.behind && width !== height ? 2 : 1;
  const turned = photo.corners.map((_, index) => photo.corners[(index + 4 - steps) % 4]);
  const file = new Blob([editor.photos[photo.index].original]);
  return readPhoto(file, steps === 1 ? [height, width] : size, photo.behind ? "behind" : "sockets", turned);
}

/** The frame and its handles, in a drawing of this size. @param {Point} size */
export function drawCorners([width, height]) {
  const points = cornersOf().map(([x, y]) => [x * width, y * height]);
  return [
    svg("polygon", { class: "frame", points: points.join(" ") }),
    points.map((point, index) =>
      svg(
        "g",
        {
          class: "corner",
          transform: `translate(${point})`,
          "data-handle": index,
          tabindex: 0,
          role: "button",
          "aria-label": `${CORNERS[index]} corner`,
        },
        svg("circle", { r: 5 }),
        svg("path", { d: "M-5,0H5M0,-5V5" }),
        svg("text", { y: index < 2 ? 9 : -7 }, CORNERS[index]),
      ),
    ),
  ];
}

/** @param {number} index @param {Point} point @param {Point} size @param {unknown} run */
export function moveCorner(index, point, size, run) {
  const moved = point.map((value, axis) => Math.min(Math.max(value / size[axis], 0), 1));
  const corners = cornersOf().map((corner, each) => (each === index ? moved : corner));
  change((draft) => Object.assign(draft, { photo: { ...draft.photo, corners } }), run);
}
