// The clock on the page. It runs on this browser's own time, so it is smooth, and true however slow the network is.
import { clock, live, running } from "../shared/connection.js";
import { $ } from "../shared/dom.js";
import { onStopwatch } from "./games.js";
import { playTune } from "./sound.js";
import { stopOfAll } from "./stops.js";

const GO_SHOWN_MS = 400;
const LAST_SECONDS = 10;
let frame = 0;
let lastBeat = "";

/** Tenths while it runs, and hundredths once it stands. @param {number} ms @param {number} rate */
export function clockText(ms, rate = 0) {
  const [digits, unitMs] = rate ? [1, 100] : [2, 10];
  const whole = (rate < 0 ? Math.ceil : Math.floor)(ms / unitMs) * unitMs;
  return `${Math.floor(whole / 60_000)}:${((whole % 60_000) / 1000).toFixed(digits).padStart(3 + digits, "0")}`;
}

/** @param {Server.Clock} shown @param {number} nowMs On the journal's timeline. */
export const readClock = (shown, nowMs) =>
  Math.max(shown.value_ms + shown.rate * Math.max(nowMs - shown.since_ms, 0), 0);

/** What the timer shows, and the tune that goes with it. @returns {[text: string, tune?: string]} */
function reading() {
  const { view, requested, guide } = live.state;
  const nowMs = clock.at();
  // Between turns it stays, so that the buttons do not move.
  const keepsItsPlace = !guide && view.phase === "playing" && $("timer").textContent !== "";
  const stop = stopOfAll();
  clock.hold(view.phase === "playing" && view.go_ms !== null && nowMs >= view.go_ms);
  running.note(onStopwatch() && view.phase === "playing" && view.clock?.rate ? live.state.seen : null);
  if (guide || !view.clock)
    return [onStopwatch() && view.phase === "setup" ? clockText(0) : keepsItsPlace ? "–:––" : ""];
  if (stop) return [clockText(stop.shownMs)];
  if (view.go_ms !== null && !view.paused && nowMs < view.go_ms + GO_SHOWN_MS) {
    return nowMs < view.go_ms ? [String(Math.min(Math.ceil((view.go_ms - nowMs) / 1000), 3)), "count"] : ["Go!", "go"];
  }
  const [ms, { rate }] = [readClock(view.clock, nowMs), view.clock];
  const text = requested.hide_time && onStopwatch() && rate ? "· · ·" : clockText(ms, rate);
  if (rate >= 0 || ms > 1000 * LAST_SECONDS) return [text];
  return [text, ms ? `count ${Math.ceil(ms / 1000)}` : onStopwatch() ? "buzz" : undefined];
}

export function runTimer() {
  cancelAnimationFrame(frame);
  const [text, tune] = reading();
  if ($("timer").textContent !== text) $("timer").textContent = text;
  const beat = tune === "count" ? `count ${text}` : (tune ?? "");
  if (beat && beat !== lastBeat) playTune(beat.split(" ")[0]);
  lastBeat = beat;
  if (live.state.view.clock?.rate) frame = requestAnimationFrame(runTimer);
}
