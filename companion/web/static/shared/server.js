// The one way to call the companion.
import { toast } from "./dom.js";

export const FORBIDDEN = 403;
const NO_ANSWER = "The companion did not answer.";

/** @typedef {{ ok: true, value: any } | { ok: false, status: number, error: string }} Reply The status is 0 if nobody answered. */

/**
 * A GET, or with a body a POST. A file goes as it is, and anything else as JSON. An answer that is not JSON is a Blob.
 * @param {string} path @param {unknown} [body] @param {AbortSignal} [signal] @returns {Promise<Reply>}
 */
export async function call(path, body, signal) {
  const post = body === undefined ? {} : { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) };
  try {
    const response = await fetch(path, { ...post, signal });
    const json = response.headers.get("Content-Type")?.includes("json");
    if (response.ok) return { ok: true, value: await (json ? response.json() : response.blob()) };
    return { ok: false, status: response.status, error: json ? (await response.json()).error : await response.text() };
  } catch {
    return { ok: false, status: 0, error: NO_ANSWER };
  }
}

/**
 * The answer, or null after telling the user what went wrong.
 * @param {string} path @param {unknown} [body] @returns {Promise<any>}
 */
export async function request(path, body) {
  const reply = await call(path, body);
  const words = reply.ok ? reply.value?.note : reply.error;
  if (words) toast(words);
  return reply.ok ? reply.value : null;
}

/** Save an answer as a file, or tell the user why there is none. @param {string} path @param {string} name */
export async function download(path, name) {
  const reply = await call(path);
  if (!reply.ok) return toast(reply.error);
  const file = reply.value instanceof Blob ? reply.value : new Blob([JSON.stringify(reply.value)]);
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: name }).click();
}
