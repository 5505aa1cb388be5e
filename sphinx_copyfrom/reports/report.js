// Filters, charts and groups. Their state is kept after the # of the address.
{
  const KEYS = ["severity", "rule", "folder", "page"], MOST_BARS = 12;
  const form = document.querySelector("form"), fields = form.elements;
  const findings = [...document.querySelectorAll("main article")].map(node => (
    { node, ...node.dataset, text: node.textContent.toLowerCase() }));
  const groups = new Map([...document.querySelectorAll(".group")].map(node => [node, []]));
  for (const finding of findings) groups.get(finding.node.parentNode).push(finding);
  const list = document.querySelector("main"), rest = document.getElementById("rest");
  const step = Number(list.dataset.most);  // a browser is slow to lay out more findings at once
  let state = new URLSearchParams(), isTyping = false;

  const make = (tag, properties, ...children) => {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  };

  // Leaving one filter out gives what each of its choices would show, so no count is of an empty list.
  function matching(except) {
    const words = (state.get("text") || "").toLowerCase().split(/\s+/);
    const keys = KEYS.filter(key => key !== except && state.get(key));
    return findings.filter(finding =>
      keys.every(key => finding[key] === state.get(key)) && words.every(word => finding.text.includes(word)));
  }

  function choices(key) {
    const found = new Map();
    for (const finding of matching(key)) {
      if (!found.has(finding[key])) found.set(finding[key], []);
      found.get(finding[key]).push(finding);
    }
    return [...found].sort(([a], [b]) => a.localeCompare(b));
  }

  function drawSelect(key) {
    const options = choices(key).map(([value, own]) => new Option(`${value} (${own.length})`, value));
    const chosen = state.get(key) || "";
    if (chosen && !options.some(option => option.value === chosen)) options.push(new Option(chosen, chosen));
    fields[key].replaceChildren(new Option(`Any ${fields[key].ariaLabel}`, ""), ...options);
    fields[key].value = chosen;
  }

  function drawChart(section) {
    const key = section.dataset.chart, rows = choices(key).sort(([, a], [, b]) => b.length - a.length);
    const focused = section.contains(document.activeElement) && document.activeElement.value;
    const bars = rows.slice(0, MOST_BARS).map(([value, own]) => {
      const track = make("span", { className: "track" });
      for (const severity of ["error", "warning", "note"]) {
        const number = own.filter(finding => finding.severity === severity).length;
        const style = `width: ${100 * number / rows[0][1].length}%`;
        if (number) track.append(make("i", { className: severity, title: `${number} × ${severity}`, style }));
      }
      const isChosen = state.get(key) === value, onclick = () => change(key, isChosen ? "" : value);
      return make("button", { className: "bar", value, ariaPressed: isChosen, onclick },
        make("span", { title: value }, value), track, make("span", {}, own.length));
    });
    const note = rows.length > MOST_BARS ? ` (the first ${MOST_BARS} of ${rows.length})` : "";
    section.replaceChildren(make("h2", {}, `By ${fields[key].ariaLabel}`, make("span", { className: "dim" }, note)), ...bars);
    section.hidden = !bars.length;
    bars.find(bar => bar.value === focused)?.focus();
  }

  function drawGroup(members, group, shown) {
    const own = members.filter(finding => shown.has(finding)), id = group.dataset.id;
    const open = state.getAll("open"), isOpen = open.includes(id);
    group.hidden = !own.length;
    for (const finding of members) finding.node.hidden = !shown.has(finding) || !(isOpen || finding === own[0]);
    if (members.length < 2) return;
    const button = group.querySelector(".more") || make("button", { className: "more" });
    const text = `${isOpen ? "Hide" : "Show"} ${own.length - 1} more with the same cause`;
    Object.assign(button, { hidden: own.length < 2, textContent: text, ariaExpanded: isOpen });
    button.onclick = () => change("open", isOpen ? open.filter(other => other !== id) : [...open, id], true);
    if (own.length && own[0].node.nextSibling !== button) own[0].node.after(button);
  }

  function draw() {
    const all = matching(), most = Number(state.get("most")) || step, shown = new Set(all.slice(0, most));
    rest.hidden = all.length <= most;
    rest.textContent = `Show ${Math.min(all.length - most, step)} more`;
    rest.onclick = () => change("most", most + step, true);
    if (fields.text.value !== (state.get("text") || "")) fields.text.value = state.get("text") || "";
    KEYS.forEach(drawSelect);
    document.querySelectorAll("[data-chart]").forEach(drawChart);
    groups.forEach((members, group) => drawGroup(members, group, shown));
    form.querySelector("output").textContent = rest.hidden ? `${shown.size} shown` : `${shown.size} of ${all.length} shown, errors first`;
    form.querySelector("[type=reset]").hidden = !["text", ...KEYS].some(key => state.get(key));
  }

  function change(key, values, inPlace) {
    state.delete(key);
    for (const value of [values].flat().filter(Boolean)) state.append(key, value);
    history[inPlace ? "replaceState" : "pushState"](null, "", `#${state}`);
    isTyping = key === "text";
    draw();
    // The reader was somewhere in the old list, so show the new one from its start.
    if (!["open", "most"].includes(key)) toStart();
  }

  function toStart() {
    if (form.parentNode.getBoundingClientRect().top < 0) form.parentNode.scrollIntoView();
  }

  function follow() {
    // A plain anchor, such as #dtypes, leaves the filters as they are.
    if (!location.hash.slice(1) || location.hash.includes("=")) state = new URLSearchParams(location.hash.slice(1));
    isTyping = false;
    draw();
  }

  // One search is one step of the history, however many keys it takes.
  form.addEventListener("input", ({ target }) => change(target.name, target.value, isTyping && target === fields.text));
  form.addEventListener("submit", event => event.preventDefault());
  form.addEventListener("reset", event => {
    event.preventDefault();
    state = new URLSearchParams();
    change("open", []);
    toStart();
  });
  addEventListener("popstate", follow);
  addEventListener("pageshow", follow);  // by then the browser has put back its own idea of the form
  follow();
}
