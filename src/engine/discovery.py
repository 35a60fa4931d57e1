"""Finding out what a server is, which model answers there and what it can do, by asking it."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from ..plumbing.errors import InputError, WorkError
from ..plumbing.waiting import time_left
from . import kinds, names, ollama, trial
from .dialect import ServerDialect
from .failures import AccountFault, CallError
from .http import Body, Client
from .replies import COMPLETIONS, FEW_TOKENS
from .server import ASK_SECONDS, LOAD_SECONDS, UNAVAILABLE, Server, props_page

_OWNERS = {"vllm": kinds.VLLM, "organization_owner": kinds.LM_STUDIO}
_NO_PAGE = (200, 404, 405)


def wait_until_ready(
    client: Client, *, to_listen: float, to_load: float, check: Callable[[], None] = lambda: None
) -> None:
    """Wait `to_listen` seconds for any answer, and `to_load` while it says that it is loading."""
    started = time.monotonic()
    while True:
        try:
            client.call_once("/health", timeout=ASK_SECONDS)
            return
        except CallError as error:
            if error.status not in UNAVAILABLE:  # Any other answer, 404 too, shows that it is up.
                return
            check()
            patience = to_load if error.status == 503 else to_listen
            if time.monotonic() - started > patience or not time_left():
                raise WorkError(f"no server is ready at {client.url}: {error}") from None
        time.sleep(0.1)


def identify(client: Client, wanted: str | None = None) -> Server:
    client.route = None
    props, why_no_props = _page(client, "/props")
    version = None if "model_path" in props else _page(client, "/api/version")[0].get("version")
    tags = _page(client, "/api/tags")[0] if version else {}
    if "model_path" not in props and props.get("role") != "router" and "models" not in tags:
        return _first_that_answers(client, wanted, "Unexpected endpoint" in why_no_props)
    client.api_path = next(path for path in client.api_paths if path.endswith("/v1"))
    models = _listed(client)
    name = _name_among(client, wanted, models)
    if "models" in tags:
        return _ollama(client, name, str(version), _entries(tags, "models", "name"))
    if props.get("role") == "router":
        return _behind_router(client, name, models)
    return _alone(client, props, wanted, models)


def _behind_router(client: Client, name: str | None, models: dict[str, Body]) -> Server:
    if name is None:
        raise InputError(f"the router at {client.url} lists no model: give --model")
    client.route = name = next((id for id in models if id.lower() == name.lower()), name)
    try:
        props = client.call(props_page(client), timeout=LOAD_SECONDS)
    except CallError as error:
        if error.status == 400 and name not in models:
            raise _no_such_model(client, name, models, error) from None
        raise WorkError(f"the router at {client.url} cannot serve {name}: {error}") from None
    # The list tells a model's size only once it is loaded.
    return _llama_cpp(client, props, _get(props, "model_alias", str) or name, _listed(client))


def _alone(client: Client, props: Body, wanted: str | None, models: dict[str, Body]) -> Server:
    """llama.cpp ignores the name in a request, and would answer with whatever it has loaded."""
    name = next(iter(models)) if len(models) == 1 else _get(props, "model_alias", str)
    known = [*(_get(models.get(name), "aliases", list) or ()), name or "", props["model_path"]]
    if wanted and not any(names.is_part_of(wanted, str(each)) for each in known):
        loaded = name or props["model_path"]
        raise InputError(f"the server at {client.url} has {loaded} loaded, not {wanted}")
    return _llama_cpp(client, props, name, models)


def _llama_cpp(client: Client, props: Body, name: str | None, models: dict[str, Body]) -> Server:
    # Each llama-server process has its own random marker, so a load balancer shows up here.
    peers = [props, *(_page(client, props_page(client))[0] for _ in range(3))]
    settings = [_get(peer, "default_generation_settings", dict) for peer in peers]
    defaults = [_not_neutral(kinds.LLAMA_CPP, _get(each, "params", dict)) for each in settings]
    described = [(peer.get("model_path"), peer.get("build_info")) for peer in peers]
    if len({str(each) for each in zip(described, defaults, strict=True)}) > 1:
        raise WorkError(f"the servers behind {client.url} differ in model, build or sampling")
    dialect = _dialect(kinds.LLAMA_CPP)
    dialect.neutral |= kinds.USUAL_CUTS
    return Server(
        client,
        model=name,
        model_path=_get(props, "model_path", str),
        model_size=_get(_get(models.get(name or ""), "meta", dict), "size", int),
        build=_get(props, "build_info", str),
        context=_get(settings[0], "n_ctx", int),
        native="tokens" in _page(client, "/tokenize", {"content": "x"})[0],
        one_cache=props.get("total_slots") == 1
        and len({str(peer.get("media_marker")) for peer in peers}) == 1,
        answers_as=name,
        defaults=defaults[0],
        dialect=dialect,
    )


def _ollama(client: Client, wanted: str | None, version: str, models: dict[str, Body]) -> Server:
    spellings = {str(wanted).lower(), f"{wanted}:latest".lower()}
    name = next((name for name in models if name.lower() in spellings), None)
    if name is None:
        raise _no_such_model(client, wanted, models)
    dialect = _dialect(kinds.OLLAMA)
    dialect.ollama_api, dialect.cuts = True, not ollama.refuses_long_prompts(version)
    with suppress(CallError):  # A base model may take no chat.
        trial.settle(client, dialect, name, LOAD_SECONDS)  # Its context is told once it is loaded.
    loaded = _entries(_page(client, "/api/ps")[0], "models", "name")
    told = _get(_page(client, "/api/show", {"model": name})[0], "parameters", str)
    return Server(
        client,
        model=name,
        model_size=_get(models[name], "size", int),
        build=version,
        context=_get(loaded.get(name), "context_length", int),
        answers_as=name,
        model_digest=_get(models[name], "digest", str),
        defaults=_not_neutral(kinds.OLLAMA, ollama.parameters(told or "")),
        dialect=dialect,
    )


def _first_that_answers(client: Client, wanted: str | None, lm_studio: bool) -> Server:
    """Try the address as given and with "/v1", and the key in each header that servers read."""
    failed: dict[str, _Failed] = {}  # By path.
    for header, path in product(client.key_headers, client.api_paths):
        client.key_header, client.api_path = header, path
        models = _listed(client)
        name = _name_among(client, wanted, models)
        owner = next((str(model.get("owned_by")) for model in models.values()), "")
        dialect = _dialect(kinds.LM_STUDIO if lm_studio else _OWNERS.get(owner, kinds.OTHER))
        try:
            return _compatible(client, name, dialect, models)
        except CallError as error:
            # What a server says of a header that it does not read is not the cause.
            if path not in failed or (failed[path].error.status == 401 and error.status != 401):
                failed[path] = _Failed(error, header, path, name, dialect, models)
    # The right path is one that lists models, or else one that gave more than a 404 or a web page.
    best = min(failed.values(), key=lambda each: (not each.models, each.error.status in _NO_PAGE))
    client.key_header, client.api_path = best.header, best.path
    if isinstance(best.error, AccountFault) or best.error.status == 403:
        raise trial.refused_altogether(client, best.error)
    if best.models and not any(names.stands_for(str(best.name), each) for each in best.models):
        raise _no_such_model(client, best.name, best.models, best.error)
    plain = {"prompt": trial.PROSE, "max_tokens": FEW_TOKENS, "stream": False}
    try:  # A base model may take no chat.
        client.call(COMPLETIONS, plain | ({"model": best.name} if best.name else {}))
    except CallError:
        raise trial.refused_altogether(client, best.error) from None
    context = _get(best.models.get(best.name or ""), "max_model_len", int)
    return Server(client, best.name, context=context, answers_as=best.name, dialect=best.dialect)


class _Failed(NamedTuple):
    error: CallError
    header: dict[str, str]
    path: str
    name: str | None
    dialect: ServerDialect
    models: dict[str, Body]


def _compatible(
    client: Client, name: str | None, dialect: ServerDialect, models: dict[str, Body]
) -> Server:
    timeout = LOAD_SECONDS if dialect.kind == kinds.LM_STUDIO else client.timeout
    envelope = trial.settle(client, dialect, name, timeout)
    if envelope.get("system_fingerprint") == ollama.FINGERPRINT:  # Behind a proxy for /v1 alone.
        dialect = replace(_dialect(kinds.OLLAMA), cuts=True)
        envelope = trial.settle(client, dialect, name, LOAD_SECONDS)
    answered = _get(envelope, "model", str)
    # A name that the server does not list is a gateway's own for the model that was asked for.
    listed = answered and any(names.same(answered, other) for other in models)
    # And a service that takes a name that it does not list has an alias or a deployment by it.
    is_alias = dialect.kind == kinds.OTHER and not any(names.same(name or "", m) for m in models)
    if name and listed and not is_alias and not names.stands_for(name, answered):
        raise InputError(f"the server at {client.url} answers with {answered}, not {name}")
    return Server(
        client,
        model=name,
        context=_get(models.get(name or ""), "max_model_len", int),
        takes_logprobs="logprobs" not in dialect.refused,
        answers_as=name if not answered or (name and names.same(name, answered)) else answered,
        dialect=dialect,
        chats=True,
    )


def _dialect(kind: str) -> ServerDialect:
    return ServerDialect(kind, dict(kinds.NEUTRAL[kind]), dict(kinds.THINKING_OFF[kind]))


def _not_neutral(kind: str, settings: Body | None) -> Body | None:
    if settings is None:
        return None
    return {
        name: round(settings[name], 4) if isinstance(settings[name], float) else settings[name]
        for name, neutral in kinds.NEUTRAL[kind].items()
        if settings.get(name, neutral) != neutral
    }


def _no_such_model(
    client: Client, name: str | None, models: dict[str, Body], cause: CallError | None = None
) -> InputError:
    missing = f"{client.url} has no model {name or 'to use'}; it lists: {_some_of(models)}"
    return InputError(f"{missing}. It said: {cause}" if cause else missing)


def _some_of(models: dict[str, Body]) -> str:
    shown = ", ".join(list(models)[:20]) or "none"
    return f"{shown} and {len(models) - 20} more" if len(models) > 20 else shown


def _name_among(client: Client, wanted: str | None, models: dict[str, Body]) -> str | None:
    if wanted is None and len(models) > 1:
        raise InputError(f"{client.url} has several models; give --model: {_some_of(models)}")
    return wanted or next(iter(models), None)


def _listed(client: Client) -> dict[str, Body]:
    """The server's models. It may keep the list from a key that is good, or have none."""
    try:
        return _entries(client.call("/v1/models", timeout=ASK_SECONDS), "data", "id")
    except CallError as error:
        if error.status is None:
            raise WorkError(f"{client.url} stopped answering: {error}") from None
        return {}


def _entries(page: Body, key: str, name: str) -> dict[str, Body]:
    listed = _get(page, key, list) or []
    return {str(entry.get(name)): entry for entry in listed if isinstance(entry, dict)}


def _page(client: Client, path: str, body: object = None) -> tuple[Body, str]:
    """A page that not every server has, or else the server's complaint."""
    try:
        return client.call(path, body, ASK_SECONDS), ""
    except CallError as error:
        if error.status in UNAVAILABLE:
            # Taking a lost answer for "unknown" would change the run's identity.
            raise WorkError(f"{client.url} stopped answering: {error}") from None
        return {}, str(error)


def _get(mapping: Body | None, key: str, kind: type) -> Any:
    value = (mapping or {}).get(key)
    return value if isinstance(value, kind) else None
