// What the routes of the Records page answer.
export type GameFacts = { title: string; unit: string; solo: boolean };
export type Games = Record<string, GameFacts>;
export type Kind = Server.Leaderboard;
export type Catalogue = { kinds: Kind[]; games: Games; simulated: boolean };
export type Leader = Server.Leader;
export type Player = Server.KnownPlayer;
export type Best = Server.Best;
export type Point = Server.Point;
export type Heat = Server.Profile["heat"];
export type ProfileAnswer = {
  name: string;
  profile: Server.Profile;
  board: ConstructorParameters<typeof import("../shared/shapes.js").Shapes>[0] | null;
  split_names: string[];
  sees_pieces: boolean;
};
export type Run = Server.MendableRun;
export type RunList = Server.RunList;
/** What a dialog needs of the page behind it. `showRun` turns to the leaderboard that holds a game's run. */
export type Page = { games: Games; reload: () => unknown; showRun: (gameId: string) => unknown };
