// Keys and clicks become requests, one at a time. The server decides what is shown next.

const shown = { doc: null, focus: null, characters: [], onDocument: false };
const undoable = JSON.parse(sessionStorage.getItem(location.pathname) ?? "[]"); // This tab's decisions.
let reading = null; // An edit in progress: what typed or selected text, or a rival, would give.
let listed = 100; // How many documents the list shows.
let work = Promise.resolve();
let waiting = 0;
let replacedAt = -Infinity; // When a decision last put another document or item under the pointer.
const GLANCE_MS = 400; // Nobody has read what has been on show for less than this.
const TYPING_MS = 250; // The letters of a word follow each other sooner than this.
const pressed = []; // The keys that are still to be acted on.

const inHand = () => shown.doc.parts.find((part) => part.path === shown.focus.path);
const takesText = () => shown.onDocument && shown.focus.path !== null && (inHand().kind === "value" || shown.focus.adds);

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

function show({ document: doc, focus, progress, summary, listing }) {
  reading = null;
  if (shown.onDocument) stopCaret();
  shown.onDocument = Boolean(doc);
  byId("work").hidden = !doc;
  byId("summary").hidden = !summary;
  byId("listing").hidden = !listing;
  showProgress(summary ?? progress);
  if (listing) return showListing(listing);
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
  document.querySelector("#fields .card")?.scrollIntoView({ block: "nearest" });
  current.scrollIntoView({ block: "nearest" });
}

async function go(values) {
  show(await post("show", values));
  say("");
}

/** Whether it was saved. The token names what was on show, and the server refuses a stale one. */
async function decide(action, values, said) {
  const { id } = shown.doc;
  const { path } = shown.focus;
  const token = ["finish", "dismiss", "reopen"].includes(action) ? shown.doc.token : inHand().token;
  const typed = reading?.typing && byId("typed").value;
  const reply = await post("decide", { action, path, token, seen: shown.doc.token, ...values });
  show(reply);
  if (reply.conflict || reply.news || ["finish", "dismiss", "remove"].includes(action)) replacedAt = performance.now();
  if (reply.conflict) {
    say(`${reply.conflict}${typed ? ` You typed: ${typed}` : ""}`, true);
    return false;
  }
  undoable.push({ id, path, token: reply.token, said });
  keepUndoable();
  say(`Saved: ${said}${reply.news ? ". Another tab has changed this document too, so look it over" : ""}`);
  byId("said").append(button("undo", "Undo"));
  return true;
}

/** Before the page moves on, typing that has one meaning is saved, and any other edit is asked about. */
async function settleEdit() {
  await readTyped();
  await readSelection();
  const untouched = reading?.typing ? ["", shown.focus.typed].includes(byId("typed").value.trim()) : !reading?.source;
  if (untouched) return true;
  if (reading.typing && reading.offers[reading.chosen] && !reading.ofRival) return pick(reading.chosen);
  say("this edit is not saved yet. Choose its value, or cancel it", true);
  return false;
}

function keepUndoable() {
  sessionStorage.setItem(location.pathname, JSON.stringify(undoable.slice(-1000)));
}

/** With nothing of its own to undo, a tab undoes the last decision on the document that it shows. */
async function undo() {
  if (reading) return ON_A_DOCUMENT.cancel();
  const last = undoable.at(-1) ?? (shown.onDocument && { id: shown.doc.id, token: shown.doc.token });
  if (!last) return say("there is nothing to undo", true);
  const reply = await post("decide", { action: "undo", id: last.id, path: last.path, token: last.token });
  // After a refusal, the next undo must not reach past it to an older decision elsewhere.
  undoable.splice(reply.conflict ? 0 : -1);
  keepUndoable();
  show(reply);
  say(reply.conflict ?? `Undone: ${last.said ?? "this document's last decision"}`, Boolean(reply.conflict));
}

async function read(source) {
  const reply = await post("read", { path: shown.focus.path, ...source });
  // Of several readings none is chosen, so a hasty Enter cannot guess.
  reading = { ...reply, source, typing: "typed" in source, chosen: reply.offers.length === 1 ? 0 : -1 };
  showReading(reading, shown.focus.adds);
}

function startTyping(text) {
  const box = Object.assign(byId("typed"), { hidden: false, value: text });
  stopCaret();
  box.focus();
  reading = { offers: [], typing: true, source: {}, hint: "Type it as a text would print it." };
  showReading(reading);
  return box;
}

/** A key that is no command starts a value. One digit alone may also mean the rival of that number. */
async function typeFirst(key) {
  if (!takesText() || !(await settleEdit())) return;
  startTyping(key);
  await readTyped();
  const rival = shown.focus.rivals[key - 1];
  if (!rival) return;
  const offers = [rival, ...reading.offers.filter((offer) => offer.value !== rival.value)];
  // A digit is a likely figure if the text prints it, or if it would replace another, as in a count.
  const mayBeFigure = offers.slice(1).some((offer) => offer.place || /^\d$/.test(inHand().value));
  const hint = mayBeFigure
    ? `That can mean rival ${key}, or the figure ${key}. Choose with ↑ and ↓, or keep typing.`
    : `Enter takes rival ${key}. For a figure that starts with ${key}, keep typing.`;
  reading = { offers, hint, typing: true, source: { typed: key }, chosen: mayBeFigure ? -1 : 0, ofRival: true };
  showReading(reading, shown.focus.adds);
  showRival(key);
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
  if (reading?.source) {
    reading.chosen = Math.max(0, Math.min(reading.offers.length - 1, reading.chosen + step));
    return showReading(reading, shown.focus.adds);
  }
  const paths = [...shown.doc.parts.map((part) => part.path), null];
  return go({ path: paths.at((paths.indexOf(shown.focus.path) + step) % paths.length) });
}

async function list() {
  show(await post("list", { wanted: byId("find").value.trim(), most: listed }));
}

async function open(id) {
  await go({ id });
  byId("find").value = "";
}

const ANYWHERE = {
  undo,
  list,
  open: ({ id }) => open(id),
  more() {
    listed *= 2;
    return list();
  },
  previous: () => go({ step: -1, ...(!shown.onDocument && { id: "" }) }),
  next: () => go({ step: 1, ...(!shown.onDocument && { id: "" }) }),
  resume: () => go({ id: shown.doc?.id ?? "" }),
  summary: async () => (byId("summary").hidden ? show(await post("summary")) : ANYWHERE.resume()),
  find: () => byId("find").focus(),
};
const ON_A_DOCUMENT = {
  up: () => move(-1),
  down: () => move(1),
  finish() {
    if (["checked", "dismissed"].includes(shown.doc.status)) return go({ id: "", after: shown.doc.id });
    return decide("finish", {}, `${shortened(shown.doc.id, 60)} is finished`);
  },
  dismiss: () => decide("dismiss", {}, `${shortened(shown.doc.id, 60)} has no valid answer`),
  reopen: () => decide("reopen", {}, `${shortened(shown.doc.id, 60)} is open again`),
  field: ({ path }) => go({ path }),
  async enter() {
    if (shown.focus.path === null) return ON_A_DOCUMENT.finish();
    await readTyped();
    await readSelection();
    if (reading) return reading.offers[reading.chosen] ? pick(reading.chosen) : say("there is no value to take yet", true);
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
  pick: ({ index }) => pick(Number(index)),
  null: () => decide("null", {}, `${inHand().name} has no value`),
  add() {
    if (inHand().list === null) return say("this field is in no list", true);
    return decide("add", { path: inHand().list }, "an item is added");
  },
  insert: () => (inHand().item === null ? say("this field is in no item of a list", true) : decide("insert", { path: inHand().item }, "an item is inserted")),
  remove: () => (inHand().item === null ? say("this field is in no item of a list", true) : decide("remove", { path: inHand().item }, "an item is removed")),
  type: () => takesText() && startTyping(shown.focus.typed).select(),
  select() {
    if (!takesText()) return;
    reading = { offers: [], hint: "Move with the arrow keys, and hold Shift to select. Ctrl or Option moves by a word." };
    showReading(reading);
    startCaret();
  },
};

const WITHIN_AN_EDIT = ["enter", "cancel", "pick", "up", "down", "type", "undo", "null", "remove"];
const DECISIONS = ["enter", "finish", "dismiss", "pick", "null", "add", "insert", "remove"];

/** `askedAt` is when the key or button was pressed. */
async function act(name, target, askedAt) {
  const isUnseen = () => DECISIONS.includes(name) && shown.onDocument && askedAt < replacedAt + GLANCE_MS;
  if (isUnseen()) return;
  const { focus } = shown;
  if (shown.onDocument && !WITHIN_AN_EDIT.includes(name)) {
    if (!(await settleEdit()) || isUnseen()) return;
    if (name in ON_A_FIELD && shown.focus !== focus) await go({ path: focus.path });
  }
  if (name in ANYWHERE) return ANYWHERE[name](target);
  if (!shown.onDocument) return name === "enter" || name === "cancel" ? ANYWHERE.resume() : null;
  if (name in ON_A_DOCUMENT) return ON_A_DOCUMENT[name](target);
  return shown.focus.path === null ? null : ON_A_FIELD[name](target);
}

const KEYS = {
  Enter: "enter", Escape: "cancel", ArrowUp: "up", ArrowDown: "down", ArrowLeft: "previous", ArrowRight: "next",
  k: "up", j: "down", e: "type", s: "select", n: "null", a: "add", i: "insert", x: "remove", f: "finish", d: "dismiss", u: "undo",
  l: "list", "/": "find", "?": "summary",
};
const isCharacter = (key) => key.length === 1 && key !== " ";

/** Whether the browser should have this key, for the text box or the caret that is in use. */
function isNative(key) {
  if (key === "Enter" || key === "Escape") return false;
  if (reading?.typing) return key !== "ArrowUp" && key !== "ArrowDown";
  return pane.isContentEditable;
}

/** Enter opens the one document that was found, or the one with just this id. */
async function findNow() {
  await act("list");
  const found = [...byId("listing").querySelectorAll("[data-id]")];
  const isPlain = found.length === 1 || found[0]?.dataset.id === byId("find").value.trim();
  return isPlain && !shown.onDocument ? open(found[0].dataset.id) : found[0]?.focus();
}

/** Whether a deciding letter only starts a word: typing "fender" must not finish the document. */
async function startsWord(key, askedAt) {
  if (!/^[fdxnaiul]$/.test(key) || !takesText()) return false;
  await new Promise((done) => setTimeout(done, askedAt + TYPING_MS - performance.now()));
  const next = pressed[1];
  if (!next || next.timeStamp > askedAt + TYPING_MS || next.key === key) return false;
  const isTwoCommands = /^[nai][ef]$/.test(key + next.key); // As in "add an item, and type it".
  return /^\p{Ll}$/u.test(next.key) && !isTwoCommands;
}

async function press(key, askedAt) {
  const box = document.activeElement;
  if (box.id === "find" && key === "Enter") return findNow();
  if (box.id === "find" && key === "Escape") return box.blur();
  if (box.id !== "find" && !isNative(key)) {
    if (key in KEYS && !(await startsWord(key, askedAt))) return act(KEYS[key], {}, askedAt);
    return isCharacter(key) && typeFirst(key);
  }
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
  const scrolls = /^Arrow(Up|Down)$/.test(key) && (!shown.onDocument || (target === pane && pane.matches(":focus-visible")));
  const ours = !native && !scrolls && (key in KEYS || isCharacter(key)) && !(key === "Enter" && target.matches("button"));
  const follows = pressed.length > 0 && (key.length === 1 || key === "Backspace" || key in KEYS);
  if (event.isComposing || !(undoes || (!chord && (ours || follows)))) return;
  event.preventDefault();
  // A key that is held down may move, and never decide.
  if (event.repeat && (waiting || !/^(Arrow|[jk]$)/.test(key))) return;
  pressed.push(event);
  inTurn(() => (undoes ? undo() : press(key, event.timeStamp)));
  work = work.then(() => pressed.shift());
});

addEventListener("click", ({ target, detail, timeStamp }) => {
  const control = target.closest("[data-do]");
  const field = !target.closest(".deciding") && target.closest("[data-path]:not([aria-current])");
  const action = control ? control.dataset.do : field && "field";
  // The first click of two may have put another button under the pointer.
  if (!action || (detail > 1 && !["previous", "next"].includes(action))) return;
  const { focus } = shown;
  const isStale = () => DECISIONS.includes(action) && (shown.focus !== focus || (action === "pick" && !control.isConnected));
  inTurn(() => isStale() || act(action, (control ?? field).dataset, timeStamp));
});

// The pointer or the keyboard on a rival's button brings its place into sight.
for (const kind of ["mouseover", "focusin"]) {
  addEventListener(kind, ({ target }) => {
    const offer = !reading && target.closest?.(".offer");
    if (offer) showRival(Number(offer.dataset.index) + 1);
  });
}

addEventListener("beforeunload", (event) => reading?.source?.typed && event.preventDefault());
addEventListener("input", ({ target }) => inTurn(() => (target.id === "find" ? act("list") : readTyped())));
document.addEventListener("selectionchange", () => getSelection().isCollapsed || inTurn(readSelection));

inTurn(() => go({ id: decodeURIComponent(location.hash.slice(1)) }).catch(() => go({ id: "" })));
