// The table of documents. Only one page of it is in the DOM, unless it is being printed.

const PAGE_SIZE = 20;
const MOST_VALUES = 8;
const MOST_COLUMNS_WITH_NOTES = 4;

function drawListing(view, documents, { whole = false } = {}) {
  const pages = Math.max(1, Math.ceil(documents.length / PAGE_SIZE));
  const page = Math.min(view.page, pages);
  const first = (page - 1) * PAGE_SIZE;
  const shown = whole ? documents : documents.slice(first, first + PAGE_SIZE);
  const header = ["Document", "Text", ...DATA.columns];
  if (HAS_RESULTS) header.splice(2, 0, "Values");
  fill(byId("listing").tHead, el("tr", header.map((name) => el("th", { scope: "col" }, name))));
  const nothing = el("tr", el("td.quiet", { colspan: header.length }, "No document matches."));
  fill(byId("listing").tBodies[0], shown.length ? shown.map((doc) => listed(view, doc, whole)) : nothing);
  const sought = view.q.trim() && [", with “", el("bdi", view.q.trim()), "”"];
  fill(byId("count"), `${spelled(documents.length)} of ${spelled(DATA.documents.length)} documents`, sought);
  fill(byId("chips"), view.only.map((key) => chip(view, key)));
  fill(byId("range"), `${spelled(first + 1)} to ${spelled(first + shown.length)}`);
  byId("pages").hidden = pages === 1;
  byId("earlier").disabled = page === 1;
  byId("later").disabled = page === pages;
  byId("earlier").value = page - 1;
  byId("later").value = page + 1;
}

/** The lists above the table. Choosing in one adds a filter, as a click on a figure does. */
function drawMenus() {
  const menus = Map.groupBy(FILTERS, ([, { menu }]) => menu);
  const shown = ["Verdict", "Doubt", "Outcome", "Cause", "Field", "Family"].filter((name) => menus.has(name));
  fill(byId("menus"), shown.map((name) => {
    const options = menus.get(name).map(([key, { label, members }]) => el("option", { value: key }, `${label} (${spelled(members.length)})`));
    return el("select", { "aria-label": `Filter by ${name}`, name }, el("option", { value: "" }, `${name}…`), options);
  }));
}

function chip(view, key) {
  const label = FILTERS.get(key)?.label ?? `${key} (not in this report)`;
  const href = address({ ...view, page: 1, only: view.only.filter((other) => other !== key) });
  return el("a.chip", { href, title: "Remove this filter" }, el("bdi", label), " ×");
}

function listed(view, doc, whole) {
  const cut = (text, most) => (whole ? text : shortened(text, most));
  const href = address({ ...view, doc: doc.id, mode: null });
  return el(
    "tr",
    el("th", { scope: "row" }, el("a", { href }, cut(doc.id, 80)), el("small", doc.family)),
    el("td.excerpt", el("div", { dir: "auto" }, shortened(doc.text ?? "Not saved.", 300))),
    HAS_RESULTS && el("td.values", valuesOf(doc.answers[0], whole ? Infinity : MOST_VALUES, cut)),
    doc.answers.map((answer, column) =>
      el("td.answer", { "data-mode": DATA.columns[column] }, summaryOf(answer, cut)),
    ),
  );
}

function summaryOf(answer, cut) {
  if (!answer) return el("span.quiet", "no answer");
  return [badge(answer.status), DATA.columns.length <= MOST_COLUMNS_WITH_NOTES && el("small", cut(answer.note, 200))];
}

function valuesOf(answer, most, cut) {
  let fields = answer?.fields ?? [];
  // What is in doubt must not be among what is cut.
  if (fields.length > most) fields = fields.toSorted((a, b) => !a.doubtful - !b.doubtful);
  const shown = fields.slice(0, most).map((field) =>
    el(
      field.doubtful ? "span.pair.doubtful" : "span.pair",
      el("bdi.quiet", cut(field.path, 40)),
      " ",
      el("code", cut(field.value ?? "(no key)", 40)),
    ),
  );
  return [shown, fields.length > most && el("span.quiet", `and ${fields.length - most} more`)];
}
