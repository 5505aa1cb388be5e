// Follow the server: draw the badges and findings that it sends, and reload when the page changes.
let view = JSON.parse(document.currentScript.dataset.view);
const loaded = view.version, saved = savedPosition(), pill = new Pill();
let stream = null, isConnected = true, isLinkPending = !isRevisit;

const badges = all("[class*='copyfrom-live-']").map(block => {
  const anchor = block.closest(".literal-block-wrapper") || block;
  const box = anchor.nextElementSibling;
  const host = element("copyfrom-badge", { tabIndex: -1 });
  const gap = parseFloat(getComputedStyle(block).marginBottom) ||
    parseFloat(getComputedStyle(block.querySelector("pre") || block).marginBottom);
  host.style.margin = `${gap >= 12 ? 6 - gap : 4}px 0 1.2em`;
  anchor.after(host);
  return {
    host,
    key: [...block.classList].find(name => name.startsWith("copyfrom-live-")),
    box: box?.classList.contains("copyfrom-error") ? box : null,
    draw: drawer(island(host)),
    marks: [],
  };
});

// Draws the badge, and returns the places of its findings.
function drawBadge(own) {
  const { host, key, box, draw } = own;
  const badge = view.badges[key] || {};
  const state = !isConnected ? "not connected" : badge.state || (view.problem ? "not run" : "running");
  const nth = badges.filter(other => other.key === key).findIndex(other => other.host === host);
  const findings = badge.findings?.[nth] || badge.findings?.[0] || [];
  host.dataset.state = state;
  if (box) box.style.display = findings.length ? "none" : "";  // the panel says the same, and more
  draw([state, badge], () => {
    own.marks.forEach(({ unmark }) => unmark());
    own.marks = findings.map(underline);
    return [
      styled("div", "line",
        styled("span", `badge ${state}`, state),
        badge.origin && fileAndLine(badge.origin, badge.editor),
        badge.reason && styled("span", "dim", badge.reason)),
      ...findings.map(panel),
    ];
  });
  return findings.map((finding, index) => ({ id: finding.id, host, mark: own.marks[index].mark, finding }));
}

const placed = new Map();  // by the whole finding, as text

function drawFindings() {
  const wanted = new Map(view.findings.map(finding => [JSON.stringify(finding), finding]));
  for (const [key, old] of placed) {
    if (!wanted.has(key)) placed.delete(key) && old.remove();
  }
  for (const [key, finding] of wanted) {
    if (!placed.has(key)) placed.set(key, { ...place(finding), finding });
  }
  return [...placed.values()];
}

function alerts() {
  const isInPage = badges.length || view.findings.some(({ rule }) => rule === "import-error");
  if (!view.problem) return view.broken && !isInPage ? [view.broken] : [];
  const detail = view.problem.split("\n").map(line => ["", [[line, false]]]);
  return [{ severity: "error", message: "The build stopped. The next save starts it again.", detail }];
}

function draw() {
  holdingPosition(() => {
    const isBefore = (a, b) => a.host.compareDocumentPosition(b.host) & Node.DOCUMENT_POSITION_FOLLOWING;
    const places = [...badges.flatMap(drawBadge), ...drawFindings()];
    places.sort((a, b) => a.host === b.host ? 0 : isBefore(a, b) ? -1 : 1);
    pill.show(statusOf(view, isConnected), places, alerts());
  });
  const linked = isLinkPending && linkedIn(pill.places);
  if (linked) {
    isLinkPending = false;
    untilLoaded(() => pill.visit(linked));
  }
  const bar = document.getElementById("copyfrom-progress");
  if (bar) {
    const [, done, total] = view.progress || [];
    bar.hidden = !view.progress;
    total > 1 ? Object.assign(bar, { max: total, value: done }) : bar.removeAttribute("value");
  }
}

// A browser allows six connections to a server, so a hidden tab gives up its own.
function follow() {
  stream?.close();
  if (document.hidden) return;
  stream = new EventSource(`/_copyfrom/events?page=${encodeURIComponent(view.page)}`);
  stream.onmessage = event => {
    const next = JSON.parse(event.data);
    // After a restart of the server, the old page stays until the new one is written.
    if (next.version !== loaded && (view.is_stand_in || !next.is_coming)) {
      stream.close();
      return location.reload();
    }
    [view, isConnected] = [{ ...next, is_stand_in: view.is_stand_in }, true];
    draw();
  };
  stream.onerror = () => { isConnected = false; draw(); };
}

if (saved) [pill.isListing, pill.currentId] = saved.pill;
draw();
if (saved && !view.is_stand_in) restorePosition(saved);
addEventListener("pagehide", () => view.is_stand_in || savePosition({ pill: [pill.isListing, pill.currentId] }));
addEventListener("hashchange", () => { isLinkPending = true; draw(); });
document.addEventListener("visibilitychange", follow);
follow();
