// The leaderboards. What is shown is in the address, so a television can be pointed at it.
import { $, button, h, isTimed, scoreText, scoreUnits, select, show } from "../shared/dom.js";
import { request } from "../shared/server.js";
import { openTyping } from "./adding.js";
import { openImport } from "./importing.js";
import { drawProfile } from "./profile.js";
import { openExports, openPlayers } from "./roster.js";
import { fetchRuns, openAllRuns, openGame, runList } from "./runs.js";

/** @typedef {import("./types.js").Kind} Kind */
/** @typedef {import("./types.js").Leader} Leader */

/** @type {Record<string, string>} */
const PERIODS = { all: "All time", year: "This year", month: "This month", week: "This week", day: "Today" };
const LISTED_LEADERS = 50;
const REFRESH_MS = 4000;
const chosen = new URLSearchParams(location.search);
const television = chosen.has("tv");
/** @type {import("./types.js").Page} */
const page = { games: {}, reload: () => load(), showRun };
let shown = { game: "time", player: "" };

/** @param {string} period */
function startOf(period) {
  const now = new Date();
  const [year, month, day] = [now.getFullYear(), now.getMonth(), now.getDate()];
  /** @type {Record<string, [number, number]>} */
  const starts = { year: [0, 1], month: [month, 1], week: [month, day - ((now.getDay() + 6) % 7)], day: [month, day] };
  return period in starts ? new Date(year, ...starts[period]).getTime() / 1000 : 0;
}

/** @param {string} name @param {string} value */
function choose(name, value) {
  chosen.set(name, value);
  return load();
}

/** @param {string} gameId */
async function showRun(gameId) {
  const run = (await fetchRuns({ game_id: gameId }))?.runs[0];
  if (run) chosen.set("player", run.player);
  if (run?.kind) chosen.set("kind", String(run.kind));
  await load();
}

async function load() {
  history.replaceState(null, "", `?${chosen}`);
  /** @type {import("./types.js").Catalogue | null} */
  const catalogue = await request("/api/records/kinds");
  if (!catalogue) return;
  const { kinds, games, simulated } = catalogue;
  page.games = games;
  for (const [name, { unit }] of Object.entries(games)) scoreUnits.set(name, unit);
  $("mode").hidden = !simulated;
  const kind = kinds.find(({ id }) => String(id) === chosen.get("kind")) ?? kinds[0];
  if (!kind) {
    show($("filters"));
    show(
      $("leaders"),
      h("p", {}, "No game has been finished yet. Play one, type a time in, or import your old results."),
    );
    return show($("profile"));
  }
  const period = chosen.get("period") ?? "all";
  /** @param {Kind} kind */
  const title = ({ game, variant, category, board }) =>
    [games[game].title, variant, category, board].filter(Boolean).join(" · ");
  show(
    $("filters"),
    select(
      "Game, category and board",
      new Map(kinds.map((each) => [String(each.id), title(each)])),
      String(kind.id),
      (id) => choose("kind", id),
    ),
    select("Period", PERIODS, period, (value) => choose("period", value)),
    h(
      "a",
      { class: "button small", href: `?${new URLSearchParams({ tv: "1", kind: String(kind.id), period })}` },
      "Television view",
    ),
  );
  /** @type {Leader[]} */
  const leaders = (await request(`/api/records/leaderboard?kind=${kind.id}&since=${startOf(period)}`)) ?? [];
  // Someone who is missing from a whole list has no runs of this kind.
  const player =
    leaders.find(({ name }) => name === chosen.get("player"))?.name ??
    (period === "all" && leaders.length < LISTED_LEADERS ? null : chosen.get("player")) ??
    leaders[0]?.name ??
    "";
  drawLeaders(kind, games[kind.game], period, leaders, player);
  if (television) return;
  shown = { game: kind.game, player };
  const whose = { kind: String(kind.id), player };
  const answer = player ? await request(`/api/records/profile?${new URLSearchParams(whose)}`) : null;
  drawProfile(player, kind.game, answer, () => runList(page, whose, { latest: "Latest first", best: "Best first" }));
}

/** @param {Kind} kind @param {import("./types.js").GameFacts} game @param {string} period @param {Leader[]} leaders @param {string} player */
function drawLeaders(kind, game, period, leaders, player) {
  /** @param {string} name */
  const link = (name) =>
    h(
      "a",
      {
        href: "#profile",
        onclick: () => choose("player", name),
        "aria-current": name === player && !television ? "true" : null,
      },
      name,
    );
  const headings = ["", "Player", ...(game.solo ? [] : ["Wins"]), "Best", "Games"];
  show(
    $("leaders"),
    h("h2", {}, `${game.title} · ${PERIODS[period] ?? PERIODS.all}`),
    h(
      "p",
      { class: "soft" },
      [kind.category, kind.variant, kind.board, !isTimed(kind.game) && game.unit].filter(Boolean).join(" · "),
    ),
    leaders.length === 0
      ? h("p", {}, "Nobody has played in this period.")
      : h(
          "table",
          {},
          h(
            "tr",
            {},
            headings.map((name) =>
              h("th", { class: name === "Player" ? "text" : null }, name || h("span", { class: "unseen" }, "Rank")),
            ),
          ),
          leaders.map(({ rank, name, colour, best, games, wins }) =>
            h(
              "tr",
              {},
              h("td", {}, h("span", { class: "badge", "--colour": colour }, rank)),
              h("td", { class: "text" }, link(name)),
              !game.solo && h("td", {}, wins),
              h("td", {}, scoreText(kind.game, best)),
              h("td", {}, games),
            ),
          ),
        ),
  );
}

document.body.classList.toggle("television", television);
$("open-players").onclick = () =>
  openPlayers(() => {
    chosen.delete("player");
    load();
  });
$("open-export").onclick = openExports;
if (television) setInterval(load, REFRESH_MS);
const linkedGame = chosen.get("game");
chosen.delete("game");
(linkedGame ? showRun(linkedGame) : load()).then(() => {
  show(
    $("actions"),
    button("Type a time in", () => openTyping(page, shown.game, shown.player), { class: "small" }),
    button("Import", () => openImport(page), { class: "small" }),
    h("a", { class: "button small", href: "/film" }, "Time a filmed run"),
    button("All runs", () => openAllRuns(page), { class: "small" }),
  );
  if (linkedGame) openGame(page, linkedGame);
});
