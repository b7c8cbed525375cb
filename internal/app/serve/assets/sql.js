// Completes the names that the page lists under Relations.
const mostCompletions = 12;

const editor = /** @type {HTMLTextAreaElement} */ (document.getElementById("sql"));
const list = /** @type {HTMLElement} */ (document.getElementById("completions"));

/** The columns of each relation. */
const relations = new Map(
  [...document.querySelectorAll("[data-relation]")].map((relation) => [
    relation.getAttribute("data-relation") ?? "",
    [...relation.querySelectorAll("li code")].map((column) => column.textContent ?? ""),
  ]),
);

/** @type {string[]} */
let offered = [];
let chosen = 0;

const beforeCursor = () => editor.value.slice(0, editor.selectionStart);
const wordAtCursor = () => /\w*$/.exec(beforeCursor().slice(-100))?.[0] ?? "";

/**
 * Offers relations after FROM and JOIN. Elsewhere, the columns of the relations that the SQL names come first.
 * @param {string} word
 */
function completionsOf(word) {
  const names = [...relations.keys()];
  const mentioned = new Set(editor.value.toLowerCase().match(/\w+/g));
  const near = names.filter((name) => mentioned.has(name.toLowerCase())).flatMap((name) => relations.get(name) ?? []);
  const wantsRelation = /\b(from|join)\s+\w*$/i.test(beforeCursor());
  const candidates = wantsRelation ? names : [...near, ...names, ...[...relations.values()].flat()];
  const fitting = [...new Set(candidates)].filter((name) => name.toLowerCase().startsWith(word.toLowerCase()));
  // A name that is typed in full offers nothing, so that Tab leaves the editor.
  return fitting.includes(word) ? [] : fitting.slice(0, mostCompletions);
}

/** @param {string[]} names */
function offer(names, index = 0) {
  [offered, chosen] = [names, index];
  list.replaceChildren(
    ...names.map((name, i) => Object.assign(document.createElement("span"), { id: `completion-${i}`, role: "option", textContent: name, ariaSelected: String(i === index) })),
  );
  editor.setAttribute("aria-activedescendant", names.length > 0 ? `completion-${index}` : "");
}

/** @param {string} name */
function accept(name) {
  const quoted = /^[a-z_]\w*$/i.test(name) ? name : `"${name.replaceAll('"', '""')}"`;
  editor.setRangeText(quoted, editor.selectionStart - wordAtCursor().length, editor.selectionStart, "end");
  offer([]);
}

/** @param {KeyboardEvent} event */
function actionOf({ key, ctrlKey, metaKey, shiftKey }) {
  if (key === "Enter" && (ctrlKey || metaKey)) return () => editor.form?.requestSubmit();
  if (offered.length === 0 || shiftKey) return null;
  if (key === "Tab") return () => accept(offered[chosen]);
  if (key === "Escape") return () => offer([]);
  if (key === "ArrowDown") return () => offer(offered, (chosen + 1) % offered.length);
  if (key === "ArrowUp") return () => offer(offered, (chosen + offered.length - 1) % offered.length);
  return null;
}

editor.addEventListener("input", () => offer(wordAtCursor() ? completionsOf(wordAtCursor()) : []));
editor.addEventListener("keydown", (event) => {
  const action = actionOf(event);
  if (action) {
    event.preventDefault();
    action();
  } else if (/^(Arrow|Home|End|Page)/.test(event.key)) {
    offer([]);
  }
});
editor.addEventListener("blur", () => offer([]));
editor.addEventListener("click", () => offer([]));
list.addEventListener("mousedown", (event) => {
  event.preventDefault(); // which would take the focus from the editor
  if (event.target instanceof Element && event.target.role === "option") accept(event.target.textContent ?? "");
});
