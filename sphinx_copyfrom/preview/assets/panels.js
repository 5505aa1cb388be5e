// Draw findings. All text goes in as text nodes, never as markup. STYLES is panels.css.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

const styled = (tag, className, ...children) => element(tag, { className }, ...children);

// A shadow root keeps the theme's styles out, and ours in.
function island(host, className = "") {
  const root = styled("div", `root ${className}`);
  host.attachShadow({ mode: "open" }).append(element("style", {}, STYLES), root);
  return root;
}

// Returns a function that redraws `root` only if its data has changed, so focus and selection stay.
function drawer(root) {
  let drawn;
  return (data, draw) => {
    if (drawn !== (drawn = JSON.stringify(data))) root.replaceChildren(...draw().filter(Boolean));
  };
}

function fileAndLine(place, editor) {
  const code = styled("code", "dim", place);
  return editor ? element("a", { href: editor, title: "Open in the editor" }, code) : code;
}

function panel(finding) {
  const lines = finding.detail.map(([kind, pieces]) => styled("span", kind,
    ...pieces.map(([text, isMarked]) => isMarked ? element("mark", {}, text) : text), "\n"));
  return styled("div", `finding ${finding.severity}`,
    element("p", {}, element("b", {}, finding.severity), " ", finding.message, " ", styled("span", "dim", finding.rule)),
    lines.length && element("pre", {}, ...lines),
    finding.help && element("p", {}, `Help: ${finding.help}`),
    styled("p", "line",
      finding.place && fileAndLine(finding.place, finding.editor),
      finding.origin && fileAndLine(finding.origin, finding.origin_editor)));
}
