// Wiring: clicks and keys change the address, and the address is what gets drawn.

const dialog = byId("detail");
let documents = [];
let listedView = null;
let returningTo = null; // The address to keep while a closed document leaves the history.
let openedId = null;
let pressedOn = null;

function draw() {
  const view = currentView();
  const listing = address({ ...view, doc: null, mode: null });
  if (listing !== listedView) {
    documents = selected(view);
    drawListing(view, documents);
    listedView = listing;
  }
  if (byId("search").value !== view.q) byId("search").value = view.q;
  byId("sort").value = view.sort ?? "corpus";
  const doc = DATA.documents.find(({ id }) => id.toWellFormed() === view.doc);
  if (doc) open(view, doc);
  else if (dialog.open) closed();
  if (view.doc && !doc) fill(byId("count"), `This report has no document ${view.doc}.`);
}

function open(view, doc) {
  const at = documents.indexOf(doc);
  const onTab = document.activeElement.matches(".tabs a");
  drawDetail(view, doc);
  fill(byId("position"), at >= 0 && `${spelled(at + 1)} of ${spelled(documents.length)}`);
  byId("previous").disabled = at <= 0;
  byId("next").disabled = at < 0 || at === documents.length - 1;
  if (!dialog.open) {
    dialog.showModal();
    // Not by autofocus, which races with a key pressed while the page loads.
    byId("opened").focus();
  }
  if (doc.id !== openedId) byId("opened").scrollTo(0, 0);
  openedId = doc.id;
  // Redrawing removes or disables whatever had the focus.
  if (onTab) dialog.querySelector(".tabs [aria-current]").focus();
  else if (!dialog.querySelector(":focus:enabled")) byId("opened").focus();
  // In a long text, the doubt is what the reader came for.
  if (!onTab) dialog.querySelector("mark.doubt")?.scrollIntoView({ block: "nearest" });
}

/** However a document is closed, Back included, the keyboard returns to its row. */
function closed() {
  dialog.close();
  const links = [...byId("listing").querySelectorAll("th a")];
  links.find((link) => new URLSearchParams(link.hash.slice(1)).get("doc") === openedId.toWellFormed())?.focus();
  openedId = null;
}

/** An entry that is added here has a state, which says that the one before it is this page's too. */
function visit(href, { replace = false } = {}) {
  returningTo = null;
  if (replace) history.replaceState(history.state, "", href);
  else history.pushState({ added: true }, "", href);
  draw();
}

const go = (changes, how) => visit(address({ ...currentView(), ...changes }), how);

function step(by) {
  const at = documents.findIndex(({ id }) => id.toWellFormed() === currentView().doc);
  if (at < 0 || !documents[at + by]) return;
  go({ doc: documents[at + by].id, page: Math.floor((at + by) / PAGE_SIZE) + 1 }, { replace: true });
}

/** Closing takes back the entry that opening added, so that Back goes to what came before. */
function close() {
  if (currentView().doc == null) return;
  go({ doc: null, mode: null }, { replace: true });
  if (history.state?.added) {
    returningTo = location.hash;
    history.back();
  }
}

function travelled() {
  if (returningTo) {
    // Stepping through documents may have turned the table's page.
    visit(returningTo, { replace: true });
    setTimeout(() => document.querySelector("#listing a:focus")?.scrollIntoView({ block: "nearest" }));
    return;
  }
  draw();
  // Back from a filter returns the keyboard to the figure that was selected.
  const left = history.state?.left;
  if (left && !dialog.open) [...document.querySelectorAll("main a")].find((link) => link.getAttribute("href") === left)?.focus();
}

function reveal(section) {
  section.focus({ preventScroll: true });
  section.scrollIntoView();
}

function clicked(event) {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  const link = event.target.closest("a");
  const cell = event.target.closest("#listing tbody td, #listing tbody th");
  if (link) {
    event.preventDefault();
    const href = link.getAttribute("href");
    if (link.closest("nav")) return reveal(byId(href.slice(1)));
    if (!dialog.open) history.replaceState({ ...history.state, left: link.closest("#listing") ? null : href }, "");
    visit(href, { replace: dialog.open || href === location.hash });
    if (!dialog.open) reveal(byId("documents"));
  } else if (cell && getSelection().isCollapsed) {
    const hash = cell.parentNode.querySelector("a")?.hash;
    if (hash) go({ doc: new URLSearchParams(hash.slice(1)).get("doc"), mode: cell.dataset.mode });
  }
}

/** Not on `click`, which also comes after a drag that began or ended in the document. */
function released({ target, button }) {
  if (button === 0 && target === dialog && pressedOn === dialog) close();
}

function pressed(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  const by = { j: 1, k: -1 }[event.key];
  if (by && dialog.open) step(by);
  else if (by) {
    const links = [...byId("listing").querySelectorAll("th a")];
    links[links.indexOf(document.activeElement) + by]?.focus();
  } else if (event.key === "/" && !dialog.open) byId("search").focus();
  else return;
  event.preventDefault();
}

async function share({ target }) {
  try {
    await navigator.clipboard.writeText(location.href);
    target.textContent = "Copied";
  } catch {
    target.textContent = "Copy the address bar";
  }
  setTimeout(() => (target.textContent = "Copy link"), 2000);
}

function switchTheme() {
  const { dataset } = document.documentElement;
  dataset.theme ??= matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = dataset.theme === "dark" ? "light" : "dark";
}

function addFilter({ target }) {
  const key = target.value;
  target.value = "";
  if (key) go({ only: [...new Set([...currentView().only, key])], page: 1 });
}

function turnPage({ target }) {
  go({ page: Number(target.value) });
  reveal(byId("documents"));
}

fill(byId("sort"), Object.entries(ORDERS).map(([value, { label }]) => el("option", { value }, label)));
byId("menus").onchange = addFilter;
byId("sort").onchange = ({ target }) => go({ sort: target.value, page: 1 });
byId("search").oninput = ({ target }) => go({ q: target.value, page: 1 }, { replace: true });
byId("earlier").onclick = byId("later").onclick = turnPage;
byId("previous").onclick = () => step(-1);
byId("next").onclick = () => step(1);
byId("close").onclick = dialog.oncancel = close;
byId("theme").onclick = switchTheme;
for (const button of document.querySelectorAll(".share")) button.onclick = share;
addEventListener("click", clicked);
addEventListener("keydown", pressed);
addEventListener("mousedown", ({ target }) => (pressedOn = target));
addEventListener("mouseup", released);
addEventListener("popstate", travelled);
addEventListener("beforeprint", () => dialog.open || drawListing(currentView(), documents, { whole: true }));
addEventListener("afterprint", () => dialog.open || drawListing(currentView(), documents));

drawMenus();
draw();
if (location.hash.includes("=")) byId("documents").scrollIntoView();
