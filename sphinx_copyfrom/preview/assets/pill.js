// The pill in the corner, which shows progress and steps through findings, and the sheet above it.
const overlay = document.body.appendChild(document.createElement("copyfrom-status"));
const frame = island(overlay, "overlay");
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

// On a phone, a wide page is larger than the screen, and "fixed" means fixed to that page.
function fitFrame() {
  const { offsetLeft, offsetTop, width, height } = visualViewport;
  frame.style.cssText = `left: ${offsetLeft}px; top: ${offsetTop}px; width: ${width}px; height: ${height}px`;
}
visualViewport.addEventListener("resize", fitFrame);
visualViewport.addEventListener("scroll", fitFrame);
fitFrame();

function statusOf(view, isConnected) {
  const tally = [view.errors && count(view.errors, "error"), view.warnings && count(view.warnings, "warning")];
  if (!isConnected) return ["not", "The server is not answering"];
  if (view.progress) {
    const [stage, done, total] = view.progress;
    return ["running", [total > 1 ? `${stage} ${done}/${total}` : stage, tally[0]].filter(Boolean).join(" · ")];
  }
  if (view.problem) return ["error", "The build stopped"];
  return [view.errors ? "error" : view.warnings ? "warning" : "passed", tally.filter(Boolean).join(", ") || "No problems"];
}

class Pill {
  isListing = false;
  places = [];
  alerts = [];

  constructor() {
    const button = (text, title, onclick) => element("button", { title, ariaLabel: title, onclick }, text);
    this.link = element("a", { href: "/_copyfrom/findings", title: "All findings" });
    this.toggle = element("button", { onclick: () => this.list(!this.isListing) });
    this.steps = styled("span", "steps",
      button("‹", "Previous finding (p)", () => this.step(-1)), this.toggle, button("›", "Next finding (n)", () => this.step(1)));
    this.node = styled("div", "pill", styled("span", "dot"), this.link);
    this.drawSheet = drawer(frame.appendChild(document.createElement("div")));
    frame.append(this.node);
    addEventListener("keydown", event => {
      const isTyping = event.target.isContentEditable || event.target.matches("input, textarea, select");
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key === "Escape") this.list(false);
      if (event.key === "n" || event.key === "p") this.step(event.key === "n" ? 1 : -1);
    });
  }

  // `places` are in the order of the page. `alerts` are findings that cannot wait to be looked for.
  show([kind, text], places, alerts) {
    Object.assign(this, { places, alerts });
    overlay.dataset.state = kind;
    this.node.className = `pill ${kind}`;
    this.link.textContent = text;
    if (places.length > 0 !== this.steps.isConnected) places.length ? this.node.append(this.steps) : this.steps.remove();
    this.draw();
  }

  get current() {
    return this.places.findIndex(({ id }) => id === this.currentId);
  }

  draw() {
    const { places, alerts, current } = this, listed = this.isListing ? places : [];
    this.toggle.textContent = current < 0 ? `${places.length} on this page` : `${current + 1} of ${places.length}`;
    this.toggle.ariaExpanded = this.isListing;
    const entry = ({ id, finding }) => element("button",
      { className: `entry ${finding.severity}`, onclick: () => this.visit(this.places.find(other => other.id === id)) },
      styled("span", "dot"), finding.message);
    this.drawSheet([alerts, listed.map(({ id }) => id)], () => [
      alerts.length + listed.length && styled("div", "sheet", ...alerts.map(panel), ...listed.map(entry))]);
  }

  list(isListing) {
    this.isListing = isListing;
    this.draw();
  }

  step(by) {
    const { places, current } = this;
    if (places.length) this.visit(places.at(current < 0 ? Math.min(by, 0) : (current + by) % places.length));
  }

  visit(place) {
    const button = frame.getRootNode().activeElement;
    this.currentId = place.id;
    for (const { host } of this.places) host.toggleAttribute("data-current", host === place.host);
    goTo(place);
    if (this.steps.contains(button)) button.focus();  // so that Enter steps again
    this.draw();
  }
}
