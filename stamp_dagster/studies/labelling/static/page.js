// Each shortcut is declared on its control, in aria-keyshortcuts. The form works without this script.

// The second half of a double press lands on the next page, which nobody has read yet.
const DOUBLE_PRESS_MS = 500;
const page = document.documentElement;
let maySend = false;
let leaving = false;

const noteBox = () => document.querySelector("textarea");
const draftKey = () => `note ${noteBox().form.elements.draw.value}`;

window.addEventListener("pageshow", () => {
  leaving = false;
  page.classList.add("waiting");
  setTimeout(() => page.classList.remove("waiting"), DOUBLE_PRESS_MS);
  const note = noteBox();
  if (note && !note.readOnly) note.value = sessionStorage.getItem(draftKey()) ?? note.value;
});
page.classList.add("waiting");

document.addEventListener("input", () => sessionStorage.setItem(draftKey(), noteBox().value));

window.addEventListener("beforeunload", (event) => {
  const note = noteBox();
  if (!leaving && note?.value.trim() && (note.readOnly || note.value !== note.defaultValue)) event.preventDefault();
});

document.addEventListener("submit", async (event) => {
  if (maySend) return;
  event.preventDefault();
  if (page.classList.contains("waiting")) return;
  page.classList.add("waiting");
  // Sent to a server that is down, the form would give way to the browser's error page, and the note with it.
  try {
    await fetch("/static/page.js", { method: "HEAD" });
  } catch {
    document.getElementById("unreachable").hidden = false;
    document.querySelector("[role=status]")?.replaceChildren();
    page.classList.remove("waiting");
    return;
  }
  leaving = maySend = true;
  event.target.requestSubmit(event.submitter);
  maySend = false;
});

document.addEventListener("keydown", (event) => {
  if (event.target instanceof HTMLTextAreaElement) {
    if (event.key === "Escape" && !event.isComposing) event.target.blur();
    return;
  }
  // A held key would label draws that nobody has read.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || !/^[a-z0-9]$/i.test(event.key)) return;
  const control = document.querySelector(`[aria-keyshortcuts="${event.key.toLowerCase()}"]`);
  if (!control) return;
  event.preventDefault();
  if (control instanceof HTMLTextAreaElement) control.focus();
  else control.click();
});
