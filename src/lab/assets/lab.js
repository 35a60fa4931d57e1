// Forms are posted to the server, which judges them and sends back escaped HTML to show.

const wide = matchMedia("(min-width: 64rem)");
const showContents = () => (document.querySelector(".contents").open = wide.matches);
wide.addEventListener("change", showContents);
showContents();
startSteppers(document);
if (sessionStorage.enrolled) {
  delete sessionStorage.enrolled;
  carryOnFrom(document.querySelector(".exercise") ?? document.querySelector("main"));
}

/** Whoever uses a keyboard or a screen reader carries on from what is new. */
function carryOnFrom(news) {
  news.tabIndex = -1;
  news.focus();
}

function valuesOf(form, button) {
  const values = {};
  for (const [name, value] of new FormData(form, button)) {
    values[name] = name in values ? `${values[name]} ${value}` : value;
  }
  return values;
}

async function post(action, values) {
  const body = JSON.stringify(values);
  try {
    const headers = { "Content-Type": "application/json" };
    return await (await fetch(action, { method: "POST", headers, body })).json();
  } catch {
    return { error: "the lab has stopped. Copy what you typed, start it again, and open its new address" };
  }
}

function parsed(html) {
  const holder = document.createElement("template");
  holder.innerHTML = html;
  startSteppers(holder.content);
  return holder.content;
}

function replaceForm(form, reply) {
  const fresh = parsed(reply.form).firstElementChild;
  if (reply.keep) {
    for (const field of fresh.querySelectorAll("[name=typed]")) {
      const old = [...form.querySelectorAll("[name=typed]")];
      if (field.matches("[type=radio], [type=checkbox]")) field.checked = old.some((each) => each.checked && each.value === field.value);
      else if (old.length) field.value = old[0].value;
    }
  }
  form.replaceWith(fresh);
  for (const [id, html] of Object.entries(reply.others ?? {})) {
    document.getElementById(id)?.replaceWith(parsed(html));
  }
  carryOnFrom(fresh.querySelector(reply.keep ? ".hints li:last-child" : ".said, .result:not(:empty)") ?? fresh);
}

async function send(form, button) {
  const asked = (form.asked = Symbol());
  const result = form.querySelector(".result");
  form.setAttribute("aria-busy", "true");
  const reply = await post(button?.getAttribute("formaction") ?? form.getAttribute("action"), valuesOf(form, button));
  if (form.asked !== asked) return; // A later keystroke has overtaken this one.
  form.removeAttribute("aria-busy");
  if (reply.error) {
    result.replaceChildren(element("p.error", `${reply.error[0].toUpperCase()}${reply.error.slice(1)}`));
  } else if (reply.reload) {
    sessionStorage.enrolled = "yes";
    location.reload();
  } else if (reply.form) {
    replaceForm(form, reply);
  } else {
    result.replaceChildren(parsed(reply.result));
  }
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!event.target.hasAttribute("aria-busy")) send(event.target, event.submitter);
});

document.addEventListener("input", ({ target }) => {
  if (target.form?.hasAttribute("data-live")) send(target.form);
});

document.addEventListener("click", ({ target }) => {
  if (!target.dataset.fill) return;
  target.form.elements[target.dataset.fill].value = target.value;
  send(target.form);
});

addEventListener("beforeunload", (event) => {
  const boxes = [...document.querySelectorAll(".exercise textarea")];
  if (boxes.some((box) => box.value !== box.defaultValue)) event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  const submits = event.key === "Enter" && (event.ctrlKey || event.metaKey);
  if (submits) event.target.form?.querySelector("button.main:not([type])")?.click();
});

// Tab has to leave a box, for those who use a keyboard. So a new line of code indents itself.
document.addEventListener("beforeinput", (event) => {
  const box = event.target;
  if (event.inputType !== "insertLineBreak" || !box.matches("textarea:not(.prose)")) return;
  const line = box.value.slice(0, box.selectionStart).split("\n").at(-1);
  const indent = line.match(/^[ \t]*/)[0] + (line.endsWith(":") ? "    " : "");
  event.preventDefault();
  document.execCommand("insertText", false, `\n${indent}`); // Unlike setRangeText, it can be undone.
});
