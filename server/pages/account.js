// Signing in, and the reader's own tokens for curl and the kit.
import { followReader, get, recheckReader, signIn, whyEnded, write } from "./api.js";
import { el, fill, update } from "./dom.js";
import { time } from "./format.js";
import { badge, button, card, copyable, form, note, notice, problem, table } from "./widgets.js";

/** @param {Pick<Visit, "root">} visit */
export function showSignIn({ root }) {
  document.title = "Sign in · attnjudge";
  const field = el("input", {
    id: "token", type: "password", required: true, autocomplete: "current-password",
    pattern: "\\s*[!-~]+\\s*", title: "One word, as your TA sent it",
  });
  const lasting = el("input", { type: "checkbox" });
  const trouble = el("div", {}, whyEnded() && problem(whyEnded()));
  const submit = () =>
    signIn(field.value.trim(), lasting.checked).catch((error) => fill(trouble, problem(error)));
  fill(root, el("div", { class: "narrow" },
    card("Sign in", note("Paste the token that you were given, or open attnjudge again from " +
      "your course on the school’s platform."),
      form({ class: "stack" }, submit, el("label", { for: "token" }, "Token"), field,
        el("label", {}, lasting, "Remember it on this device"),
        el("button", { class: "primary" }, "Sign in"), trouble))));
  field.focus();
}

/**
 * The token, and all that go with it.
 * @param {Token} token
 * @param {Token[]} all
 * @returns {Token[]}
 */
const withDescendants = (token, all) => [token, ...all.filter((each) => each.made_with === token.id)
  .flatMap((each) => withDescendants(each, all))];

/** @param {Token[]} lost */
function warning(lost) {
  const [first, ...descendants] = lost;
  const names = descendants.map(({ name }) => `“${name}”`).join(", ");
  return `Revoke “${first.name}”? It stops working at once` +
    (names ? `, along with those made with it: ${names}.` : ".") +
    (lost.some(({ current }) => current) ? " That signs you out of this page." : "");
}

/**
 * @param {Token[]} tokens
 * @param {(lost: Token[]) => void} revoke
 */
function tokenTable(tokens, revoke) {
  /** @param {Token} token */
  const origin = (token) => {
    const maker = tokens.find(({ id }) => id === token.made_with);
    return [token.created_at ? time(token.created_at) : "earlier",
      maker ? `, with “${maker.name}”` : ""];
  };
  return table(tokens, [
    ["Name", "name", ({ name, current }) => [name, " ", current && badge("this page", "practice")]],
    ["Made", "soft", origin],
    ["", "number", (token) => button("Revoke", () => revoke(withDescendants(token, tokens)))],
  ], { empty: "You have no token." });
}

/** @param {Replies["make token"]} made */
function secret({ id, name, token }) {
  const url = `${location.origin}${location.pathname}`.replace(/\/$/, "");
  return el("div", { "data-token": id },
    notice(`Paste “${name}” into your terminal now. It cannot be shown again.`),
    copyable(`export URL=${url}\nexport TOKEN=${token}`, "secret"));
}

/** @param {(name: string) => Promise<unknown>} make */
function nameForm(make) {
  const field = el("input", {
    type: "text", required: true, maxlength: 30, placeholder: "Such as laptop",
    "aria-label": "The token's name", autocomplete: "off",
  });
  const element = form({ class: "row nickname" }, async () => {
    if (await make(field.value.trim())) element.reset();
  }, field, el("button", { class: "primary" }, "Make token"));
  return element;
}

/** @param {Pick<Visit, "root" | "signal">} visit */
export async function showTokens({ root, signal }) {
  const [list, question, fresh, refusal] = [el("div"), el("div"), el("div"), el("div")];
  async function refresh() {
    const shown = fresh.querySelector("[data-token]"); // the reply may lack one that is made later
    /** @type {Tokens} */
    const { tokens } = await get("me/tokens", {}, signal);
    update(list, tokenTable(tokens, askToRevoke));
    if (!tokens.some(({ id }) => shown?.matches(`[data-token="${id}"]`))) shown?.remove();
  }

  /** @type {(trouble: HTMLElement, change: () => Promise<unknown>) => Promise<unknown>} */
  async function attempt(trouble, change) {
    fill(trouble);
    const isDone = await change().then(() => true, (error) => fill(trouble, problem(error)));
    // A change whose reply was lost may still have been stored.
    await refresh().catch(recheckReader);
    return isDone;
  }

  /** @param {Token[]} lost */
  function askToRevoke(lost) {
    const path = `me/tokens/${lost[0].id}`;
    const revoke = () => attempt(question, () => write(path, { method: "DELETE" }));
    const keep = button("Keep it", () => fill(question));
    fill(question, notice(warning(lost)),
      el("div", { class: "row" }, button("Revoke", revoke, "primary"), keep));
    keep.focus();
  }

  /** @param {string} name */
  const make = (name) => attempt(refusal, async () => fill(fresh,
    secret(await write("me/tokens", { method: "POST", body: JSON.stringify({ name }) }))));

  await refresh();
  followReader(signal, () => list.isConnected && refresh().catch(() => null));
  fill(root, el("h1", {}, "Tokens"),
    note("A token lets curl and the kit act as you. Keep it secret, like a password."),
    el("div", { class: "pair" },
      card("Your tokens", list, question), card("A new token", nameForm(make), refusal, fresh)));
}
