// Badges, findings and reloading. All text goes in as text nodes, never as markup.
// STYLES is live.css, which the server puts before this.
let view = JSON.parse(document.currentScript.dataset.view);
const loaded = view.version;
let stream = null, connected = true, listing = false;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

// A shadow root keeps the theme's styles out, and ours in. Returns a function that draws it.
function island(host, className) {
  const root = element("div", `root ${className}`);
  host.attachShadow({ mode: "open" }).append(element("style", "", STYLES), root);
  let drawn;
  return (data, draw) => {
    if (drawn !== (drawn = JSON.stringify(data))) root.replaceChildren(...draw().filter(Boolean));
  };
}

function panel(finding, withPlace) {
  const lines = finding.detail.map(([kind, text]) => element("span", kind, text + "\n"));
  return element("div", `finding ${finding.severity}`,
    element("p", "", element("b", "", finding.rule), " ", finding.message),
    lines.length && element("pre", "", ...lines),
    finding.help && element("p", "", `Help: ${finding.help}`),
    ...[withPlace && finding.place, finding.origin].map(
      place => place && element("p", "dim", element("code", "", place))));
}

const blocks = [...document.querySelectorAll("[class*='copyfrom-live-']")].map(block => {
  const anchor = block.closest(".literal-block-wrapper") || block;
  const box = anchor.nextElementSibling;
  const host = document.createElement("copyfrom-badge");
  const gap = parseFloat(getComputedStyle(block).marginBottom) ||
    parseFloat(getComputedStyle(block.querySelector("pre") || block).marginBottom);
  host.style.margin = `${gap >= 12 ? 6 - gap : 4}px 0 1.2em`;
  anchor.after(host);
  return {
    host,
    key: [...block.classList].find(name => name.startsWith("copyfrom-live-")),
    box: box?.classList.contains("copyfrom-error") ? box : null,
    draw: island(host, ""),
  };
});

function drawBlock({ host, key, box, draw }) {
  const badge = view.badges[key] || {};
  const state = !connected ? "not connected" : badge.state || (view.problem ? "not run" : "running");
  const findings = badge.findings || [];
  host.dataset.state = state;
  if (box) box.style.display = findings.length ? "none" : "";  // the panel says the same, and more
  draw([state, badge], () => [
    element("div", "line",
      element("span", `badge ${state}`, state),
      badge.origin && element("code", "dim", badge.origin),
      badge.reason && element("span", "dim", badge.reason)),
    ...findings.map(finding => panel(finding, false)),
  ]);
}

const overlay = document.body.appendChild(document.createElement("copyfrom-status"));
const drawPill = island(overlay.appendChild(document.createElement("div")), "overlay");
const drawSheet = island(overlay.appendChild(document.createElement("div")), "overlay");
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function status() {
  const tally = [view.errors && count(view.errors, "error"), view.warnings && count(view.warnings, "warning")];
  if (!connected) return ["not", "The server is not answering"];
  if (view.progress) {
    const [stage, done, total] = view.progress;
    return ["running", [total > 1 ? `${stage} ${done}/${total}` : stage, tally[0]].filter(Boolean).join(" · ")];
  }
  if (view.problem) return ["error", "The build stopped"];
  return [view.errors ? "error" : view.warnings ? "warning" : "passed", tally.filter(Boolean).join(", ") || "No problems"];
}

function drawStatus() {
  const [kind, text] = status();
  overlay.dataset.state = kind;
  drawPill([kind, text, view.findings.length, listing], () => {
    const link = Object.assign(element("a", "", text), { href: "/_copyfrom/findings", title: "All findings" });
    const toggle = element("button", "", `${view.findings.length} more on this page`);
    toggle.ariaExpanded = listing;
    toggle.onclick = () => { listing = !listing; drawStatus(); };
    return [element("div", `pill ${kind}`, element("span", "dot"), link, view.findings.length && toggle)];
  });
  const panels = listing ? [...view.findings] : [];
  if (view.problem) {
    panels.unshift({
      severity: "error", rule: "The build stopped.", message: "The next save starts it again.",
      detail: view.problem.split("\n").map(line => ["", line]),
    });
  } else if (view.broken && !blocks.length) {
    panels.unshift(view.broken);
  }
  drawSheet(panels, () => [panels.length && element("div", "sheet", ...panels.map(finding => panel(finding, true)))]);
}

function draw() {
  blocks.forEach(drawBlock);
  drawStatus();
  const bar = document.getElementById("copyfrom-progress");
  if (bar) {
    const [, done, total] = view.progress || [];
    bar.hidden = !view.progress;
    total > 1 ? Object.assign(bar, { max: total, value: done }) : bar.removeAttribute("value");
  }
}

// The browser's own restoring gives way to a #fragment, and knows nothing of inner scrollers.
const SCROLL = `copyfrom-scroll:${location.pathname}`;
const scrollers = () => [document.scrollingElement, ...document.querySelectorAll("main, nav, aside, [class*=scroll]")];

function reload() {
  stream.close();
  try {
    sessionStorage.setItem(SCROLL, JSON.stringify(scrollers().map(node => node.scrollTop)));
  } finally {
    location.reload();
  }
}

function restoreScroll() {
  const tops = JSON.parse(sessionStorage.getItem(SCROLL));
  if (!tops) return;
  sessionStorage.removeItem(SCROLL);
  const restore = () => scrollers().forEach((node, index) => {
    if (tops[index] || !index) node.scrollTo({ top: tops[index], behavior: "instant" });
  });
  restore();
  addEventListener("load", () => requestAnimationFrame(restore));
}

// A browser allows six connections to a server, so a hidden tab gives up its own.
function follow() {
  stream?.close();
  if (document.hidden) return;
  stream = new EventSource(`/_copyfrom/events?page=${encodeURIComponent(view.page)}`);
  stream.onmessage = event => {
    const next = JSON.parse(event.data);
    if (next.version !== loaded) return reload();
    [view, connected] = [next, true];
    draw();
  };
  stream.onerror = () => { connected = false; draw(); };
}

draw();
document.addEventListener("visibilitychange", follow);
follow();
restoreScroll();
