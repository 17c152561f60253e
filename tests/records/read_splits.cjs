// Prints what LiveSplit's own parser finds in a splits file.
const { readFileSync } = require("node:fs");
const { Analysis, Run } = require("livesplit-core");

const parsed = Run.parseArray(new Int8Array(readFileSync(process.argv[2])), "", false);
if (!parsed.parsedSuccessfully()) throw new Error("not a splits file");
const run = parsed.unwrap();
const seconds = (time) => time.realTime()?.totalSeconds() ?? null;
const upTo = (count) => [...Array(count).keys()];

function history(segment) {
  const [found, entries] = [{}, segment.segmentHistory().iter()];
  for (let entry = entries.next(); entry; entry = entries.next()) found[entry.index()] = seconds(entry.time());
  return found;
}

console.log(JSON.stringify({
  category: run.categoryName(),
  attempts: upTo(run.attemptHistoryLen()).map((index) => seconds(run.attemptHistoryIndex(index).time())),
  sumOfBest: Analysis.calculateSumOfBest(run, true, false, 0).totalSeconds(),
  segments: upTo(run.len()).map((index) => run.segment(index))
    .map((segment) => [segment.name(), seconds(segment.personalBestSplitTime()), seconds(segment.bestSegmentTime()), history(segment)]),
}));
