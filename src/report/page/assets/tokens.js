// An answer as it was generated, with each override and what the model preferred.

function tokensOf(answer) {
  if (!answer.tokens) return [];
  const inValue = new Map(answer.forced);
  const tokens = answer.tokens.map(([text, chance, top, topChance], index) => {
    return { text, chance, top, topChance, field: inValue.get(index) };
  });
  const byCode = (token) => answer.derived != null && token.chance == null;
  const overrides = tokens.filter((token) => token.top != null);
  const name = answer.sampled ? "not the first choice" : "forced";
  return [
    el("h3", "Tokens"),
    el("pre.tokens", tokens.map((token) => tokenOf(token, byCode(token)))),
    el(
      "p.legend",
      overrides.length
        ? [
            el("span", el("span.token.forced.inside", "boxed"), ` ${name}, in or ending a value`),
            el("span", el("span.token.forced", "dashed"), ` ${name}, in a key or layout`),
            el("span", el("s", "above"), " what the model preferred"),
          ]
        : el("span", tokens.some((token) => token.chance != null)
          ? "Every token with a probability was the model's first choice."
          : "No token has a probability."),
      tokens.some(byCode) && el("span", el("span.token.code", "italic"), " written by code"),
    ),
    overrides.length && tokenTable(overrides),
    el("details", el("summary", "Every token's probability"), tokenTable(tokens)),
  ];
}

function tokenOf(token, byCode) {
  const title = token.chance == null ? null : `p ${probability(token.chance)}`;
  const text = token.text === "" ? "⟨end⟩" : token.text;
  if (token.top == null) return el(byCode ? "span.token.code" : "span.token", { title }, text);
  const kind = token.field == null ? "span.token.forced" : "span.token.forced.inside";
  const written = el(kind, { title }, text.replaceAll("\n", "↵"));
  return [el("ruby", written, el("rt", el("s", named(token.top)))), text.includes("\n") && "\n"];
}

function tokenTable(tokens) {
  const rows = tokens.map((token) => [
    el("code", named(token.text)),
    probability(token.chance),
    token.top != null && el("code", named(token.top)),
    probability(token.topChance),
    token.top != null && el("bdi", token.field ?? "key or layout"),
  ]);
  return grid(["Written", "p", "Preferred", "p", "Where"], rows);
}

const named = (text) => (text === "" ? "⟨end⟩" : text.replaceAll("\n", "↵").replaceAll(" ", "␣"));

function probability(logprob) {
  if (logprob == null) return "";
  const chance = Math.exp(logprob);
  return chance < 0.001 ? chance.toExponential(0) : chance.toFixed(3);
}
