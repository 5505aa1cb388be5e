// Show a preview's new findings in a copy of their page, and go to the one that the address names.
const places = JSON.parse(document.currentScript.dataset.findings).map(place);

for (const { host } of places) {
  // The panel says the same as the page's own box, and more.
  if (host.nextElementSibling?.matches(".copyfrom-error")) host.nextElementSibling.style.display = "none";
}

function followLink() {
  const linked = linkedIn(places);
  if (linked) goTo(linked);
}

if (!isRevisit) untilLoaded(followLink);  // after Back, the browser knows where the reader was
addEventListener("hashchange", followLink);
