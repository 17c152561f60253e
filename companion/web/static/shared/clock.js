// The companion's time, as this browser knows it.
const KEPT = 240;
const DRIFT = 200e-6;
const SLACK_MS = 5;
const JUMP_MS = 100;
const SLEEP_MS = 500;

const calendarLead = () => Date.now() - performance.now();
let sleptMs = 0;
let leadMs = calendarLead();

/**
 * This browser's steady time, now or at an event's `timeStamp`. Its timer may stand still during sleep, with no event to
 * tell of it, so a leap of the calendar is counted in. If the calendar was only set, the next ping puts that right.
 */
export function ownMs(stampMs = performance.now()) {
  const before = leadMs;
  leadMs = calendarLead();
  if (leadMs - before > SLEEP_MS) sleptMs += leadMs - before;
  return stampMs + sleptMs;
}

/**
 * The companion read its clock between a ping's leaving and its answer's return, so each ping bounds the difference
 * between the two clocks from above and below. Only the quickest trip each way counts, however many are slow.
 */
export class JournalClock {
  constructor() {
    /** @type {{ atMs: number, lowMs: number, highMs: number }[]} */
    this.bounds = [];
    this.epoch = "";
    this.offsetMs = 0;
    this.offsetEpoch = ""; // in which the offset was found
    this.held = false;
    this.runsOn = false; // a stopwatch is running, so the offset outlasts a restart of the companion
  }

  /** @param {Server.PongMessage} pong */
  note({ sent_ms: sentMs, now_ms: theirMs, epoch }) {
    const atMs = ownMs();
    const [lowMs, highMs] = [theirMs - atMs, theirMs - sentMs];
    const agrees = this.bounds.every((old) => {
      const slackMs = SLACK_MS + DRIFT * (atMs - old.atMs);
      return lowMs <= old.highMs + slackMs && highMs >= old.lowMs - slackMs;
    });
    const restarted = epoch !== this.offsetEpoch;
    const jumped = lowMs > this.offsetMs + JUMP_MS || highMs < this.offsetMs - JUMP_MS;
    this.bounds = [...(agrees && epoch === this.epoch ? this.bounds.slice(1 - KEPT) : []), { atMs, lowMs, highMs }];
    this.epoch = epoch;
    if (restarted ? this.runsOn : this.held && !(jumped && this.bounds.length === 1)) return;
    this.offsetEpoch = epoch;
    const [lows, highs] = [this.bounds.map((it) => it.lowMs), this.bounds.map((it) => it.highMs)];
    this.offsetMs = (Math.max(...lows) + Math.min(...highs)) / 2;
  }

  /** From Go to the stop the difference is held, so that whatever error it has cancels out. @param {boolean} held */
  hold(held) {
    this.held = held;
  }

  /** The journal's time, now or at an event's `timeStamp`. @param {number} [stampMs] */
  at(stampMs) {
    return ownMs(stampMs) + this.offsetMs;
  }
}
