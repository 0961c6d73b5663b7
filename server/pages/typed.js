// What the reader has typed and not yet sent. It lasts just as long as their sign-in is remembered:
// in this tab, or on this device. Signing out, or anyone else signing in, removes it.
import { isRemembered, reader, readerEvents } from "./api.js";

const PREFIX = `attnjudge typed ${location.pathname} `;
const STORAGES = [sessionStorage, localStorage];

/** With an assignment's name after it, the name of the source in the editor. */
export const UNSENT = "source ";

/** @type {(name: string) => string} */
const keyOf = (name) => `${PREFIX}${reader()?.user} ${name}`;

/** @type {(name: string) => string | null} */
export const typedText = (name) =>
  sessionStorage.getItem(keyOf(name)) ?? localStorage.getItem(keyOf(name));

/** @param {string} name */
export function forgetTyped(name) {
  for (const storage of STORAGES) storage.removeItem(keyOf(name));
}

/**
 * False if the browser has no room for it.
 * @param {string} name
 * @param {string} text
 */
export function keepTyped(name, text) {
  try {
    (isRemembered() ? localStorage : sessionStorage).setItem(keyOf(name), text);
    (isRemembered() ? sessionStorage : localStorage).removeItem(keyOf(name));
    return true;
  } catch (full) {
    return false;
  }
}

/** @type {(start: string) => boolean} whether any name starts so */
export const hasTyped = (start) =>
  STORAGES.some((storage) => Object.keys(storage).some((key) => key.startsWith(keyOf(start))));

/** @param {(key: string) => boolean} isDoomed */
function sweep(isDoomed) {
  for (const storage of STORAGES)
    for (const key of Object.keys(storage))
      if (key.startsWith(PREFIX) && isDoomed(key)) storage.removeItem(key);
}

readerEvents.addEventListener("leave", () => sweep(() => true));
for (const type of ["change", "refresh"])
  readerEvents.addEventListener(type, () => reader() && sweep((key) => !key.startsWith(keyOf(""))));

/**
 * Keeps a form's edited fields under a name, and puts back earlier ones. True if there were any.
 * @param {HTMLFormElement} form
 * @param {string} name
 */
export function keepFields(form, name) {
  /** @type {Record<string, string | boolean>} */
  const edited = JSON.parse(typedText(name) || "{}");
  const controls = /** @type {HTMLInputElement[]} */ (Array.from(form.elements))
    .filter((control) => control.name && control.type !== "file");
  /** @type {(control: HTMLInputElement) => string} */
  const idOf = (control) => control.type === "checkbox" ? `${control.name} ${control.value}`
    : control.name;
  for (const control of controls) {
    const value = edited[idOf(control)];
    if (typeof value === "boolean") control.checked = value;
    if (typeof value === "string") control.value = value;
  }
  form.addEventListener("input", ({ target }) => {
    const control = controls.find((each) => each === target);
    if (!control) return;
    edited[idOf(control)] = control.type === "checkbox" ? control.checked : control.value;
    keepTyped(name, JSON.stringify(edited));
  });
  return Object.keys(edited).length > 0;
}

const PAUSE_MILLISECONDS = 700;

/**
 * Asks about what is being typed, after a pause or at once. An answer that a newer question or edit
 * has outdated is dropped.
 * @template T
 * @param {() => Promise<T>} ask
 * @param {(answer: T) => void} show
 * @param {(error: unknown) => void} fail
 */
export function asOneTypes(ask, show, fail) {
  let [timer, turn] = [0, 0];
  function now() {
    clearTimeout(timer);
    const own = ++turn;
    ask().then((answer) => own === turn && show(answer), (error) => own === turn && fail(error));
  }
  function soon() {
    clearTimeout(timer);
    turn++;
    timer = setTimeout(now, PAUSE_MILLISECONDS);
  }
  return { now, soon };
}
