// The address holds the whole view: every control changes it, and show() draws what it says.
// Only one page of rows is ever in the document, and text goes in only as textContent.
const pageSize = 100;
const mostNotes = 3;
const mostFindings = 200;

/**
 * The types of data.go. A word is an index into the texts.
 * @typedef {number | undefined} Word
 * @typedef {{target: Word, text: Word}} Lack
 * @typedef {{files: number, reason: Word, lack: Word}} Share
 * @typedef {{name: string, rule: string, severity: string, audited: boolean, accepted: boolean, rank: number, reach: number,
 *   all: Share, on: Record<string, Share> | null}} Problem
 * @typedef {{p: number, l: number, r: Word, w: Word, c: Word, o: Word, k: Word, x: Word}} PackedFinding
 * @typedef {{p: string, r: Word, s: Word, c: Word, k: Word, v: Word, z: Word, b?: number, i?: number, x?: number, f?: PackedFinding[]}} PackedShader
 * @typedef {{shaders: PackedShader[], tables: {words: string[], lacks: Lack[][], problems: Problem[]}}} Data
 *
 * @typedef {ReturnType<typeof unpackFinding>} Finding
 * @typedef {ReturnType<typeof unpackShader>} Shader
 * @typedef {ReturnType<typeof searchFor>} Search
 * @typedef {URLSearchParams} View
 */

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} within
 */
function all(selector, type, within = document) {
  return /** @type {T[]} */ ([...within.querySelectorAll(selector)].filter((element) => element instanceof type));
}

/** @param {string} id */
const byId = (id) => all(`#${id}`, HTMLElement)[0];
/** @param {number} n */
const number = (n) => n.toLocaleString("en");
/** @type {(n: number, noun: string) => string} */
const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
/**
 * macOS stores names decomposed, and keyboards type them composed.
 * @param {string} text
 */
const fold = (text) => text.normalize("NFC").toLowerCase();
/** @param {string} path */
const nameStart = (path) => path.lastIndexOf("/") + 1;

const dialog = all("#shader", HTMLDialogElement)[0];
const controls = [...all(".controls input", HTMLInputElement), ...all(".controls select", HTMLSelectElement)];

// The data

/** @type {Data} */
const data = JSON.parse(byId("data").textContent ?? "");
const { words, lacks, problems } = data.tables;
/** @param {Word} word */
const text = (word) => words[word ?? 0];
const shaders = data.shaders.map(unpackShader);

/** @param {PackedShader} packed */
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
    findingCount: findings.reduce((sum, finding) => sum + (finding.problem.accepted ? 0 : finding.lacks.length), 0),
  };
}

/** @param {PackedFinding} packed */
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

/** @param {string} hash */
const viewOf = (hash) => new URLSearchParams(hash.slice(1));
const currentView = () => viewOf(location.hash);

/** @param {Record<string, string>} changes */
function addressWith(changes) {
  const view = currentView();
  for (const [key, value] of Object.entries(changes)) view.set(key, value);
  return "#" + new URLSearchParams([...view].filter(([, value]) => value !== ""));
}

/**
 * Typing makes one step of history, and not one for each letter.
 * @param {string} address
 */
function go(address, typing = false) {
  if (typing && history.state?.typing) history.replaceState({ typing }, "", address);
  else history.pushState({ typing }, "", address);
  show();
}

// Filtering

/** @type {(finding: Finding, target: string | null) => Lack[]} */
const lacksFor = (finding, target) => finding.lacks.filter((lack) => !target || !lack.target || text(lack.target) === target);
/** @param {Problem} problem */
const fails = (problem) => problem.audited && !problem.accepted && problem.severity === "error";

/**
 * A target alone selects what fails it. With a problem, it selects where that holds.
 * @param {Shader} shader
 * @param {View} view
 */
function findingsInView(shader, view) {
  const name = view.get("problem");
  const target = view.get("target");
  return shader.findings.filter((finding) => (name ? finding.problem.name === name : !target || fails(finding.problem)) && lacksFor(finding, target).length > 0);
}

/**
 * Most texts repeat, so each is searched once.
 * @param {string} term
 */
function searchFor(term) {
  /** @type {Map<string, boolean>} */
  const known = new Map();
  /** @param {string} candidate */
  const inText = (candidate) => {
    if (!known.has(candidate)) known.set(candidate, fold(candidate).includes(term));
    return known.get(candidate);
  };
  const inLacks = new Set(lacks.filter((list) => list.some((lack) => inText(text(lack.text)))));
  /** @param {Finding} finding */
  const inFinding = (finding) => inLacks.has(finding.lacks) || [finding.problem.name, finding.reason, finding.where].some(inText);
  /** @param {Shader} shader */
  const inShader = (shader) => shader.foldedName.includes(term) || [shader.stage, shader.compiler, shader.capability].some(inText);
  /**
   * Counts whether the term is in the path, is in the file's own name, and starts that.
   * @param {Shader} shader
   */
  const closeness = ({ foldedName: name }) => [name.includes(term), name.includes(term, nameStart(name)), name.startsWith(term, nameStart(name))].filter(Boolean).length;
  return { inShader, inFinding, closeness };
}

/** @param {View} view */
function searchesOf(view) {
  return fold(view.get("q") ?? "").split(/\s+/).filter(Boolean).map(searchFor);
}

/**
 * @param {View} view
 * @param {Search[]} searches
 */
function testsOf(view, searches) {
  /** @type {((shader: Shader) => boolean)[]} */
  const tests = searches.map(({ inShader, inFinding }) => (shader) => inShader(shader) || shader.findings.some(inFinding));
  for (const key of /** @type {const} */ (["stage", "capability"])) {
    const wanted = view.get(key);
    if (wanted) tests.push((shader) => shader[key].split(",").includes(wanted));
  }
  for (const key of /** @type {const} */ (["compiler", "version", "size", "fix"])) {
    const wanted = view.get(key);
    if (wanted) tests.push((shader) => shader[key] === wanted);
  }
  if (view.get("problem") || view.get("target")) tests.push((shader) => findingsInView(shader, view).length > 0);
  return tests;
}

const sortKeys = /** @type {const} */ (["name", "stage", "compiler", "capability", "bytes", "instructions", "findingCount"]);

/** @param {View} view */
function orderOf(view) {
  const sort = view.get("sort") ?? "";
  return { key: sortKeys.find((key) => key === sort.replace(/^-/, "")), descending: sort.startsWith("-") };
}

/**
 * @param {View} view
 * @param {Search[]} searches
 */
function matchesOf(view, searches) {
  const tests = testsOf(view, searches);
  const matches = shaders.filter((shader) => tests.every((test) => test(shader)));
  const { key, descending } = orderOf(view);
  if (key) return matches.sort((a, b) => (Number(a[key] > b[key]) - Number(a[key] < b[key])) * (descending ? -1 : 1));
  if (searches.length === 0) return matches;
  const ranked = matches.map((shader) => ({ shader, closeness: searches.reduce((sum, search) => sum + search.closeness(shader), 0) }));
  return ranked.sort((a, b) => b.closeness - a.closeness).map(({ shader }) => shader);
}

// Drawing

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 */
function add(parent, tag, content = "", className = "") {
  const element = document.createElement(tag);
  element.textContent = content;
  element.className = className;
  return parent.appendChild(element);
}

/** @type {(parent: Element, tag: "div" | "code", content: string, className?: string) => void} */
const addIfAny = (parent, tag, content, className) => {
  if (content) add(parent, tag, content, className);
};

/**
 * @param {Element} parent
 * @param {Finding} finding
 */
function addHeadline(parent, { problem, reason }) {
  if (problem.accepted) add(parent, "span", `accepted ${problem.severity}`, "tag accepted");
  else add(parent, "span", problem.severity, `tag ${problem.severity}`);
  parent.append(" ");
  add(parent, "b", problem.rule);
  parent.append(" ", reason);
}

/**
 * @param {Finding} finding
 * @param {string | null} target
 */
function summaryOfLacks(finding, target) {
  const shown = lacksFor(finding, target);
  return shown.length > 1 ? `on ${counted(shown.length, "target")}` : text(shown[0].text);
}

/**
 * Those that the search names come first, as a file may have more than fit.
 * @param {Shader} shader
 * @param {View} view
 * @param {Search[]} searches
 */
function rankedFindings(shader, view, searches) {
  /** @param {Finding} finding */
  const named = (finding) => Number(searches.some(({ inFinding }) => inFinding(finding)));
  return findingsInView(shader, view).sort((a, b) => named(b) - named(a));
}

/**
 * @param {Element} parent
 * @param {string} name
 */
function addPath(parent, name) {
  const link = add(parent, "a");
  link.href = addressWith({ shader: name });
  const path = add(link, "span", "", "path");
  const folder = name.slice(0, nameStart(name));
  add(path, "span", folder, "folder").title = folder;
  add(path, "span", name.slice(folder.length), "file");
}

/**
 * @param {Shader} shader
 * @param {View} view
 * @param {Search[]} searches
 */
function rowOf(shader, view, searches) {
  const row = document.createElement("tr");
  const cell = add(row, "td", "", "wide");
  addPath(cell, shader.name);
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
  for (const [label, n] of Object.entries({ bytes: shader.bytes, instructions: shader.instructions, findings: shader.findingCount })) {
    const isKnown = shader.bytes > 0 || label === "findings";
    add(row, "td", isKnown ? number(n) : "", "number").dataset.label = label;
  }
  return row;
}

/**
 * @param {Shader[]} matches
 * @param {number} first
 * @param {number} last
 */
function countText(matches, first, last) {
  if (matches.length === 0) return "no match";
  const range = `${number(first + 1)} to ${number(last)} of ${number(matches.length)}`;
  const withModule = matches.filter((shader) => shader.bytes > 0).length;
  if (withModule === matches.length) return range;
  return `${range}: ${counted(withModule, "file")} with a module, and ${number(matches.length - withModule)} without`;
}

/** @param {View} view */
function showList(view) {
  const searches = searchesOf(view);
  const matches = matchesOf(view, searches);
  const pages = Math.max(1, Math.ceil(matches.length / pageSize));
  const page = Math.min(pages, Math.max(1, parseInt(view.get("page") ?? "") || 1));
  const first = (page - 1) * pageSize;
  const rows = matches.slice(first, first + pageSize);
  byId("rows").replaceChildren(...rows.map((shader) => rowOf(shader, view, searches)));
  for (const count of all(".count", HTMLElement)) count.textContent = countText(matches, first, first + rows.length);
  for (const button of all("[data-step]", HTMLButtonElement)) {
    const to = page + Number(button.dataset.step);
    button.value = String(to);
    button.disabled = to < 1 || to > pages;
  }
}

/** @param {View} view */
function showControls(view) {
  for (const control of controls) {
    const value = view.get(control.name) ?? "";
    // A link made for another build may ask for what this one lacks. The filter must still show.
    if (control instanceof HTMLSelectElement && ![...control.options].some((option) => option.value === value)) control.add(new Option(value, value));
    if (control.value !== value) control.value = value;
  }
  const { key, descending } = orderOf(view);
  for (const button of all("[data-sort]", HTMLElement)) {
    const direction = descending ? "descending" : "ascending";
    headerOf(button).ariaSort = button.dataset.sort === key ? direction : null;
  }
}

/** @param {Element} control */
const headerOf = (control) => control.closest("th") ?? control;

// The page has a row for each problem, in their order.
const problemRows = all(".problems tbody tr", HTMLElement).map((row, i) => ({ row, problem: problems[i] }));

/**
 * @param {Problem} problem
 * @param {string} target
 */
function shareOf(problem, target) {
  if (!target) return problem.all;
  if (!problem.on) return problem.audited ? problem.all : undefined;
  return Object.hasOwn(problem.on, target) ? problem.on[target] : undefined;
}

/** @param {View} view */
function showProblems(view) {
  if (problemRows.length === 0) return;
  const target = view.get("target") ?? "";
  const order = view.get("order") ?? "";
  const shown = problemRows.flatMap(({ row, problem }) => {
    const share = shareOf(problem, target);
    return share ? [{ row, problem, share }] : [];
  });
  shown.sort((a, b) => a.problem.rank - b.problem.rank || (order ? b.problem.reach - a.problem.reach : 0) || b.share.files - a.share.files);
  for (const { row, problem, share } of shown) {
    all(".files", HTMLElement, row)[0].textContent = number(share.files);
    all(".example", HTMLElement, row)[0].textContent = [text(share.reason), text(share.lack)].filter(Boolean).join("; ");
    all("a", HTMLAnchorElement, row)[0].href = "#" + new URLSearchParams({ problem: problem.name, ...(target && { target }) });
  }
  all(".problems tbody", HTMLElement)[0].replaceChildren(...shown.map(({ row }) => row));
  for (const link of all("[data-order]", HTMLElement)) headerOf(link).ariaSort = link.dataset.order === order ? "descending" : null;
  byId("problem-count").textContent = number(shown.length) + (target && ` on ${target}`);
  byId("all-targets").hidden = !target;
}

/**
 * @param {Element} parent
 * @param {Finding} finding
 */
function addFinding(parent, finding) {
  const article = add(parent, "article", "", "finding");
  addHeadline(add(article, "div"), finding);
  addIfAny(article, "div", finding.where, "place");
  addIfAny(article, "code", finding.code, "quote clamp");
  addIfAny(article, "div", finding.origin);
  addIfAny(article, "code", finding.originCode, "quote clamp");
  const list = finding.lacks.length > mostNotes ? add(article, "details") : article;
  if (list !== article) add(list, "summary", summaryOfLacks(finding, null));
  for (const lack of finding.lacks) addIfAny(list, "div", text(lack.text));
  addIfAny(article, "div", finding.fix, "faint");
}

/** @param {Shader | undefined} shader */
function factsOf(shader) {
  if (!shader) return "This report has no such file.";
  if (shader.bytes === 0) return "It holds no module.";
  const sizes = [counted(shader.bytes, "byte"), counted(shader.instructions, "instruction")];
  const facts = [shader.stage, `SPIR-V ${shader.version}`, shader.compiler, shader.capability];
  return [...facts.filter(Boolean).map((fact) => fact.replaceAll(",", ", ")), ...sizes].join(" · ");
}

/** @param {View} view */
function showShader(view) {
  const name = view.get("shader");
  if (!name) return dialog.close();
  const shader = shaders.find((candidate) => candidate.name === name);
  const inView = shader ? rankedFindings(shader, view, searchesOf(view)) : [];
  const findings = [...new Set([...inView, ...(shader?.findings ?? [])])];
  const list = byId("shader-findings");
  byId("shader-name").textContent = name;
  byId("shader-facts").textContent = factsOf(shader);
  list.replaceChildren();
  for (const finding of findings.slice(0, mostFindings)) addFinding(list, finding);
  if (findings.length > mostFindings) add(list, "p", `and ${number(findings.length - mostFindings)} more, which a search brings up`, "faint");
  if (!dialog.open) dialog.showModal();
}

// Rows stay while a shader is open or a section is visited, so that focus can return to them.
let drawn = "";

function show() {
  const view = currentView();
  const rows = addressWith({ shader: "", section: "" });
  showControls(view);
  if (rows !== drawn) {
    showProblems(view);
    showList(view);
  }
  drawn = rows;
  showShader(view);
}

// Events

/** @param {string} section */
function focusOn(section) {
  const heading = all("h2", HTMLElement).find(({ id }) => id === section);
  heading?.scrollIntoView();
  heading?.focus({ preventScroll: true });
}

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {(element: T) => void} action
 */
function onClick(selector, type, action) {
  document.addEventListener("click", (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (!(element instanceof type) || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    action(element);
  });
}

/**
 * Changes the list, which is then the section in view.
 * @param {Record<string, string>} changes
 */
const listWith = (changes) => addressWith({ page: "", section: "", ...changes });

/** @param {HTMLElement} button */
function sortBy(button) {
  const header = headerOf(button);
  const descending = header.ariaSort ? header.ariaSort === "ascending" : header.classList.contains("number");
  go(listWith({ sort: (descending ? "-" : "") + button.dataset.sort }));
}

/**
 * @param {string} address
 * @param {string} section
 */
function visit(address, section) {
  go(address);
  focusOn(section);
}

function closeShader() {
  if (currentView().get("shader")) go(addressWith({ shader: "" }));
}

/** @type {(link: HTMLAnchorElement, key: string) => string} */
const valueIn = (link, key) => viewOf(link.hash).get(key) ?? "";

onClick("[data-section]", HTMLAnchorElement, ({ hash }) => visit(addressWith({ section: hash.slice(1) }), hash.slice(1)));
onClick("[data-list]", HTMLAnchorElement, (link) => visit(link.hash, "shaders"));
onClick("[data-target]", HTMLAnchorElement, (link) => visit(listWith({ target: valueIn(link, "target"), section: "problems" }), "problems"));
onClick("[data-order]", HTMLAnchorElement, (link) => go(addressWith({ order: valueIn(link, "order"), section: "problems" })));
onClick("[data-shader], #rows a", HTMLAnchorElement, (link) => go(addressWith({ shader: valueIn(link, "shader") })));
onClick("[data-sort]", HTMLElement, sortBy);
onClick("[data-step]", HTMLButtonElement, (button) => visit(listWith({ page: button.value }), "shaders"));
onClick("#clear", HTMLElement, () => go("#"));
onClick("#close", HTMLElement, closeShader);
dialog.addEventListener("cancel", closeShader);
for (const control of controls) {
  control.addEventListener("input", () => go(listWith({ [control.name]: control.value }), control.name === "q"));
}
addEventListener("hashchange", show);
addEventListener("pageshow", show);

byId("no-script").remove();
byId("list").hidden = false;
show();
if (!currentView().get("shader")) focusOn(currentView().get("section") ?? (drawn === "#" ? "none" : "shaders"));
