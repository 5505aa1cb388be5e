// Bring one difference into view: the first, and then the one that the page around this frame asks for.
let current = 0;

function show() {
  const marks = [...document.querySelectorAll("[data-copyfrom-change]")];
  const own = marks.filter(mark => mark.dataset.copyfromChange === String(current));
  for (const mark of marks) mark.toggleAttribute("data-current", own.includes(mark));
  // A difference may run on from the title of a tab or a dropdown into what that hides.
  for (const mark of own.slice(1).reverse()) if (mark.checkVisibility?.() === false) reveal(mark);
  if (own.length) reveal(own[0]);
}

untilLoaded(show);
addEventListener("message", ({ source, data }) => {
  if (source !== parent || !Number.isInteger(data?.place)) return;  // a theme's scripts post messages too
  current = data.place;
  show();
  parent.postMessage("shown", "*");
});
