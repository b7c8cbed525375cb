"use strict";
// Only one page of rows is ever in the document, and text goes in only as textContent.
const pageSize = 100;
const byId = (id) => document.getElementById(id);
const { shaders: packed, words, causes } = JSON.parse(byId("data").textContent);
const lowerWords = words.map((word) => word.toLowerCase());

const shaders = packed.map(({ p, n: [root, stages, compiler, capabilities, size, instructions, ...pairs] }) => {
  const findings = [];
  for (let i = 0; i < pairs.length; i += 2) findings.push({ cause: pairs[i], message: pairs[i + 1] });
  const path = words[root] + p;
  return {
    path, size, instructions, findings, findingCount: findings.length,
    stages: words[stages], compiler: words[compiler], capabilities: words[capabilities],
    lowerPath: path.toLowerCase(), wordIndexes: [stages, compiler, capabilities, ...findings.map((f) => f.message)],
  };
});

const view = { cause: null, page: 0, matches: shaders };

function add(parent, tag, text, className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function rowOf(shader) {
  const row = document.createElement("tr");
  const path = add(row, "td", shader.path);
  for (const { cause, message } of shader.findings) {
    if (view.cause === null || view.cause === cause) add(path, "div", words[message], causes[cause].error ? "error" : "warning");
  }
  for (const text of [shader.stages, shader.compiler, shader.capabilities]) add(row, "td", text);
  for (const n of [shader.size, shader.instructions, shader.findingCount]) add(row, "td", n < 0 ? "" : n.toLocaleString("en"), "number");
  return row;
}

function showPage(page) {
  const total = view.matches.length, first = page * pageSize, last = Math.min(total, first + pageSize);
  view.page = page;
  byId("rows").replaceChildren(...view.matches.slice(first, last).map(rowOf));
  byId("count").textContent = total ? `${first + 1} to ${last} of ${total.toLocaleString("en")}` : "no match";
  byId("previous").disabled = page === 0;
  byId("next").disabled = last === total;
}

function filter() {
  const terms = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean)
    .map((text) => ({ text, inWord: lowerWords.map((word) => word.includes(text)) }));
  view.matches = shaders.filter((shader) =>
    (view.cause === null || shader.findings.some((f) => f.cause === view.cause)) &&
    terms.every(({ text, inWord }) => shader.lowerPath.includes(text) || shader.wordIndexes.some((i) => inWord[i])));
  showPage(0);
}

function chooseCause(cause) {
  view.cause = cause;
  byId("cause").hidden = cause === null;
  if (cause !== null) byId("cause").textContent = `${causes[cause].title} ✕`;
  filter();
  byId("list").scrollIntoView();
}

function sortBy(button) {
  const key = button.dataset.sort, header = button.parentElement;
  const descending = header.ariaSort ? header.ariaSort === "ascending" : header.className === "number";
  for (const other of header.parentElement.children) other.ariaSort = null;
  header.ariaSort = descending ? "descending" : "ascending";
  shaders.sort((a, b) => ((a[key] > b[key]) - (a[key] < b[key])) * (descending ? -1 : 1));
  filter();
}

byId("search").addEventListener("input", filter);
byId("previous").addEventListener("click", () => showPage(view.page - 1));
byId("next").addEventListener("click", () => showPage(view.page + 1));
byId("cause").addEventListener("click", () => chooseCause(null));
for (const button of document.querySelectorAll("[data-cause]")) button.addEventListener("click", () => chooseCause(Number(button.dataset.cause)));
for (const button of document.querySelectorAll("[data-sort]")) button.addEventListener("click", () => sortBy(button));
showPage(0);
