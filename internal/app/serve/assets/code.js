// Ties a source line to its instructions: the address names one, and both panes show it.
const instructions = [...document.querySelectorAll("#assembly .row")].filter((row) => row instanceof HTMLElement);

/**
 * Returns a row with the others of its source line, that line first.
 * @param {HTMLElement} row
 */
function tiedTo(row) {
  const line = document.getElementById(row.closest("#source") ? row.id : (row.dataset.line ?? ""));
  return line ? [line, ...instructions.filter((other) => other.dataset.line === line.id)] : [row];
}

/**
 * Scrolls the row's pane, and not the page.
 * @param {HTMLElement | undefined} row
 */
function reveal(row) {
  const pane = row?.closest(".pane");
  if (row && pane) pane.scrollTop += row.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 3;
}

/** @param {HTMLElement} row */
function mark(row) {
  for (const old of document.querySelectorAll(".tied")) old.classList.remove("tied");
  const rows = tiedTo(row);
  for (const tied of rows) tied.classList.add("tied");
  reveal(rows.find((other) => other.parentElement !== row.parentElement));
}

function showAddress() {
  const row = document.getElementById(location.hash.slice(1));
  if (!row?.matches(".row")) return;
  reveal(row);
  mark(row);
}

document.addEventListener("click", ({ target }) => {
  const row = target instanceof Element && !target.closest("a[href]") && target.closest(".row");
  if (!(row instanceof HTMLElement) || !getSelection()?.isCollapsed) return;
  history.replaceState(null, "", `#${row.id}`);
  mark(row);
});
addEventListener("hashchange", showAddress);
showAddress();
