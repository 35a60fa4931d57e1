// Walking through recorded tokens. What is struck out was decided before it got here.

function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...children);
  return node;
}

const visible = (text) =>
  text === "" ? "(end)" : text.replaceAll(" ", "␣").replaceAll("\n", "↵").replace(/\p{C}/gu, "□");

function percent(share) {
  if (share > 0.999) return ">99.9%";
  return share < 0.001 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

class Side {
  constructor(node) {
    const { start, steps } = JSON.parse(node.dataset.trace);
    this.node = node;
    this.start = start;
    this.steps = steps.map(([text, taken, rows]) => {
      const candidates = rows.map(([, text, probability, allowed]) => ({ text, probability, allowed }));
      return { text, taken, candidates, overruled: candidates[0].allowed === false };
    });
  }

  /** Place 0 is where the scene starts, so that two answers of different lengths line up. */
  at(place) {
    return this.steps[this.start + place];
  }

  show(place) {
    const step = this.at(place);
    const written = this.steps.slice(0, Math.max(0, this.start + place));
    const tokens = this.node.querySelector(".tokens div");
    tokens.replaceChildren(...written.map((each) => element(each.overruled ? "span.overruled" : "span", each.text)));
    if (step) tokens.append(element("mark", "?"));
    const rows = step?.candidates.map((each, rank) => this.row(each, rank === step.taken)) ?? [];
    this.node.querySelector(".candidates").replaceChildren(...rows);
    const outside = written.length ? "This answer has ended." : "This answer has not begun.";
    this.node.querySelector(".told").replaceChildren(...(step ? this.told(step) : [outside]));
  }

  row({ text, probability, allowed }, taken) {
    const struck = allowed === false;
    const bar = element("i");
    bar.style.width = `${100 * probability}%`;
    return element(
      taken ? "tr.taken" : struck ? "tr.struck" : "tr",
      element("th", element(struck ? "s" : "span", element("code", visible(text)))),
      element("td.chance", bar),
      element("td", percent(probability)),
      element("td", taken ? "written" : struck ? "struck out" : allowed === null ? "not known" : ""),
    );
  }

  told({ taken, candidates, overruled }) {
    const [wanted, written] = [candidates[0], candidates[taken]].map(({ text }) => element("code", visible(text)));
    if (!overruled) return ["The model's first choice, ", written, ", is written."];
    return [element("b", "Overruled. "), "The model wants ", wanted, ". The likeliest token that the grammar allows is ", written, "."];
  }
}

function startStepper(node) {
  const sides = [...node.querySelectorAll(".side")].map((side) => new Side(side));
  const first = -Math.max(...sides.map((side) => side.start));
  const last = Math.max(...sides.map((side) => side.steps.length - side.start - 1));
  const slider = Object.assign(element("input"), { type: "range", min: first, max: last, value: 0 });
  slider.setAttribute("aria-label", "Place in the answer");
  const overruled = [];
  for (let place = first; place <= last; place++) {
    if (sides.some((side) => side.at(place)?.overruled)) overruled.push(place);
  }
  const moves = {
    back: (place) => place - 1,
    next: (place) => place + 1,
    overruled: (place) => overruled.find((each) => each > place) ?? overruled[0] ?? place,
  };
  const show = () => sides.forEach((side) => side.show(slider.valueAsNumber));
  const move = (name) => {
    slider.value = moves[name](slider.valueAsNumber);
    show();
  };
  const controls = node.querySelector(".controls");
  controls.append(slider);
  controls.querySelector("[data-move=overruled]").disabled = !overruled.length;
  slider.addEventListener("input", show);
  controls.addEventListener("click", ({ target }) => target.dataset.move && move(target.dataset.move));
  controls.addEventListener("keydown", ({ key, target }) => {
    const name = { ArrowLeft: "back", ArrowRight: "next" }[key];
    if (name && target !== slider) move(name);
  });
  show();
}

function startSteppers(root) {
  root.querySelectorAll(".stepper").forEach(startStepper);
}
