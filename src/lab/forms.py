"""The parts of a form. lab.js posts its values to its `action`, and shows what comes back."""

from collections.abc import Collection, Mapping, Sequence

from ..report.page.markup import Content, Html, el, with_code


def _input(**attributes: object) -> Html:
    return Html(el("input", **attributes).removesuffix("</input>"))


def hidden(**values: object) -> Content:
    return [_input(type="hidden", name=name, value=value) for name, value in values.items()]


def line(name: str, label: Content, value: str = "") -> Content:
    box = _input(
        name=name, value=value, autocomplete="off", autocapitalize="off", spellcheck="false"
    )
    return el("label.field", el("span", label), box)


def slider(name: str, label: Content, percent: int) -> Content:
    return el("label.field", el("span", label), _input(type="range", name=name, value=percent))


def text_box(name: str, label: Content, value: str, rows: int, *, prose: bool = False) -> Content:
    # Escaped by hand: `el` would spell out a tab, and the learner's file would come back changed.
    text = Html("\n" + value.replace("&", "&amp;").replace("<", "&lt;"))
    plain = {} if prose else {"spellcheck": "false", "autocapitalize": "off"}
    box = el("textarea.prose" if prose else "textarea", text, name=name, rows=rows, **plain)
    return el("label.field", el("span", label), box)


def choice(
    name: str,
    legend: Content,
    options: Sequence[str],
    *,
    chosen: Collection[str] = (),
    several: bool = False,
    meanings: Mapping[str, str] | None = None,
) -> Content:
    """Several that are ticked arrive as one text, with spaces between."""

    def option(value: str) -> Content:
        state = {"checked": ""} if value in chosen else {}
        box = _input(type="checkbox" if several else "radio", name=name, value=value, **state)
        return el(
            "label", box, el("span", value), meanings and el("small", with_code(meanings[value]))
        )

    return el(
        "fieldset.explained" if meanings else "fieldset", el("legend", legend), map(option, options)
    )


def button(words: str, action: str | None = None, **more: object) -> Content:
    """With an `action` of its own, it is not the form's main button."""
    if action:
        return el("button", words, formaction=action, **more)
    return el("button.main", words, **more)


def result(*content: Content) -> Content:
    return el("div.result", content, role="status")
