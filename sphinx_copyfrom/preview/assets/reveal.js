// Bring a node into view, wherever a theme or an extension has tucked it away.
function reveal(node) {
  for (let box = node; box.parentElement; box = box.parentElement) {
    if (box.parentElement.matches("details") && !box.matches("summary")) box.parentElement.open = true;
    if (getComputedStyle(box).display !== "none") continue;
    // A tab is opened by the label before it, or by the button that names it.
    const label = box.previousElementSibling?.matches("label") && box.previousElementSibling;
    (label || document.getElementById(box.getAttribute("aria-labelledby")))?.click();
  }
  const isTall = node.getBoundingClientRect().height > innerHeight / 2;
  node.scrollIntoView({ block: isTall ? "end" : "center", inline: "nearest", behavior: "instant" });
}

function scrollerOf(node) {
  for (let box = node.parentElement; box && box !== document.body; box = box.parentElement) {
    if (box.scrollHeight > box.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(box).overflowY)) return box;
  }
  return document.scrollingElement;
}

// Scroll now, and again once images have moved things and the browser has done its own scrolling.
function untilLoaded(scroll) {
  let isWanted = true;
  for (const name of ["wheel", "pointerdown", "keydown"]) addEventListener(name, () => { isWanted = false; }, { once: true });
  scroll();
  addEventListener("load", () => requestAnimationFrame(() => isWanted && scroll()));
}
