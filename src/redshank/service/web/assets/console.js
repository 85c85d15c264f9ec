/** What a key does, beside clicking the element whose `data-key` it is. */
const keyActions = new Map([
  ["j", () => moveFocus(1)],
  ["k", () => moveFocus(-1)],
  ["c", () => document.activeElement.closest(".case-row")?.querySelector("[data-claim]")?.click()],
]);

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function moveFocus(step) {
  const rows = all("[data-row]");
  const current = rows.findIndex((row) => row.contains(document.activeElement));
  rows[current < 0 ? 0 : current + step]?.focus();
}

document.addEventListener("keydown", (event) => {
  const typing = event.target.closest("input, textarea, select, dialog");
  // AltGr, which some layouts need for a bracket, arrives as Ctrl and Alt together.
  if (typing || event.metaKey || event.ctrlKey !== event.altKey) return;
  const control = all("[data-key]").find((node) => node.dataset.key === event.key);
  if (control && event.repeat) return;
  const action = control ? () => control.click() : keyActions.get(event.key);
  if (action) {
    event.preventDefault();
    action();
  }
});
