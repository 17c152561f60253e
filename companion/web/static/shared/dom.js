// Elements are only ever built from nodes and text, so nothing a user types can become markup.
import { unlessPressed } from "./presses.js";

const SVG = "http://www.w3.org/2000/svg";

/** @typedef {Node | string | number | boolean | null | undefined | Child[]} Child Lists are flattened, and what is empty is left out. */
/** @typedef {Record<string, any>} Attributes `onclick` and the like add listeners, and `--name` sets a style variable. */

/** @param {Child[]} children @returns {(Node | string)[]} */
function present(children) {
  return children.flatMap((child) => {
    if (Array.isArray(child)) return present(child);
    if (child instanceof Node) return [child];
    return child || child === 0 ? [String(child)] : [];
  });
}

/** @template {HTMLElement | SVGElement} T @param {T} element @param {Attributes} attributes @param {Child[]} children */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (name.startsWith("aria-") && value != null) element.setAttribute(name, value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

/** For what must be there, such as a socket that the board names. @template T @param {T | null | undefined} value */
export function known(value) {
  if (value == null) throw new Error("a value that must be there is missing");
  return value;
}

/** The last item that passes the test. @template T @param {T[]} items @param {(item: T) => unknown} test @returns {T | undefined} */
export const last = (items, test = () => true) => items.filter(test).pop();

/** The element with this id, which the page's HTML must have. @param {string} id */
export const $ = (id) => known(document.getElementById(id));

/** @template {keyof HTMLElementTagNameMap} Tag @param {Tag} tag @param {Attributes} attributes @param {Child[]} children */
export const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @template {keyof SVGElementTagNameMap} Tag @param {Tag} tag @param {Attributes} attributes @param {Child[]} children */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS(SVG, tag), attributes, children);

/** @param {Child} label @param {(event: MouseEvent) => unknown} onclick @param {Attributes} attributes */
export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, label);

/** @param {number} count @param {string} noun */
export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/**
 * @param {string} label
 * @param {Map<string, string> | Record<string, string>} options The text of each value.
 * @param {string | null | undefined} chosen
 * @param {(value: string) => unknown} onchange
 */
export function select(label, options, chosen, onchange) {
  const entries = [...(options instanceof Map ? options : Object.entries(options))];
  const choices = entries.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  /** @type {HTMLSelectElement} */
  const element = h("select", { "aria-label": label, onchange: () => onchange(element.value) }, choices);
  return element;
}

/**
 * Replace an element's children only if they differ, and never under a finger. The keyboard keeps its place.
 * @param {Element} parent @param {Child[]} children
 */
export function show(parent, ...children) {
  unlessPressed(parent, () => replaceIfChanged(parent, children));
}

/** @param {Element} parent @param {Child[]} children */
function replaceIfChanged(parent, children) {
  const draft = /** @type {Element} */ (parent.cloneNode());
  draft.append(...present(children));
  if (draft.isEqualNode(parent)) return;
  const focusable = () => /** @type {HTMLElement[]} */ ([...parent.querySelectorAll("button, input, select, a")]);
  const place = focusable().indexOf(/** @type {HTMLElement} */ (document.activeElement));
  parent.replaceChildren(...draft.childNodes);
  if (place >= 0) (focusable()[place] ?? focusable().pop())?.focus({ preventScroll: true });
}

const dialog = () => /** @type {HTMLDialogElement} */ ($("dialog"));
let toastTimer = 0;

/** Say something for a moment, or in the dialog while that is open. @param {string} text */
export function toast(text) {
  const target = (dialog().open && dialog().querySelector(".finish .problem")) || $("toast");
  target.textContent = text;
  clearTimeout(toastTimer);
  if (target === $("toast")) toastTimer = setTimeout(() => target.replaceChildren(), 1200 + 45 * text.length);
}

/** Open the page's one dialog, and give the element to fill. @param {string} title @param {Child} [action] */
export function openDialog(title, action) {
  const body = h("div", { class: "stack" });
  const heading = h("header", {}, h("h2", {}, title), button("Close", closeDialog, { class: "small" }));
  const finish = h("div", { class: "finish" }, h("p", { class: "problem", role: "alert" }), action);
  dialog().setAttribute("aria-label", title);
  dialog().replaceChildren(heading, h("div", { class: "stack" }, body, finish));
  if (!dialog().open) dialog().showModal();
  return body;
}

export const closeDialog = () => dialog().close();

/** The unit of each game's scores, by its name; a page fills it in once it knows the games. @type {Map<string, string>} */
export const scoreUnits = new Map();

/** @param {string} game */
export const isTimed = (game) => Boolean(scoreUnits.get(game)?.startsWith("milliseconds"));

/** @param {string} game @param {number | null | undefined} score */
export const scoreText = (game, score) => (score == null ? "–" : isTimed(game) ? spokenTime(score) : String(score));

/**
 * The day that is written in a stored ISO date, whatever this device's time zone.
 * @param {string} iso @param {Intl.DateTimeFormatOptions} parts Which parts to show; they may include the time of day.
 */
export const dayText = (iso, parts = { year: "numeric", month: "short", day: "numeric" }) =>
  new Date(`${iso.slice(0, 19)}Z`).toLocaleString([], { ...parts, timeZone: "UTC" });

/** How far a time that was only estimated may be off. @param {{ doubt_ms: number }} result */
export const doubtText = ({ doubt_ms: doubt }) => doubt > 0 && `±${(Math.ceil(doubt / 100) / 10).toFixed(1)} s`;

/** The companion's messages begin small and have no full stop. @param {string} words */
export const sentence = (words) => words[0].toUpperCase() + words.slice(1) + (/[.?]$/.test(words) ? "" : ".");

/** @param {number} milliseconds */
export function spokenTime(milliseconds) {
  const hundredths = Math.floor(milliseconds / 10);
  const [minutes, seconds] = [Math.floor(hundredths / 6000), ((hundredths % 6000) / 100).toFixed(2)];
  return minutes ? `${minutes}:${seconds.padStart(5, "0")}` : `${seconds} s`;
}
