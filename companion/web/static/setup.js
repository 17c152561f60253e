// Choosing a game, its players and its house rules.
import { BoardDrawing } from "./board.js";
import { command, live } from "./connection.js";
import { button, closeDialog, h, openDialog, select, show } from "./dom.js";
import { gameNamed } from "./status.js";

export function openSetup(shapes) {
  const { wish, view } = live.state;
  const draft = structuredClone({ rules: {}, retired: [], ...wish });
  const underWay = ["playing", "between"].includes(view.phase);
  const body = openDialog("Choose a game", button(underWay ? "Stop the game and set this one up" : "Set it up", submit, { class: "primary" }));
  const parts = { games: h("div", { class: "game-choices" }), rest: h("div", { class: "stack" }) };
  const retiring = new BoardDrawing(shapes, { onSocket: toggleRetired });
  body.append(parts.games, parts.rest,
    h("details", { open: draft.retired.length > 0 }, h("summary", {}, "Lost a piece? Tap its socket to leave it out."), retiring.element));
  draw();

  async function submit() {
    const handicaps = gameNamed(draft.game).takes_handicaps;
    const players = draft.players.map((player) => ({ ...player, handicap: handicaps ? player.handicap : undefined }));
    if (await command("choose", { game: draft.game, players, rules: draft.rules, retired: draft.retired })) closeDialog();
  }

  function toggleRetired(socket) {
    draft.retired = draft.retired.includes(socket) ? draft.retired.filter((id) => id !== socket) : [...draft.retired, socket];
    retiring.draw({ retired: draft.retired });
  }

  function chooseGame(game) {
    const named = draft.players.some((player) => player.name !== "Player" && !(player.name in live.hello.colours));
    Object.assign(draft, { game: game.name, rules: {} });
    draft.players = named ? draft.players.slice(0, game.player_limits[1]) : structuredClone(game.usual_players);
    while (draft.players.length < game.player_limits[0]) addPlayer();
    draw();
  }

  function addPlayer() {
    const [name, colour] = Object.entries(live.hello.colours)
      .find(([name, colour]) => !draft.players.some((player) => player.colour === colour || player.name === name)) ?? ["", "#ffffff"];
    draft.players.push({ name, colour });
  }

  function draw() {
    const game = gameNamed(draft.game);
    const [fewest, most] = game.player_limits;
    show(parts.games, live.hello.games.map((each) => button(each.title, () => chooseGame(each), { "aria-pressed": each === game })));
    parts.rest.replaceChildren();
    show(parts.rest,
      h("p", { class: "card" }, game.how_to_play),
      h("h3", {}, "Players or teams"),
      draft.players.map((player, seat) => playerRow(game, player, seat, draft.players.length > fewest)),
      draft.players.length < most && h("div", {}, button("Add a player", () => redrawAfter(addPlayer), { class: "small" })),
      game.house_rules.length > 0 && h("h3", {}, "House rules"),
      game.house_rules.map(ruleRow));
    retiring.draw({ retired: draft.retired });
  }

  function redrawAfter(change) {
    change();
    draw();
    [...parts.rest.querySelectorAll(".player-row input:first-child")].at(-1).focus();
  }

  function playerRow(game, player, seat, removable) {
    const colours = Object.fromEntries(Object.entries(live.hello.colours).map(([name, colour]) => [colour, name]));
    const text = (label, value, oninput, more) => h("input", { type: "text", "aria-label": `${label} ${seat + 1}`, value, oninput, ...more });
    const row = h("div", { class: "player-row", "--colour": player.colour },
      text("Name of player", player.name, (event) => (player.name = event.target.value), { maxlength: 60 }),
      select(`Colour of player ${seat + 1}`, colours, player.colour, (colour) => row.style.setProperty("--colour", (player.colour = colour))),
      text("Members of team", player.members?.join(", "), (event) => {
        player.members = event.target.value.split(",").map((name) => name.trim()).filter(Boolean);
      }, { placeholder: "Members" }),
      game.takes_handicaps && h("label", {}, "Handicap ", h("input", {
        type: "number", min: 0, value: player.handicap ?? 0, oninput: (event) => (player.handicap = Number(event.target.value)),
      })),
      removable && button("✕", () => redrawAfter(() => draft.players.splice(seat, 1)), { class: "small", "aria-label": `Remove player ${seat + 1}` }));
    return row;
  }

  function ruleRow({ name, label, default: usual, choices, limits }) {
    const value = draft.rules[name] ?? usual;
    const set = (chosen) => (draft.rules[name] = chosen);
    if (typeof usual === "boolean") {
      return h("label", { class: "row" }, h("input", { type: "checkbox", checked: value, onchange: (event) => set(event.target.checked) }), label);
    }
    return h("label", { class: "row" }, label, typeof usual === "string"
      ? select(label, choices, value, set)
      : h("input", { type: "number", min: limits[0], max: limits[1], value, oninput: (event) => set(Number(event.target.value)) }));
  }
}
