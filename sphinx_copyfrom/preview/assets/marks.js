// Bring one difference into view: the first, and then the one that the page around this frame asks
// for. When the reader scrolls, the other side follows.
const marks = [...document.querySelectorAll("[data-copyfrom-change]")], byPlace = [];
for (const mark of marks) (byPlace[mark.dataset.copyfromChange] ||= []).push(mark);
const scroller = () => scrollerOf(document.querySelector("[role=main] > *, main > *, article > *") || document.body);
let current = 0, placedAt = null;  // where this script last scrolled to, which is not passed on

function show() {
  const own = byPlace[current] || [];
  for (const mark of marks) mark.toggleAttribute("data-current", own.includes(mark));
  // A difference may run on from the title of a tab or a dropdown into what that hides.
  for (const mark of own.slice(1).reverse()) if (mark.checkVisibility?.() === false) reveal(mark);
  if (own.length) reveal(own[0]);
  // A long passage is shown from its start, level with its place on the other side.
  const { top, height } = own[0]?.getBoundingClientRect() || {};
  if (height > innerHeight / 4) scroller().scrollBy({ top: top - innerHeight / 2, behavior: "instant" });
  placedAt = scroller().scrollTop;
}

// The scroll positions at which each difference starts and ends in the middle of the frame.
// Between two differences both sides have the same text, so these pair them up.
function stops() {
  const { scrollTop, scrollHeight, clientHeight } = scroller(), last = scrollHeight - clientHeight;
  const stop = (mark, edge) => {
    const at = mark.getBoundingClientRect()[edge] + scrollTop - innerHeight / 2;
    return mark.getClientRects().length && at > 0 && at < last ? at : null;
  };
  return [0, ...byPlace.flatMap(own => [stop(own[0], "top"), stop(own.at(-1), "bottom")]), last];
}

function follow(theirs, top) {
  const pairs = stops().map((own, index) => [theirs[index], own]).filter(pair => !pair.includes(null));
  const next = pairs.findIndex(([other]) => other > top);
  const [[a, from], [b, to]] = next > 0 ? pairs.slice(next - 1) : [pairs.at(next), pairs.at(next)];
  scroller().scrollTo({ top: from + (to - from) * (top - a) / (b - a || 1), behavior: "instant" });
  placedAt = scroller().scrollTop;
}

untilLoaded(show);
let isLeading = false;  // a theme or a late image may scroll too, and that must not move the other side
for (const name of ["wheel", "pointerdown", "pointermove", "keydown"]) addEventListener(name, () => { isLeading = true; });
addEventListener("scroll", () => {
  const top = scroller().scrollTop;
  if (!isLeading || top === placedAt) return;
  placedAt = null;
  parent.postMessage({ stops: stops(), top }, "*");
}, true);
addEventListener("message", ({ source, data }) => {
  if (source !== parent) return;  // a theme's scripts post messages too
  if (Array.isArray(data?.stops)) {
    isLeading = false;
    follow(data.stops, data.top);
  } else if (Number.isInteger(data?.place)) {
    [current, isLeading] = [data.place, false];
    show();
    parent.postMessage("shown", "*");
  }
});
