// Forms are posted to the server, which judges them and sends back escaped HTML to show.

const wide = matchMedia("(min-width: 64rem)");
const showContents = () => (document.querySelector(".contents").open = wide.matches);
wide.addEventListener("change", showContents);
showContents();
startSteppers(document);
const folded = document.querySelector("details.more:has(:target)");
if (folded) folded.open = true;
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

/** Whether a form holds something that was typed or ticked, and not yet saved. */
function isEdited(form) {
  const changed = (field) =>
    field.matches("[type=radio], [type=checkbox]") ? field.checked : field.value !== field.defaultValue;
  return form.hasAttribute("data-unsaved") || [...form.querySelectorAll("[name=typed]")].some(changed);
}

function replaceForm(form, reply) {
  const fresh = parsed(reply.form).firstElementChild;
  fresh.toggleAttribute("data-unsaved", Boolean(reply.unsaved));
  // Whatever was typed while the server was working stays in the box.
  const [before, after] = [form, fresh].map((each) => each.querySelector("textarea[name=typed]"));
  if (before && after && before.value !== form.sent.typed) after.value = before.value;
  form.replaceWith(fresh);
  for (const [id, html] of Object.entries(reply.others ?? {})) {
    const other = document.getElementById(id);
    if (other && !isEdited(other)) other.replaceWith(parsed(html));
  }
  carryOnFrom(fresh.querySelector(".said, .result:not(:empty)") ?? fresh);
}

function showHints(form, reply) {
  form.querySelector(".hints").replaceWith(parsed(reply.hints));
  if (!reply.more) form.querySelector("[formaction=hint]").remove();
  carryOnFrom(form.querySelector(".hints li:last-child"));
}

async function send(form, button) {
  const asked = (form.asked = Symbol());
  const result = form.querySelector(".result");
  form.setAttribute("aria-busy", "true");
  form.sent = valuesOf(form, button);
  const reply = await post(button?.getAttribute("formaction") ?? form.getAttribute("action"), form.sent);
  if (form.asked !== asked) return; // A later keystroke has overtaken this one.
  form.removeAttribute("aria-busy");
  if (reply.error) {
    result.replaceChildren(element("p.error", `${reply.error[0].toUpperCase()}${reply.error.slice(1)}`));
  } else if (reply.reload) {
    sessionStorage.enrolled = "yes";
    location.reload();
  } else if (reply.hints) {
    showHints(form, reply);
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
  const written = [...document.querySelectorAll(".exercise:has(.field)")];
  if (written.some(isEdited)) event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  if (event.ctrlKey || event.metaKey) {
    event.preventDefault();
    event.target.form?.querySelector("button.main:not([type])")?.click();
  } else if (event.target.matches("[type=checkbox], .exercise [type=radio]")) {
    event.preventDefault(); // It ticks the box. The browser would send an answer that has one try.
    event.target.click();
  }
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
