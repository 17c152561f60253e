// What this device is: an owner, a table or a screen. It decides what is drawn; the companion decides what is allowed.
import { call, FORBIDDEN } from "./server.js";

const role = /(?:^|; )pajaggle-role=(\w+)/.exec(document.cookie)?.[1] ?? "owner";

export const onlyWatches = role === "screen";
document.body.classList.toggle("only-watches", onlyWatches);

/** Load the page again if this device has been shut out, or has got another role. */
export async function checkRole() {
  const reply = await call("/api/role");
  if (reply.ok ? reply.value.role !== role : reply.status === FORBIDDEN) location.reload();
}
