// Building the page. Strings only ever become text nodes, so no document can become markup.

// Characters that would reorder, hide or break the text around them.
const CONTROL = /([\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff\p{Cs}])/u;

const byId = (id) => document.getElementById(id);
const spelled = (count) => count.toLocaleString("en");

/** `el("td.note", {title: "…"}, children…)`. Empty children and attributes are skipped. */
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null) node.setAttribute(name, value);
  }
  return fill(node, children);
}

function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (typeof child === "string") visible(child).forEach((part) => node.append(part));
    else if (child) node.append(child);
  }
  return node;
}

function visible(text) {
  return text.split(CONTROL).map((part, index) => {
    if (index % 2 === 0) return part;
    return el("span.control", `U+${part.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}`);
  });
}

function shortened(text, most) {
  return text.length > most ? `${text.slice(0, most).replace(/\p{Cs}$/u, "")}…` : text;
}

/** A text cut at every edge of its marks, which may overlap. Each piece has those that cover it.
    Offsets count characters, as Python does; a string's own indexes count UTF-16 units. */
function piecesOf(characters, marks) {
  const edges = [...new Set([0, characters.length, ...marks.flatMap(({ start, end }) => [start, end])])];
  edges.sort((a, b) => a - b);
  return edges.slice(1).map((to, index) => {
    const over = marks.filter(({ start, end }) => start < to && to <= end);
    return { words: characters.slice(edges[index], to).join(""), over, ending: over.filter(({ end }) => end === to) };
  });
}

const badge = (status) => el(`span.badge.${status}`, status);

function grid(header, rows) {
  const head = el("tr", header.map((name) => el("th", { scope: "col" }, name)));
  const body = rows.map(([first, ...cells]) =>
    el("tr", el("th", { scope: "row" }, first), cells.map((cell) => el("td", cell))),
  );
  return el("div.scroll", el("table.grid", el("thead", head), el("tbody", body)));
}
