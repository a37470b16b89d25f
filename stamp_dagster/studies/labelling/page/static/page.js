// Each shortcut is declared on its control, in aria-keyshortcuts. The form works without this script.

// The second half of a double press lands on the next page, which nobody has read yet.
const DOUBLE_PRESS_MS = 500;
const NEW_ROUND_MS = 5000;
const TOO_QUICK = "Your last press came too soon, and was ignored.";
const PAGE_SHARE = 0.85;
const page = document.documentElement;
const script = document.currentScript.src;
let maySend = false;
let sending = false;
let leaving = false;
let pressedEarly = false;

const isWaiting = () => page.classList.contains("waiting");
const noteBox = () => document.querySelector("textarea");
const draftKey = () => `note ${noteBox().form.elements.draw.value}`;

page.classList.add("waiting");
window.addEventListener("pageshow", () => {
  leaving = sending = false;
  if (sessionStorage.getItem(TOO_QUICK)) sayTooQuick();
  page.classList.add("waiting");
  // The wait starts when the draw is on the screen, which on a slow phone is well after it has loaded.
  requestAnimationFrame(() => setTimeout(() => page.classList.remove("waiting"), DOUBLE_PRESS_MS));
  const note = noteBox();
  if (note && !note.readOnly) note.value = sessionStorage.getItem(draftKey()) ?? note.value;
});

document.addEventListener("DOMContentLoaded", () => {
  const view = document.getElementById("as-written");
  if (view) view.checked = sessionStorage.getItem(view.id) === "true";
  if (matchMedia("(hover: none)").matches && noteBox()) noteBox().placeholder = "Note";

  const finished = document.getElementById("finished");
  if (finished) watchForMore(finished.dataset.left);
});

// While this page is giving way to the next, that one has to say it.
function sayTooQuick() {
  const status = document.querySelector("[role=status]");
  if (sending) return sessionStorage.setItem(TOO_QUICK, "true");
  sessionStorage.removeItem(TOO_QUICK);
  if (status && !status.textContent.includes(TOO_QUICK)) status.append(` ${TOO_QUICK}`);
}

function watchForMore(address) {
  setTimeout(async () => {
    const reply = await fetch(address).then((one) => one.json()).catch(() => ({}));
    if (reply.left) location.reload();
    else watchForMore(address);
  }, NEW_ROUND_MS);
}

document.addEventListener("input", ({ target }) => {
  if (target === noteBox()) sessionStorage.setItem(draftKey(), target.value);
  if (target.id === "as-written") sessionStorage.setItem(target.id, target.checked);
});

window.addEventListener("beforeunload", (event) => {
  const note = noteBox();
  if (!leaving && note?.value.trim() && (note.readOnly || note.value !== note.defaultValue)) event.preventDefault();
});

// A finger that came down during the wait may be lifted after it. A click made by a key has no detail.
document.addEventListener("pointerdown", () => (pressedEarly = isWaiting()));
document.addEventListener("click", (event) => {
  if (pressedEarly && event.detail && event.target.closest("button")) event.preventDefault();
});

document.addEventListener("submit", async (event) => {
  if (maySend) return;
  event.preventDefault();
  const action = `${event.submitter?.formAction} ${event.submitter?.value}`;
  const isRepeat = action === sessionStorage.getItem("action");
  // An undo needs no reading, unless it is the second half of a double press. Any other press that is lost is owned up to.
  const isUndo = event.submitter?.hasAttribute("formaction") && event.submitter.formAction.endsWith("/undo");
  if (sending || (isWaiting() && (isRepeat || !isUndo))) {
    if (!isRepeat) sayTooQuick();
    return;
  }
  sessionStorage.setItem("action", action);
  sending = true;
  page.classList.add("waiting");
  // Sent to a server that is down, the form would give way to an error page, and the note with it.
  const reply = await fetch(script, { method: "HEAD" }).catch(() => ({}));
  if (!reply.ok) {
    document.getElementById("unreachable").hidden = false;
    document.querySelector("[role=status]")?.replaceChildren();
    page.classList.remove("waiting");
    sending = false;
    return;
  }
  leaving = maySend = true;
  event.target.requestSubmit(event.submitter);
  maySend = false;
});

// The Latin letter or digit that a key types. Where it types none, as in Russian, the one at its place on a US keyboard.
function shortcutOf({ key, code, shiftKey }) {
  if (/^[a-z0-9]$/i.test(key)) return key.toLowerCase();
  const [, letter, digit] = /^(?:Key([A-Z])|Digit(\d))$/.exec(code) ?? [];
  if (digit) return shiftKey ? undefined : digit;
  // Dvorak has a semicolon where Z would be, and that is no undo.
  return /^([ -~]|\p{Script=Latin}|Dead)$/u.test(key) ? undefined : letter?.toLowerCase();
}

document.addEventListener("keydown", (event) => {
  if (event.target instanceof HTMLTextAreaElement) {
    if (event.key === "Escape" && !event.isComposing) event.target.blur();
    return;
  }
  // A held key would label draws that nobody has read.
  if (event.repeat && event.key === "Enter") event.preventDefault();
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = document.querySelector(`[aria-keyshortcuts="${shortcutOf(event)}"]`);
  if (!control) return;
  event.preventDefault();
  if (control instanceof HTMLTextAreaElement) control.focus();
  else control.click();
});

// A browser would move by the window's height, and the lines behind the footer would never be seen.
document.addEventListener("keydown", (event) => {
  const footer = document.querySelector("footer");
  const space = event.target === document.body && (event.shiftKey ? -1 : 1);
  const pages = { PageDown: 1, PageUp: -1, " ": space }[event.key];
  if (!pages || !footer || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  scrollBy(0, pages * Math.min(footer.getBoundingClientRect().top, innerHeight) * PAGE_SHARE);
});
