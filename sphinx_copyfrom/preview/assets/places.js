// Draw each finding where it stands in the page. `placing.py` says what a place holds.
const HUES = { error: "#f0303f", warning: "#d18f00", note: "#2f81f7" };
const blocks = [...document.querySelectorAll("[data-copyfrom-at]")];
const blockByKey = new Map(blocks.map(node => [node.dataset.copyfromAt, node]).reverse());
const main = () => document.querySelector("[role=main], main, article") || document.body;

// Wrap the words, in as many pieces as the highlighter has cut them into.
function markWords([key, words, offset], severity) {
  const texts = [], walker = document.createTreeWalker(blockByKey.get(key), NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) texts.push(walker.currentNode);
  // A script of the page, such as MathJax, may have changed the text before the words.
  const whole = texts.map(text => text.data).join("");
  const found = [whole.lastIndexOf(words, offset), whole.indexOf(words, offset)].filter(at => at >= 0);
  let [skip] = found.sort((a, b) => Math.abs(a - offset) - Math.abs(b - offset)), left = words.length;
  const marks = [];
  for (let text of found.length ? texts : []) {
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

// Returns the first mark, and a function that takes them all away again.
function underline({ at, severity }) {
  const marks = at.marks.filter(([key]) => blockByKey.has(key)).flatMap(mark => markWords(mark, severity));
  return { mark: marks[0], unmark: () => marks.forEach(mark => mark.replaceWith(...mark.childNodes)) };
}

// A fault between two blocks belongs to neither, so leave the list or the note that holds the first.
function outside(node) {
  const next = blocks[blocks.indexOf(node) + 1];
  while (!node.parentNode.contains(next) && !node.parentNode.matches("section, .section, [role=main], main, article, body")) node = node.parentNode;
  return node.matches("li, td, th, tr, thead, tbody, dd") ? node.querySelector(":is(td, th):last-child")?.lastElementChild || node.lastElementChild : node;
}

function insertPanel(host, node) {
  if (!node) return main().prepend(host);
  const block = node.closest(node.matches("caption") ? "table" : ".literal-block-wrapper") || node;
  const description = block.matches("dt") && [...block.parentNode.children].find(other =>
    other.matches("dd") && block.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING);
  let last = description ? description.firstChild : block.nextSibling;
  while (last?.nodeName.startsWith("COPYFROM-") && !(Number(last.dataset.order) > host.dataset.order)) last = last.nextSibling;
  (description || block.parentNode).insertBefore(host, last);
}

// Returns what `goTo` needs, and a function that takes the panel and the marks away again.
function place(finding) {
  const { at } = finding, node = blockByKey.get(at.block), { mark, unmark } = underline(finding);
  // It has no id, or the browser would scroll it to the top, and the fault above it out of view.
  const host = element("copyfrom-finding", { tabIndex: -1 });
  host.dataset.order = finding.order;
  insertPanel(host, node && (at.is_inside ? node : outside(node)));
  island(host, host.closest("td, th") ? "inline in-cell" : "inline").append(panel(finding));
  const edged = at.is_inside && !mark && node;
  if (edged) edged.style.boxShadow = `-4px 0 ${HUES[finding.severity]}a0`;
  const remove = () => {
    host.remove();
    unmark();
    if (edged) edged.style.boxShadow = "";
  };
  return { id: finding.id, host, mark, remove };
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
