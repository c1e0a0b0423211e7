"""Naming, merging and dropping a model's behaviours."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from lab_common.errors import InputError
from mdl_learner.recognition.model import Model, learn
from mdl_learner.recordings import behaviour_key
from mdl_learner.recordings.labels import MAX_LABEL_LENGTH, clean_label
from mdl_learner.recordings.options import Progress


def rename(
    model: Model,
    names: Mapping[str, str | None] | Iterable[tuple[str, str | None]],
    progress: Progress | None = None,
) -> Model:
    """The model learned afresh under new names. Behaviours that get one name merge, and None drops one."""
    known = {behaviour_key(name): name for name in (*model.learned, *(d.name for d in model.definitions))}
    new: dict[str, str | None] = {name: name for name in known.values()}
    changed = set()
    for given, name in names.items() if isinstance(names, Mapping) else names:
        old = known.get(behaviour_key(given)) or model.find(given)
        if old in changed:
            raise InputError(f"{old!r} is changed twice")
        changed.add(old)
        if name is not None and (clean_label(name) is None or len(name) > MAX_LABEL_LENGTH):
            raise InputError(f"{name!r:.60} cannot be the name of a behaviour")
        new[old] = name and name.strip()
    spelling = {behaviour_key(name): name for name in new.values() if name}
    new = {old: name and spelling[behaviour_key(name)] for old, name in new.items()}
    if not any(new[name] for name in model.learned):
        raise InputError("that would drop every behaviour")
    definitions = []
    for definition in model.definitions:
        name = new[definition.name]
        if name and list(new.values()).count(name) > 1:
            raise InputError(f"{definition.name!r} is combined from other behaviours, so it cannot be merged")
        members = tuple(dict.fromkeys(new[member] or "" for member in definition.members))
        if name and len(members) > 1:
            definitions.append(replace(definition, name=name, members=members))
    windows = [replace(window, label=new[str(window.label)]) for window in model.training.windows]
    return learn(
        windows, model.alphabet, model.method, None, progress, definitions, None if model.motion else "tokens"
    )
