// Keep the reader's place by an element, since what lies above it may grow or shrink.
const SAVED = `copyfrom-position:${location.pathname}`, NEIGHBOURS = 5;
const all = selector => [...document.querySelectorAll(selector)];
const topOf = node => node.getBoundingClientRect().top;
const sidebars = () => all("nav, aside, [class*=scroll]");
const switches = () => all("details, input[type=checkbox], input[type=radio]");
const landmarks = () => located.length ? located.map(({ node }) => node) : all("h1, h2, p, pre, li");

// Names that outlast an edit elsewhere in the page: the text, and how often it came before.
function named(nodes) {
  const seen = new Map();
  return new Map(nodes.map(node => {
    const text = `${node.tagName} ${node.matches("input") ? node.id : (node.querySelector(":scope > summary") || node).textContent.slice(0, 80)}`;
    seen.set(text, (seen.get(text) || 0) + 1);
    return [`${seen.get(text)} ${text}`, node];
  }));
}

function scrollerOf(node) {
  for (let box = node.parentElement; box && box !== document.body; box = box.parentElement) {
    if (box.scrollHeight > box.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(box).overflowY)) return box;
  }
  return document.scrollingElement;
}

const keepAt = (node, top) => scrollerOf(node).scrollBy({ top: topOf(node) - top, behavior: "instant" });

// The first in view, then those below it, then those above. None at the very top of the page.
function nearReader(nodes) {
  const shown = nodes.filter(node => node.getClientRects().length);
  let first = shown.findIndex(node => node.getBoundingClientRect().bottom > 0);
  if (first < 0) first = shown.length - 1;
  if (first < 0 || !scrollerOf(shown[first]).scrollTop) return [];
  return [...shown.slice(first, first + NEIGHBOURS), ...shown.slice(Math.max(first - NEIGHBOURS, 0), first).reverse()];
}

function holdingPosition(change) {
  const [node] = nearReader(landmarks()), top = node && topOf(node);
  change();
  if (node) keepAt(node, top);
}

function savePosition(extra) {
  const names = new Map([...named(landmarks())].map(([name, node]) => [node, name]));
  sessionStorage.setItem(SAVED, JSON.stringify({
    tops: nearReader(landmarks()).map(node => [names.get(node), topOf(node)]),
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
  untilLoaded(() => {
    sidebars().forEach((node, index) => saved.sidebars[index] && node.scrollTo({ top: saved.sidebars[index], behavior: "instant" }));
    if (name) keepAt(nodes.get(name), top);
    else if (!saved.tops.length) scrollTo({ top: 0, behavior: "instant" });
  });
}
