// A stopwatch that is running in this tab. It runs on while the companion is down, and tells it how far it has got.
import { call } from "./server.js";

const PATIENCE_MS = 3000;
const STORED = `running stopwatch 1 ${location.pathname}`;

export class RunningStopwatch {
  /** It takes up a run that was going on when the page was reloaded. @param {import("./clock.js").JournalClock} clock */
  constructor(clock) {
    this.clock = clock;
    const kept = JSON.parse(sessionStorage.getItem(STORED) ?? "null");
    /** What was last on the screen, if it is running. @type {Server.Seen | null} */
    this.seen = kept?.seen ?? null;
    this.keptOffsetMs = 0;
    if (!kept) return;
    clock.offsetMs = kept.atMs + Date.now() - kept.dateMs - clock.at();
    clock.offsetEpoch = kept.epoch;
    clock.runsOn = true;
  }

  /** @param {Server.Seen | null} seen Null if no stopwatch is running. */
  note(seen) {
    const { clock } = this;
    if (seen === this.seen && clock.offsetMs === this.keptOffsetMs) return;
    this.seen = seen;
    this.keptOffsetMs = clock.offsetMs;
    clock.runsOn = seen !== null;
    const kept = seen && { seen, epoch: clock.offsetEpoch, atMs: clock.at(), dateMs: Date.now() };
    sessionStorage.setItem(STORED, JSON.stringify(kept));
  }

  /** False if the companion has yet to hear of it. */
  async tell() {
    if (!this.seen) return true;
    const runOn = { do: "runon", t_ms: Math.round(this.clock.at()), epoch: this.clock.offsetEpoch, seen: this.seen };
    const reply = await call("api/command", runOn, AbortSignal.timeout(PATIENCE_MS));
    if (!reply.ok && reply.status === 0) return false;
    if (!reply.ok || reply.value.stale) this.note(null);
    return true;
  }
}
