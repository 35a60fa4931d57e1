// Drawing the page: a document's fields, the card of the one in hand, the list and the summary.

const STATES = {
  open: ["review", "to decide"],
  confirmed: ["correct", "confirmed"],
  corrected: ["correct", "corrected"],
  passed: ["valid", "passed"],
};
const STATUSES = {
  review: ["review", "in doubt"],
  failed: ["failed", "failed"],
  drawn: ["review", "spot check"],
  accept: ["valid", "accepted"],
  checked: ["correct", "finished"],
  dismissed: ["correct", "dismissed: it has no valid answer"],
};

const toned = (words) => words && el(`span.badge.${words[0]}`, words[1]);
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}`;
const button = (action, label, key, style = "button") => el(style, { "data-do": action }, label, key && el("kbd", key));

function valueOf(part) {
  if (part.count !== null) return el("span.quiet", `${spelled(part.count)} ${part.count === 1 ? "item" : "items"}`);
  if (part.value !== null) return [el("code", shortened(part.value, 2000)), part.words && el("small", part.words)];
  return part.state === "heading" ? null : el("span.quiet", "not given");
}

const nameOf = (part) => el("bdi.name", part.name.split(/(?<=_)/).map((word) => [word, el("wbr")]));
const selectable = (part, focus) => ({ "data-path": part.path, tabindex: -1, "aria-current": part.path === focus.path || null });

function showFields(doc, focus) {
  const rows = [];
  for (let at = 0; at < doc.parts.length; at += 1) {
    const part = doc.parts[at];
    const line = el("div.line", nameOf(part), el("span.given", valueOf(part)), toned(STATES[part.state]));
    const row = el(`li.${part.state}`, selectable(part, focus), line, part.path === focus.path && card(part, focus));
    row.style.setProperty("--depth", Math.min(part.depth, 5));
    rows.push(row);
    const items = tableItems(doc.parts, at);
    if (items.length) rows.push(el("li.items", itemTable(items, focus)));
    at += items.flat().length;
  }
  const remarks = doc.remarks.map((remark) => el("p.notice", sentence(remark)));
  fill(byId("fields"), remarks, el("ul", rows), ending(doc, focus.path === null));
}

/** If the part at this index is a list of flat objects, the parts of each: [item, ...its values]. */
function tableItems(parts, at) {
  const items = [];
  for (let next = at + 1; parts[at].kind === "list" && parts[next]?.depth > parts[at].depth; next += 1) {
    const part = parts[next];
    const below = part.depth - parts[at].depth;
    if (below === 1 && part.kind === "group") items.push([part]);
    else if (below === 2 && part.kind === "value") items.at(-1).push(part);
    else return [];
  }
  return items;
}

/** The card of the cell in hand goes under its row. */
function itemTable(items, focus) {
  const columns = new Map(items.flatMap((parts) => parts.slice(1)).map((part) => [part.name, part]));
  const cell = (tag, part, ...content) => el(`${tag}.${part.state}`, selectable(part, focus), content);
  const rows = items.map(([item, ...values]) => {
    const cells = [...columns.keys()].map((name) => {
      const part = values.find((each) => each.name === name);
      if (!part) return el("td");
      const [tone, state] = STATES[part.state] ?? [];
      const mark = part.state !== "passed" && tone && el(`span.badge.${tone}`, { title: state, "aria-label": state, role: "img" });
      return cell("td", part, mark, el("span.given", valueOf(part)));
    });
    const inHand = [item, ...values].find((part) => part.path === focus.path);
    const under = inHand && el("tr.card", el("td", { colspan: columns.size + 1 }, card(inHand, focus)));
    return [el("tr", cell("th", item, item.name), cells), under];
  });
  const head = el("tr", el("td"), [...columns.values()].map((part) => el("th", { scope: "col" }, nameOf(part))));
  return el("div.scroll", el("table", el("thead", head), el("tbody", rows)));
}

function card(part, focus) {
  const takesText = part.kind === "value" || focus.adds;
  const actions = [
    focus.confirmable && button("enter", part.kind === "list" ? "No item is missing" : "Confirm", "Enter", "button.main"),
    takesText && button("type", "Type", "e"),
    takesText && button("select", "Select", "s", "button.keys"),
    focus.nothing && button("null", focus.nothing, "n"),
    part.list !== null && button("add", "Add item", "a"),
    part.item !== null && button("insert", "Insert above", "i"),
    part.item !== null && button("remove", "Remove item", "x"),
  ];
  return el(
    "div.deciding",
    focus.description && el("p.quiet", focus.description),
    focus.why && el("p.why", { title: focus.reason }, focus.why),
    focus.was && el("p.quiet", "The model said ", el("code", shortened(focus.was, 300))),
    el("input", { id: "typed", hidden: "", autocomplete: "off", autocapitalize: "off", "aria-label": `A value for ${part.name}` }),
    el("div", { id: "offers", "aria-live": "polite" }, offerList(focus.rivals, focus.adds)),
    el("div.controls", { id: "actions" }, actions),
  );
}

function offerList(offers, adds, keys = offers.map((_, index) => String(index + 1))) {
  return offers.map((offer, index) =>
    el(
      "button.offer",
      { "data-do": "pick", "data-index": index },
      keys[index] && el("kbd", keys[index]),
      adds && "Add ",
      el("code", shortened(offer.value, 300)),
      offer.words && el("small.words", offer.words),
      offer.source && el("small", offer.source),
    ),
  );
}

/** What typed or selected text reads as, in place of the rivals. */
function showReading(reading, adds) {
  const { offers, refusal, hint, chosen = 0 } = reading;
  const several = offers.length > 1;
  const said = hint ?? (several && `That can be read in ${offers.length} ways. Choose with ↑ and ↓.`);
  const keys = offers.map((_, index) => index === chosen && "Enter");
  fill(
    byId("offers"),
    refusal ? el("p.error", sentence(refusal)) : said && el("p.quiet", said),
    offerList(offers, adds, keys),
    button("cancel", "Cancel", "Esc"),
  );
  byId("actions").hidden = true;
}

function ending(doc, inHand) {
  if (doc.status === "dismissed") {
    const controls = el("div.controls", button("finish", "Next", "Enter", "button.main"), button("reopen", "Reopen it"));
    return el("div.ending", { tabindex: -1, "aria-current": true }, controls);
  }
  const open = doc.parts.filter((part) => part.state === "open").length;
  const label = open ? "Confirm the rest and finish" : doc.status === "checked" ? "Next" : "Finish";
  const advice = open || doc.status === "checked" ? null : "Nothing is in doubt now. Look the values over once more.";
  return el(
    "div.ending",
    { tabindex: -1, "aria-current": inHand || null },
    advice && el("p", advice),
    el(
      "div.controls",
      button("finish", label, inHand ? "Enter" : "f", inHand ? "button.main" : "button"),
      button("dismiss", "It has no valid answer", "d"),
    ),
  );
}

function showProgress({ cleared, total, trouble }) {
  fill(byId("count"), `${spelled(cleared)} of ${spelled(total)} finished`);
  Object.assign(byId("cleared"), { max: total || 1, value: total ? cleared : 1 });
  fill(byId("trouble"), trouble).hidden = !trouble;
}

function showListing({ documents, more }) {
  const rows = documents.map(({ id, status, start, why }) =>
    el("li", el("button", { "data-do": "open", "data-id": id }, el("bdi", shortened(id, 80)), toned(STATUSES[status]), el("small", why ?? start))),
  );
  fill(byId("listing"), el("h1", "Documents"), rows.length ? el("ul", rows) : el("p", "No id or text has that."), more && button("more", "Show more"));
}

function showSummary(summary) {
  const left = summary.total - summary.cleared;
  const [log, ...results] = summary.files.map((file) => el("code", file));
  fill(
    byId("standing"),
    el("h1", left ? `${spelled(left)} ${left === 1 ? "document is" : "documents are"} waiting` : "The queue is clear"),
    left > 0 && button("resume", "Carry on", "Enter", "button.main"),
    el("p", "Your decisions are in ", log, ". The results in ", results[0], " and ", results[1], " now hold them."),
    summary.lapsed && el("p.notice", summary.lapsed),
    el("h2", "How far to trust what was accepted"),
    el("p", { id: "bound" }, summary.bound),
    summary.changed.length > 0 && [
      el("p", `Accepted documents that you have changed: ${spelled(summary.changed.length)}. Only those that were drawn count for the bound.`),
      el("div.controls", { id: "changed" }, summary.changed.slice(0, 50).map((id) => el("button", { "data-do": "open", "data-id": id }, shortened(id, 40)))),
    ],
    summary.teaches && [
      el("h2", "Teach the next run"),
      el("p", "Your finished documents are labels. They teach the next run in this folder, and choose its threshold. Add your new documents, and give the command that made these results again."),
    ],
  );
}
