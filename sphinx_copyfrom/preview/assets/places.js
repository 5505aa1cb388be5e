// Put each finding where it stands in the page. `places.py` says what a place holds.
const HUES = { error: "#f0303f", warning: "#d18f00", note: "#2f81f7" };
const reached = new Map();  // the last line so far, by file
const located = [...document.querySelectorAll("[data-copyfrom-at]")].map(node => {
  const [, file, line] = node.dataset.copyfromAt.match(/^(.*):(\d+)$/s);
  // The cells of a csv-table all claim to be on line 1, so they share the line of the block above.
  reached.set(file, Math.max(line, node.closest("table") && reached.get(file) || 0));
  return { node, file, line: reached.get(file) };
});
const main = () => document.querySelector("[role=main], main, article") || document.body;

// The blocks that may hold the place, the likeliest first. Undefined if it is not on this page.
function blocksAt({ file, line, object }) {
  if (object) {
    const signature = [...document.querySelectorAll("dt[id]")].find(dt => `.${dt.id}`.endsWith(`.${object}`));
    return signature && [signature, signature.parentNode].map(node => ({ node, line: 0 }));
  }
  const own = line ? located.filter(block => block.file === file) : [];
  const start = Math.max(...own.map(block => block.line).filter(first => first <= line));
  // A title has the line of its underline, and a cell of a table may be off by one.
  const blocks = [...own.filter(block => block.line === start), ...own.filter(block => block.line === line + 1)];
  // Sphinx makes `:param:` fields anew, without lines, so look in the whole description too.
  const around = blocks[0]?.node.closest("dl");
  return around ? [...blocks, { node: around, line: start }] : blocks;
}

// Wrap the words, in as many pieces as the highlighter has cut them into.
function markWords({ node, line }, { words, earlier }, severity) {
  const texts = [], walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) texts.push(walker.currentNode);
  const parts = words ? texts.map(text => text.data).join("").split(words) : [];
  if (parts.length < 2) return [];
  const nth = Math.min(earlier.filter(other => other >= line).length, parts.length - 2);
  let skip = parts.slice(0, nth + 1).join(words).length, left = words.length;
  const marks = [];
  for (let text of texts) {
    if (skip >= text.length) { skip -= text.length; continue; }
    if (skip) text = text.splitText(skip);
    if (left < text.length) text.splitText(left);
    const style = `background: ${HUES[severity]}30; text-decoration: underline wavy ${HUES[severity]}`;
    marks.push(element("copyfrom-mark", { style }));
    text.replaceWith(marks.at(-1));
    marks.at(-1).append(text);
    [skip, left] = [0, left - text.length];
    if (!left) break;
  }
  return marks;
}

// The paragraph or block that shows the place's line, if any does.
function holding(blocks, { plain, line }) {
  const nodes = blocks.flatMap(({ node }) => node.matches("dl") ? [...node.querySelectorAll("p, dt, [data-copyfrom-at]")] : [node]);
  const [found] = plain.flatMap(piece => nodes.filter(node => node.textContent.includes(piece)));
  return found || blocks.find(block => line && block.line === line)?.node;
}

function insertPanel(host, node) {
  if (!node) return main().prepend(host);
  const block = node.closest(".literal-block-wrapper") || node;
  const description = block.matches("dt") && block.parentNode.querySelector(":scope > dd");
  let last = description ? description.firstChild : block.nextSibling;
  while (last?.nodeName.startsWith("COPYFROM-") && !(Number(last.dataset.line) > host.dataset.line)) last = last.nextSibling;
  (description || block.parentNode).insertBefore(host, last);
}

// Returns what `goTo` needs, and a function that takes the marks away again.
function place(finding) {
  const blocks = blocksAt(finding.at);
  if (!blocks) return null;
  let marks = [];
  blocks.find(block => (marks = markWords(block, finding.at, finding.severity)).length);
  const exact = marks[0]?.closest("[data-copyfrom-at], p, dt, dd") || holding(blocks, finding.at);
  const node = exact || blocks[0]?.node;
  const host = element("copyfrom-finding", { id: `copyfrom-${finding.id}`, tabIndex: -1 });
  host.dataset.line = finding.at.line;
  island(host, node?.closest("td, th") ? "inline in-cell" : "inline").append(panel(finding));
  insertPanel(host, node);
  const edge = exact && !marks.length && `-4px 0 ${HUES[finding.severity]}a0`;
  if (edge) node.style.boxShadow = edge;
  const remove = () => {
    host.remove();
    marks.forEach(mark => mark.replaceWith(...mark.childNodes));
    if (edge) node.style.boxShadow = "";
  };
  return { id: finding.id, host, mark: marks[0], remove };
}

function goTo({ host, mark }) {
  reveal(host);
  const { top, bottom } = mark?.getBoundingClientRect() || {};
  if (top < innerHeight / 8 || bottom > innerHeight) reveal(mark);
  mark?.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  host.focus({ preventScroll: true });
}

const linkedIn = places => places.find(({ id }) => location.hash === `#copyfrom-${id}`);
const isRevisit = ["reload", "back_forward"].includes(performance.getEntriesByType("navigation")[0]?.type);
