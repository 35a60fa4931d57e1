// The fields of a document, the card of the one in hand, and the summary.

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
  if (part.value !== null) return el("code", shortened(part.value, 2000));
  return part.state === "heading" ? null : el("span.quiet", "not given");
}

function showFields(doc, focus) {
  const rows = doc.parts.map((part) => {
    const inHand = part.path === focus.path;
    const line = el("div.line", el("bdi.name", part.name.split(/(?<=_)/).map((word) => [word, el("wbr")])), el("span.given", valueOf(part)), toned(STATES[part.state]));
    const row = el(`li.${part.state}`, { "data-path": part.path, tabindex: -1, "aria-current": inHand || null }, line, inHand && card(part, focus));
    row.style.setProperty("--depth", Math.min(part.depth, 5));
    return row;
  });
  const remarks = doc.remarks.map((remark) => el("p.notice", sentence(remark)));
  fill(byId("fields"), remarks, el("ul", rows), ending(doc, focus.path === null));
}

function card(part, focus) {
  const takesText = part.kind === "value" || focus.adds;
  const actions = [
    focus.confirmable && button("enter", part.kind === "list" ? "No item is missing" : "Confirm", "Enter", "button.main"),
    takesText && button("type", "Type", "e"),
    takesText && button("select", "Select", "s", "button.keys"),
    focus.nothing && button("null", focus.nothing, "n"),
    part.list !== null && button("add", "Add item", "a"),
    part.item !== null && button("remove", "Remove item", "x"),
  ];
  return el(
    "div.deciding",
    focus.description && el("p.quiet", focus.description),
    focus.why && el("p.why", focus.why, " ", el("code.quiet", focus.reason)),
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
      offer.source && el("small", offer.source),
    ),
  );
}

/** What typed or selected text reads as, in place of the rivals. */
function showReading(reading, adds) {
  const { offers, refusal, hint, chosen = 0 } = reading;
  const several = offers.length > 1;
  const said = several ? `That can be read in ${offers.length} ways. Choose with ${reading.typing ? "↑ and ↓" : "its number"}.` : hint;
  const keys = reading.typing || !several ? offers.map((_, index) => index === chosen && "Enter") : undefined;
  fill(
    byId("offers"),
    refusal ? el("p.error", sentence(refusal)) : said && el("p.quiet", said),
    offerList(offers, adds, keys),
    button("cancel", "Cancel", "Esc"),
  );
  byId("actions").hidden = true;
}

function ending(doc, inHand) {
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
      doc.status !== "dismissed" && button("dismiss", "It has no valid answer", "d"),
    ),
  );
}

function showProgress({ cleared, total, trouble }) {
  fill(byId("count"), `${spelled(cleared)} of ${spelled(total)} finished`);
  Object.assign(byId("cleared"), { max: total || 1, value: total ? cleared : 1 });
  fill(byId("trouble"), trouble).hidden = !trouble;
}

function showSummary(summary) {
  const left = summary.total - summary.cleared;
  const [log, ...results] = summary.files.map((file) => el("code", file));
  fill(
    byId("standing"),
    el("h1", left ? `${spelled(left)} ${left === 1 ? "document is" : "documents are"} waiting` : "The queue is clear"),
    left > 0 && button("resume", "Carry on", "Enter", "button.main"),
    el("p", "Your decisions are in ", log, ". The results in ", results[0], " and ", results[1], " follow them."),
    summary.lapsed && el("p.notice", summary.lapsed),
    el("h2", "How far to trust what was accepted"),
    el("p", { id: "bound" }, summary.bound),
    summary.command && [
      el("h2", "Teach the next run"),
      el("p", "Your finished documents work as examples. Give this command where you gave the first, for these documents or with new ones:"),
      el("pre", { id: "command" }, summary.command),
    ],
  );
}
