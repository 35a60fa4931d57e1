// A view is what the address says after `#`, so every view can be shared and Back works.

const DATA = JSON.parse(byId("data").textContent);
const RESULT = "Result"; // The first column, in a run that has the results of `extract` or `verify`.
const HAS_RESULTS = DATA.columns[0] === RESULT;
const ORDERS = {
  corpus: { label: "Corpus order", rank: () => 0 },
  slow: { label: "Slowest first", rank: (doc) => -Math.max(...doc.answers.map((a) => a?.ms ?? 0)) },
};
if (HAS_RESULTS) {
  const place = (doc) => ["failed", "review", "accept"].indexOf(doc.answers[0]?.status);
  ORDERS.doubt = { label: "Doubtful first", rank: place };
}
const FILTERS = new Map(DATA.filters.map(([key, label, members, menu]) => [key, { label, members, menu }]));

function currentView() {
  const given = new URLSearchParams(location.hash.slice(1));
  return {
    only: [...new Set(given.getAll("only"))],
    q: given.get("q") ?? "",
    sort: Object.hasOwn(ORDERS, given.get("sort")) ? given.get("sort") : null,
    page: Math.max(1, parseInt(given.get("page")) || 1),
    doc: given.get("doc"),
    mode: given.get("mode"),
  };
}

function address({ only, page, ...rest }) {
  const query = new URLSearchParams(only.map((key) => ["only", key]));
  for (const [name, value] of Object.entries({ ...rest, page: page > 1 && page })) {
    if (value) query.set(name, value);
  }
  return `#${String(query) || "all"}`;
}

/** The documents of a view, in its order. A filter that this page lacks matches nothing. */
function selected(view) {
  const sets = view.only.map((key) => new Set(FILTERS.get(key)?.members));
  const { rank } = ORDERS[view.sort ?? "corpus"];
  return DATA.documents
    .filter((_, index) => sets.every((set) => set.has(index)))
    .filter(matches(view.q))
    .sort((a, b) => rank(a) - rank(b));
}
