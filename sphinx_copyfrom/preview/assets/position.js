// Keep the reader's place by an element, since what lies above it may grow or shrink.
const SAVED = `copyfrom-position:${location.pathname}`, NEIGHBOURS = 5;
const all = selector => [...document.querySelectorAll(selector)];
const topOf = node => node.getBoundingClientRect().top;
const sidebars = () => all("nav, aside, [class*=scroll]");
const switches = () => all("details, input[type=checkbox], input[type=radio]");
const landmarks = () => blocks.length ? blocks : all("h1, h2, p, pre, li");

// Names that outlast an edit elsewhere in the page: the text, and how often it came before.
function named(nodes) {
  const seen = new Map();
  return new Map(nodes.map(node => {
    const text = `${node.tagName} ${node.matches("input") ? node.id : (node.querySelector(":scope > summary") || node).textContent.slice(0, 80)}`;
    seen.set(text, (seen.get(text) || 0) + 1);
    return [`${seen.get(text)} ${text}`, node];
  }));
}

// Until the reader scrolls, the same element is held, though others may come into view above it.
let held = null;
// A place that this version of the page lacks, as when a broken library has emptied it.
let lost = null;

function keepAt(node, top) {
  const scroller = scrollerOf(node);
  scroller.scrollBy({ top: topOf(node) - top, behavior: "instant" });
  held = { node, top, reached: topOf(node) };  // a page that is too short may not let it get there
}

const stillHeld = () => held && Math.abs(topOf(held.node) - held.reached) < 2 ? [[held.node, held.top]] : [];
const readersPlace = () => [...stillHeld(), ...nearReader(landmarks()).map(node => [node, topOf(node)])];

// The first in view, then those below it, then those above. None at the very top of the page.
function nearReader(nodes) {
  const shown = nodes.filter(node => node.getClientRects().length);
  let first = shown.findIndex(node => node.getBoundingClientRect().bottom > 0);
  if (first < 0) first = shown.length - 1;
  if (first < 0 || !scrollerOf(shown[first]).scrollTop) return [];
  return [...shown.slice(first, first + NEIGHBOURS), ...shown.slice(Math.max(first - NEIGHBOURS, 0), first).reverse()];
}

function holdingPosition(change) {
  const [place] = readersPlace();
  change();
  if (place) keepAt(...place);
}

function savePosition(extra) {
  const names = new Map([...named(landmarks())].map(([name, node]) => [node, name]));
  sessionStorage.setItem(SAVED, JSON.stringify({
    tops: lost || readersPlace().map(([node, top]) => [names.get(node), top]),
    switches: [...named(switches())].map(([name, node]) => [name, node.open ?? node.checked]),
    sidebars: sidebars().map(node => node.scrollTop),
    ...extra,
  }));
}

const savedPosition = () => isRevisit && JSON.parse(sessionStorage.getItem(SAVED));

function restorePosition(saved) {
  const known = named(switches()), nodes = named(landmarks());
  for (const [name, isOn] of saved.switches) {
    const node = known.get(name);
    if (node) node[node.matches("details") ? "open" : "checked"] = isOn;
  }
  const [name, top] = saved.tops.find(([name]) => nodes.has(name)) || [];
  lost = !name && saved.tops.length ? saved.tops : null;
  for (const name of ["wheel", "touchmove", "keydown"]) addEventListener(name, () => { lost = null; }, { once: true });
  untilLoaded(() => {
    sidebars().forEach((node, index) => saved.sidebars[index] && node.scrollTo({ top: saved.sidebars[index], behavior: "instant" }));
    if (name) keepAt(nodes.get(name), top);
    else if (!saved.tops.length) scrollTo({ top: 0, behavior: "instant" });
  });
}
