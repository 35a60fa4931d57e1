// Keys and clicks become requests, one at a time. The server decides what is shown next.

const shown = { doc: null, focus: null, characters: [], onSummary: false };
const undoable = JSON.parse(sessionStorage.getItem(location.pathname) ?? "[]"); // This tab's decisions.
let reading = null; // What typed or selected text would give, while that is on show.
let work = Promise.resolve();
let waiting = 0;
let keysWaiting = 0;

const inHand = () => shown.doc.parts.find((part) => part.path === shown.focus.path);
const takesText = () => !shown.onSummary && shown.focus?.path != null && (inHand().kind === "value" || shown.focus.adds);

function say(text, isError = false) {
  fill(byId("said"), text && sentence(text)).className = isError ? "error" : "";
}

/** Each step sees the page as the one before left it, however fast the keys come. */
function inTurn(step) {
  waiting += 1;
  document.body.setAttribute("aria-busy", "true");
  work = work.then(step).catch((error) => say(error.message, true)).finally(() => {
    waiting -= 1;
    if (!waiting) document.body.removeAttribute("aria-busy");
  });
}

async function post(route, values = {}) {
  const body = JSON.stringify({ id: shown.doc?.id, digest: shown.doc?.digest, ...values });
  let reply;
  try {
    reply = await (await fetch(route, { method: "POST", headers: { "Content-Type": "application/json" }, body })).json();
  } catch {
    throw new Error("the server has stopped. What you decided before is saved: start review again, and open its new address");
  }
  if (reply.error) throw new Error(reply.error);
  return reply;
}

function show({ document: doc, focus, progress, summary }) {
  reading = null;
  stopCaret();
  shown.onSummary = byId("work").hidden = Boolean(summary);
  byId("summary").hidden = !summary;
  showProgress(summary ?? progress);
  if (summary) {
    showSummary(summary);
    history.replaceState(null, "", location.pathname);
    scrollTo(0, 0);
    return byId("summary").focus({ preventScroll: true });
  }
  if ("text" in doc) shown.characters = [...doc.text];
  if (doc.id !== shown.doc?.id) [pane, window].forEach((each) => each.scrollTo(0, 0));
  if (doc.id !== decodeURIComponent(location.hash.slice(1))) history.replaceState(null, "", `#${encodeURIComponent(doc.id)}`);
  Object.assign(shown, { doc, focus });
  const place = doc.position === null ? "not in the queue" : `${spelled(doc.position + 1)} of ${spelled(progress.total)}`;
  fill(byId("title"), el("bdi", shortened(doc.id, 80)), toned(STATUSES[doc.status]), el("span.quiet", place));
  showText(shown.characters, focus);
  redraw();
}

function redraw() {
  showFields(shown.doc, shown.focus);
  const current = document.querySelector("#fields [aria-current]");
  current.focus({ preventScroll: true });
  current.scrollIntoView({ block: "nearest" });
}

async function go(values) {
  show(await post("show", values));
  say("");
}

async function decide(action, values, said) {
  const { id } = shown.doc;
  const { path } = shown.focus;
  const token = action === "finish" || action === "dismiss" ? shown.doc.token : inHand().token;
  const typed = reading?.typing && byId("typed").value;
  const reply = await post("decide", { action, path, token, ...values });
  show(reply);
  if (reply.conflict) return say(`${reply.conflict}${typed ? ` You typed: ${typed}` : ""}`, true);
  undoable.push({ id, path, token: reply.token, said });
  keepUndoable();
  say(`Saved: ${said}`);
  byId("said").append(button("undo", "Undo"));
}

function keepUndoable() {
  sessionStorage.setItem(location.pathname, JSON.stringify(undoable.slice(-1000)));
}

/** With nothing of its own to undo, a tab undoes the last decision on the document that it shows. */
async function undo() {
  const last = undoable.pop() ?? (!shown.onSummary && { id: shown.doc.id, token: shown.doc.token });
  keepUndoable();
  if (!last) return say("there is nothing to undo", true);
  const reply = await post("decide", { action: "undo", id: last.id, path: last.path, token: last.token });
  show(reply);
  say(reply.conflict ?? `Undone: ${last.said ?? "this document's last decision"}`, Boolean(reply.conflict));
}

async function read(source) {
  const reply = await post("read", { path: shown.focus.path, ...source });
  // Of several readings none is chosen, so a hasty Enter cannot guess.
  reading = { ...reply, source, typing: "typed" in source, chosen: reply.offers.length === 1 ? 0 : -1 };
  showReading(reading, shown.focus.adds);
}

async function readTyped() {
  const box = byId("typed");
  if (reading?.typing && box.value !== reading.source.typed) await read({ typed: box.value });
}

async function readSelection() {
  const place = takesText() && !reading?.typing && selectedPlace();
  if (place && JSON.stringify(place) !== JSON.stringify(reading?.source)) await read(place);
}

function pick(index) {
  const offer = (reading?.offers ?? shown.focus.rivals)[index];
  if (!offer) return;
  const { adds } = shown.focus;
  const said = `${inHand().name} ${adds ? "gains" : "is"} ${shortened(offer.value, 60)}`;
  return decide(adds ? "add" : "set", { value: offer.value, place: offer.place }, said);
}

function move(step) {
  if (reading?.typing) {
    reading.chosen = Math.max(0, Math.min(reading.offers.length - 1, reading.chosen + step));
    return showReading(reading, shown.focus.adds);
  }
  const paths = [...shown.doc.parts.map((part) => part.path), null];
  return go({ path: paths.at((paths.indexOf(shown.focus.path) + step) % paths.length) });
}

const ANYWHERE = {
  undo,
  previous: () => go({ step: -1, ...(shown.onSummary && { id: "" }) }),
  next: () => go({ step: 1, ...(shown.onSummary && { id: "" }) }),
  resume: () => go({ id: shown.doc?.id ?? "" }),
  summary: async () => (shown.onSummary ? ANYWHERE.resume() : show(await post("summary"))),
  find: () => byId("find").focus(),
};
const ON_A_DOCUMENT = {
  up: () => move(-1),
  down: () => move(1),
  finish() {
    if (shown.doc.status === "checked") return go({ id: "", after: shown.doc.id });
    return decide("finish", {}, `${shortened(shown.doc.id, 60)} is finished`);
  },
  dismiss: () => decide("dismiss", {}, `${shortened(shown.doc.id, 60)} has no valid answer`),
  async enter() {
    if (shown.focus.path === null) return ON_A_DOCUMENT.finish();
    await readTyped();
    await readSelection();
    if (reading) return pick(reading.chosen);
    if (["heading", "dormant"].includes(inHand().state)) return move(1);
    return decide("confirm", {}, `${inHand().name} is confirmed`);
  },
  cancel() {
    reading = null;
    stopCaret();
    redraw();
  },
};
const ON_A_FIELD = {
  async pick(index) {
    await readSelection();
    return pick(index);
  },
  null: () => decide("null", {}, `${inHand().name} has no value`),
  add() {
    if (inHand().list === null) return say("this field is in no list", true);
    return decide("add", { path: inHand().list }, "an item is added");
  },
  remove: () => (inHand().item === null ? say("this field is in no item of a list", true) : decide("remove", { path: inHand().item }, "an item is removed")),
  type() {
    if (!takesText()) return;
    const box = Object.assign(byId("typed"), { hidden: false, value: shown.focus.typed });
    stopCaret();
    box.focus();
    box.select();
    reading = { offers: [], typing: true, source: {}, hint: "Type it as a text would print it." };
    showReading(reading);
  },
  select() {
    if (!takesText()) return;
    reading = { offers: [], hint: "Move with the arrow keys, and hold Shift to select. Ctrl or Option moves by a word." };
    showReading(reading);
    startCaret();
  },
};

function act(name, index) {
  if (name in ANYWHERE) return ANYWHERE[name]();
  if (shown.onSummary || !shown.doc) return name === "enter" || name === "cancel" ? ANYWHERE.resume() : null;
  if (name in ON_A_DOCUMENT) return ON_A_DOCUMENT[name]();
  return shown.focus.path === null ? null : ON_A_FIELD[name](index);
}

const KEYS = {
  Enter: "enter", Escape: "cancel", ArrowUp: "up", ArrowDown: "down", ArrowLeft: "previous", ArrowRight: "next",
  k: "up", j: "down", e: "type", s: "select", n: "null", a: "add", x: "remove", f: "finish", d: "dismiss", u: "undo",
  "/": "find", "?": "summary",
};
const isDigit = (key) => /^[1-9]$/.test(key);

/** Whether the browser should have this key, for the text box or the caret that is in use. */
function isNative(key) {
  if (key === "Enter" || key === "Escape") return false;
  if (reading?.typing) return key !== "ArrowUp" && key !== "ArrowDown";
  return pane.isContentEditable && !isDigit(key);
}

function press(key) {
  const box = document.activeElement;
  if (box.id === "find" && key === "Enter") return box.value.trim() && go({ id: box.value.trim() }).then(() => (box.value = ""));
  if (box.id === "find" && key === "Escape") return box.blur();
  if (box.id !== "find" && !isNative(key)) return isDigit(key) ? act("pick", key - 1) : KEYS[key] && act(KEYS[key]);
  // It was pressed before this box had opened.
  if (!box.matches("input")) return;
  if (key === "Backspace") document.execCommand("delete");
  else if (key.length === 1) document.execCommand("insertText", false, key);
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  const chord = event.ctrlKey || event.metaKey || event.altKey;
  const undoes = key === "z" && chord && !event.altKey && !target.matches("input");
  const native = target.id === "find" ? key !== "Enter" && key !== "Escape" : isNative(key);
  const scrolls = /^Arrow(Up|Down)$/.test(key) && (shown.onSummary || (target === pane && pane.matches(":focus-visible")));
  const ours = !native && !scrolls && (key in KEYS || isDigit(key)) && !(key === "Enter" && target.matches("button"));
  const follows = keysWaiting && (key.length === 1 || key === "Backspace" || key in KEYS);
  if (event.isComposing || !(undoes || (!chord && (ours || follows)))) return;
  event.preventDefault();
  // A key that is held down may move, and never decide.
  if (event.repeat && (waiting || !/^(Arrow|[jk]$)/.test(key))) return;
  keysWaiting += 1;
  inTurn(() => (undoes ? undo() : press(key)));
  work = work.then(() => (keysWaiting -= 1));
});

addEventListener("click", ({ target }) => {
  const { do: action, index } = target.closest("[data-do]")?.dataset ?? {};
  const row = target.closest("li[data-path]:not([aria-current])");
  if (action) inTurn(() => act(action, Number(index)));
  else if (row) inTurn(() => go({ path: row.dataset.path }));
});

addEventListener("input", ({ target }) => target.id === "typed" && inTurn(readTyped));
document.addEventListener("selectionchange", () => getSelection().isCollapsed || inTurn(readSelection));

inTurn(() => go({ id: decodeURIComponent(location.hash.slice(1)) }).catch(() => go({ id: "" })));
