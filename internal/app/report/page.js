"use strict";
// The address holds the whole view: every control changes it, and show() draws what it says.
// Only one page of rows is ever in the document, and text goes in only as textContent.
const pageSize = 100;
const mostNotes = 3;
const mostFindings = 200;

const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const number = (n) => n.toLocaleString("en");
const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
// macOS stores names decomposed, and keyboards type them composed.
const fold = (text) => text.normalize("NFC").toLowerCase();

// The data

const data = JSON.parse(byId("data").textContent);
const { words, lacks, problems } = data.tables;
const text = (word) => words[word ?? 0];
const shaders = data.shaders.map(unpackShader);

function unpackShader(packed) {
  const name = text(packed.r) + packed.p;
  const findings = (packed.f ?? []).map(unpackFinding);
  return {
    name,
    foldedName: fold(name),
    stage: text(packed.s),
    compiler: text(packed.c),
    capability: text(packed.k),
    version: text(packed.v),
    size: text(packed.z),
    bytes: packed.b ?? 0,
    instructions: packed.i ?? 0,
    fix: String(packed.x ?? ""),
    findings,
    findingCount: findings.reduce((sum, finding) => sum + finding.lacks.length, 0),
  };
}

function unpackFinding(packed) {
  return {
    problem: problems[packed.p],
    lacks: lacks[packed.l],
    reason: text(packed.r),
    where: text(packed.w),
    code: text(packed.c),
    origin: text(packed.o),
    originCode: text(packed.k),
    fix: text(packed.x),
  };
}

// The address

const currentView = () => new URLSearchParams(location.hash.slice(1));

function addressWith(changes) {
  const view = currentView();
  for (const [key, value] of Object.entries(changes)) view.set(key, value);
  return "#" + new URLSearchParams([...view].filter(([, value]) => value !== ""));
}

// Typing makes one step of history, and not one for each letter.
function go(address, typing = false) {
  if (typing && history.state?.typing) history.replaceState({ typing }, "", address);
  else history.pushState({ typing }, "", address);
  show();
}

// Filtering

function lacksFor(finding, target) {
  return finding.lacks.filter((lack) => !target || !lack.target || text(lack.target) === target);
}

function findingsInView(shader, view) {
  const problem = view.get("problem");
  const target = view.get("target");
  const fails = (finding) => finding.problem.counts && finding.problem.severity === "error" && lacksFor(finding, target).length > 0;
  return shader.findings.filter((finding) => (!problem || finding.problem.name === problem) && (!target || fails(finding)));
}

// Most texts repeat, so each is searched once.
function searchFor(term) {
  const known = new Map();
  const inText = (candidate) => {
    if (!known.has(candidate)) known.set(candidate, fold(candidate).includes(term));
    return known.get(candidate);
  };
  const inLacks = new Set(lacks.filter((list) => list.some((lack) => inText(text(lack.text)))));
  const inFinding = (finding) => inLacks.has(finding.lacks) || [finding.problem.name, finding.reason, finding.where].some(inText);
  const inShader = (shader) => shader.foldedName.includes(term) || [shader.stage, shader.compiler, shader.capability].some(inText);
  return { inShader, inFinding };
}

function searchesOf(view) {
  return fold(view.get("q") ?? "").split(/\s+/).filter(Boolean).map(searchFor);
}

function testsOf(view) {
  const tests = searchesOf(view).map(({ inShader, inFinding }) => (shader) => inShader(shader) || shader.findings.some(inFinding));
  for (const key of ["stage", "capability"].filter((key) => view.get(key))) {
    tests.push((shader) => shader[key].split(",").includes(view.get(key)));
  }
  for (const key of ["compiler", "version", "size", "fix"].filter((key) => view.get(key))) {
    tests.push((shader) => shader[key] === view.get(key));
  }
  if (view.get("problem") || view.get("target")) tests.push((shader) => findingsInView(shader, view).length > 0);
  return tests;
}

function orderOf(view) {
  const sort = view.get("sort") ?? "";
  return { key: sort.replace(/^-/, ""), descending: sort.startsWith("-") };
}

function matchesOf(view) {
  const tests = testsOf(view);
  const matches = shaders.filter((shader) => tests.every((test) => test(shader)));
  const { key, descending } = orderOf(view);
  const compare = (a, b) => (a[key] > b[key]) - (a[key] < b[key]);
  return matches.sort(descending ? (a, b) => compare(b, a) : compare);
}

// Drawing

function add(parent, tag, content = "", className = "") {
  const element = document.createElement(tag);
  element.textContent = content;
  element.className = className;
  return parent.appendChild(element);
}

function addIfAny(parent, tag, content, className) {
  if (content) add(parent, tag, content, className);
}

function addHeadline(parent, finding) {
  add(parent, "span", finding.problem.severity, finding.problem.severity);
  parent.append(" ");
  add(parent, "b", finding.problem.rule);
  parent.append(" ", finding.reason);
}

function summaryOfLacks(finding, target) {
  const shown = lacksFor(finding, target);
  return shown.length > 1 ? `on ${counted(shown.length, "target")}` : text(shown[0].text);
}

// Those that the search names come first, as a file may have more than fit.
function rankedFindings(shader, view, searches) {
  const isNamed = (finding) => searches.some(({ inFinding }) => inFinding(finding));
  return findingsInView(shader, view).sort((a, b) => isNamed(b) - isNamed(a));
}

function rowOf(shader, view, searches) {
  const row = document.createElement("tr");
  const cell = add(row, "td", "", "wide");
  const link = add(cell, "a", shader.name, "clamp");
  link.href = addressWith({ shader: shader.name });
  const findings = rankedFindings(shader, view, searches);
  for (const finding of findings.slice(0, mostNotes)) {
    const note = add(cell, "div", "", "note clamp");
    addHeadline(note, finding);
    note.append(" ");
    add(note, "span", summaryOfLacks(finding, view.get("target")), "faint");
  }
  if (findings.length > mostNotes) add(cell, "div", `and ${number(findings.length - mostNotes)} more`, "note faint");
  for (const list of [shader.stage, shader.compiler, shader.capability]) {
    addIfAny(add(row, "td"), "div", list.replaceAll(",", ", "), "clamp");
  }
  for (const [label, n] of [["bytes", shader.bytes], ["instructions", shader.instructions], ["findings", shader.findingCount]]) {
    const isKnown = shader.bytes > 0 || label === "findings";
    add(row, "td", isKnown ? number(n) : "", "number").dataset.label = label;
  }
  return row;
}

function countText(matches, first, last) {
  if (matches.length === 0) return "no match";
  const range = `${number(first + 1)} to ${number(last)} of ${number(matches.length)}`;
  const withModule = matches.filter((shader) => shader.bytes > 0).length;
  if (withModule === matches.length) return range;
  return `${range}: ${counted(withModule, "file")} with a module, and ${number(matches.length - withModule)} without`;
}

function showList(view) {
  const matches = matchesOf(view);
  const pages = Math.max(1, Math.ceil(matches.length / pageSize));
  const page = Math.min(pages, Math.max(1, parseInt(view.get("page")) || 1));
  const first = (page - 1) * pageSize;
  const rows = matches.slice(first, first + pageSize);
  const searches = searchesOf(view);
  byId("rows").replaceChildren(...rows.map((shader) => rowOf(shader, view, searches)));
  for (const count of all(".count")) count.textContent = countText(matches, first, first + rows.length);
  for (const button of all("[data-step]")) {
    button.value = page + Number(button.dataset.step);
    button.disabled = button.value < 1 || button.value > pages;
  }
}

function showControls(view) {
  for (const control of all(".controls [name]")) {
    const value = view.get(control.name) ?? "";
    // A link made for another build may ask for what this one lacks. The filter must still show.
    if (control.options && ![...control.options].some((option) => option.value === value)) control.add(new Option(value, value));
    if (control.value !== value) control.value = value;
  }
  const { key, descending } = orderOf(view);
  for (const button of all("[data-sort]")) {
    const direction = descending ? "descending" : "ascending";
    button.parentElement.ariaSort = button.dataset.sort === key ? direction : null;
  }
}

function addFinding(parent, finding) {
  const article = add(parent, "article", "", "finding");
  addHeadline(add(article, "div"), finding);
  addIfAny(article, "div", finding.where, "faint");
  addIfAny(article, "code", finding.code, "clamp");
  addIfAny(article, "div", finding.origin);
  addIfAny(article, "code", finding.originCode, "clamp");
  const list = finding.lacks.length > mostNotes ? add(article, "details") : article;
  if (list !== article) add(list, "summary", summaryOfLacks(finding));
  for (const lack of finding.lacks) addIfAny(list, "div", text(lack.text));
  addIfAny(article, "div", finding.fix, "faint");
}

function factsOf(shader) {
  if (!shader) return "This report has no such file.";
  if (shader.bytes === 0) return "It holds no module.";
  const sizes = [counted(shader.bytes, "byte"), counted(shader.instructions, "instruction")];
  const facts = [shader.stage, `SPIR-V ${shader.version}`, shader.compiler, shader.capability];
  return [...facts.filter(Boolean).map((fact) => fact.replaceAll(",", ", ")), ...sizes].join(" · ");
}

function showShader(view) {
  const name = view.get("shader");
  if (!name) return byId("shader").close();
  const shader = shaders.find((candidate) => candidate.name === name);
  const inView = shader ? rankedFindings(shader, view, searchesOf(view)) : [];
  const findings = [...new Set([...inView, ...(shader?.findings ?? [])])];
  const list = byId("shader-findings");
  byId("shader-name").textContent = name;
  byId("shader-facts").textContent = factsOf(shader);
  list.replaceChildren();
  for (const finding of findings.slice(0, mostFindings)) addFinding(list, finding);
  if (findings.length > mostFindings) add(list, "p", `and ${number(findings.length - mostFindings)} more, which a search brings up`, "faint");
  if (!byId("shader").open) byId("shader").showModal();
}

// The rows stay while a shader is open, so that focus can return to its link.
let listed = null;

function show() {
  const view = currentView();
  const list = addressWith({ shader: "" });
  showControls(view);
  if (list !== listed) showList(view);
  listed = list;
  showShader(view);
}

// Events

function focusOn(id) {
  byId(id).scrollIntoView();
  byId(id).focus({ preventScroll: true });
}

function onClick(selector, action) {
  document.addEventListener("click", (event) => {
    const element = event.target.closest(selector);
    if (!element || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    action(element);
  });
}

function sortBy(button) {
  const header = button.parentElement;
  const descending = header.ariaSort ? header.ariaSort === "ascending" : header.classList.contains("number");
  go(addressWith({ sort: (descending ? "-" : "") + button.dataset.sort, page: "" }));
}

function list(address) {
  go(address);
  focusOn("shaders");
}

function closeShader() {
  if (currentView().get("shader")) go(addressWith({ shader: "" }));
}

onClick("[data-section]", (link) => focusOn(link.hash.slice(1)));
onClick("[data-list]", (link) => list(link.hash));
onClick("[data-shader], #rows a", (link) => go(addressWith({ shader: new URLSearchParams(link.hash.slice(1)).get("shader") })));
onClick("[data-sort]", sortBy);
onClick("[data-step]", (button) => list(addressWith({ page: button.value })));
onClick("#clear", () => go("#"));
onClick("#close", closeShader);
byId("shader").addEventListener("cancel", closeShader);
for (const control of all(".controls [name]")) {
  control.addEventListener("input", () => go(addressWith({ [control.name]: control.value, page: "" }), control.name === "q"));
}
addEventListener("hashchange", show);
addEventListener("pageshow", show);

byId("no-script").remove();
byId("list").hidden = false;
show();
if (listed !== "#" && !currentView().get("shader")) focusOn("shaders");
