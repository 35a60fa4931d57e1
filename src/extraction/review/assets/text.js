// The document's text with its marks. Offsets count characters as Python does, not UTF-16 units.

const pane = byId("text");

function showText(characters, focus) {
  const rivals = focus.rivals.map((rival, index) => ["rival", rival.place, index + 1]);
  const placed = [...focus.marks, ...rivals.filter(([, place]) => place)];
  const marks = placed.map(([kind, [start, end], number]) => ({ kind, start, end, number }));
  const pieces = piecesOf(characters, marks).map(({ words, over, ending }) => {
    if (!over.length) return words;
    const numbers = ending.map(({ number }) => number).filter(Boolean);
    const kinds = [...new Set(over.map(({ kind }) => kind))];
    const first = over.includes(marks[0]) ? ["first"] : [];
    return el(["mark", ...kinds, ...first].join("."), { "data-number": numbers.join(" ") || null }, words);
  });
  fill(pane, el("div", pieces));
  pane.style.setProperty("--columns", tableWidth(characters.join("")));
  if (focus.path !== null) bringIntoSight(pane.querySelector("mark.first"));
}

/** In characters, the widest line whose columns are set by spaces, as a PDF's are. No page is wider than 250. */
function tableWidth(text) {
  const rows = text.split("\n").filter((line) => line.length <= 250 && /\S {3,}\S/.test(line));
  return rows.reduce((widest, line) => Math.max(widest, line.length), 1);
}

function bringIntoSight(mark) {
  const hidden = mark && (mark.offsetTop < pane.scrollTop || mark.offsetTop + 40 > pane.scrollTop + pane.clientHeight);
  if (hidden) pane.scrollTop = mark.offsetTop - pane.clientHeight / 3;
  if (mark) pane.scrollLeft = Math.min(mark.offsetLeft - 40, mark.offsetLeft + mark.offsetWidth + 40 - pane.clientWidth);
}

const showRival = (number) => bringIntoSight(pane.querySelector(`mark[data-number~="${number}"]`));

function offsetOf(node, offset) {
  const range = new Range();
  range.setStart(pane, 0);
  range.setEnd(node, offset);
  const before = range.cloneContents();
  for (const spelledOut of before.querySelectorAll(".control")) spelledOut.replaceWith("?");
  return [...before.textContent].length;
}

/** `{start, end}` of what is selected in the text, or null. */
function selectedPlace() {
  const selection = getSelection();
  if (selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  if (!pane.contains(range.startContainer)) return null;
  // A triple click ends just outside.
  const end = pane.contains(range.endContainer) ? [range.endContainer, range.endOffset] : [pane, pane.childNodes.length];
  return { start: offsetOf(range.startContainer, range.startOffset), end: offsetOf(...end) };
}

/** An editable element gets the browser's own caret and selection keys. Every edit is refused. */
function startCaret() {
  pane.contentEditable = "plaintext-only";
  pane.focus({ preventScroll: true });
  getSelection().collapse(pane.querySelector("mark.first") ?? pane, 0);
}

function stopCaret() {
  pane.removeAttribute("contenteditable");
  getSelection().removeAllRanges();
}

pane.addEventListener("beforeinput", (event) => event.preventDefault());
