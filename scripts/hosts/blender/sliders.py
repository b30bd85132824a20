"""The options of a style or script, as custom properties of the hair object, like `hair["tousle.length"]`."""

import json
import math
from typing import Any

PREFIX = "tousle."
LONGEST_KEY, LARGEST_INTEGER = 63, 2**31 - 1

# These mean the same in every style, so they are kept when another is chosen.
SHARED = {"count", "melanin", "redness", "seed"}

Control = dict[str, Any]


def stored(hair: Any) -> dict[str, Any]:
    """The `origin` of the last options that were declared, those `options`, and the `presets` that go with them."""
    try:
        return {"origin": "", "options": [], "presets": [], **json.loads(hair.tousle.controls)}
    except (ValueError, TypeError):
        return {"origin": "", "options": [], "presets": []}


def origin_of(settings: Any) -> str:
    """Which style or script the sliders should be for. Moving a script does not make it another."""
    name = {"STYLE": settings.style, "SCRIPT": settings.script.replace("\\", "/").rpartition("/")[2]}
    return f"{settings.source} {name.get(settings.source, '')}"


def key_of(control: Control) -> str:
    return str(PREFIX + control["name"])


def value_of(hair: Any, control: Control) -> Any:
    value = hair.get(key_of(control))
    if value is None:
        return control["default"]
    if control["type"] == "choice" and isinstance(value, int):
        return control["choices"][value % len(control["choices"])]
    return value.to_list() if hasattr(value, "to_list") else value


def is_same(value: Any, default: Any) -> bool:
    if isinstance(value, list) and isinstance(default, list):
        return len(value) == len(default) and all(map(is_same, value, default))
    if isinstance(value, (int, float)) and isinstance(default, (int, float)):
        return math.isclose(value, default, rel_tol=1e-6)
    return bool(value == default)


def changed(hair: Any) -> dict[str, Any]:
    """The values to send. The rest follow the script, if its defaults are edited."""
    last = stored(hair)
    same_origin = last["origin"] == origin_of(hair.tousle)
    values = {}
    for control in last["options"]:
        value = value_of(hair, control)
        if (same_origin or control["name"] in SHARED) and not is_same(value, control["default"]):
            values[control["name"]] = value
    # A Python script may set an option before any have been declared.
    declared = {key_of(control) for control in last["options"]}
    for key in hair.keys():
        if key.startswith(PREFIX) and key not in declared:
            values[key[len(PREFIX) :]] = value_of(hair, {"name": key[len(PREFIX) :], "type": "", "default": None})
    return values


def as_property(control: Control, value: Any) -> Any:
    kind = control["type"]
    if kind == "choice":
        return control["choices"].index(value)
    if kind == "vector":
        return [float(part) for part in value]
    if kind == "integer":
        return max(-LARGEST_INTEGER, min(int(value), LARGEST_INTEGER))
    return {"number": float, "boolean": bool, "string": str}[kind](value)


def write(hair: Any, control: Control, value: Any, true_lengths: bool) -> None:
    key, kind, default = key_of(control), control["type"], as_property(control, control["default"])
    try:
        value = as_property(control, value)
    except (ValueError, TypeError):  # The script has changed the option's type.
        value = default
    hair.pop(key, None)
    hair[key] = value
    details = {"description": control["doc"].rstrip("."), "default": default}
    if kind == "choice":
        details["items"] = [(name or "AUTOMATIC", name.title() or "Automatic", "") for name in control["choices"]]
    elif kind in ("number", "integer"):
        for ours, theirs in (("min", "min"), ("max", "max"), ("low", "soft_min"), ("high", "soft_max")):
            if ours in control:
                details[theirs] = as_property(control, control[ours])
        if "min" in details:  # The default of an option that has none is below its range.
            details["min"], details["soft_min"] = min(details["min"], default), min(details["soft_min"], default)
    if kind == "number":
        details.update(precision=3, step=(control["high"] - control["low"]) / 2)
        details["subtype"] = "DISTANCE" if control.get("unit") == "m" and true_lengths else "NONE"
    hair.id_properties_ui(key).update(**details)


def declare(hair: Any, origin: str, message: dict[str, Any], true_lengths: bool) -> None:
    """Makes the properties for a list of options. `true_lengths` is whether Blender's lengths are metres."""
    options = [control for control in message["options"] if len(key_of(control).encode()) <= LONGEST_KEY]
    declared = {"origin": origin, "options": options, "presets": message["presets"], "true_lengths": true_lengths}
    last = stored(hair)
    if declared == last and all(key_of(control) in hair for control in options):
        return
    values, before = changed(hair), {control["name"]: control for control in last["options"]}
    for key in [key for key in hair.keys() if key.startswith(PREFIX)]:
        if key not in map(key_of, options):
            del hair[key]
    alike = (last["origin"], last.get("true_lengths")) == (origin, true_lengths)
    for control in options:
        # One that has not changed is left alone, since it may be under the mouse.
        if not (alike and before.get(control["name"]) == control and key_of(control) in hair):
            write(hair, control, values.get(control["name"], control["default"]), true_lengths)
    hair.tousle.controls = json.dumps(declared)


def reset(hair: Any) -> None:
    for key in [key for key in hair.keys() if key.startswith(PREFIX)]:
        del hair[key]
    last = stored(hair)
    for control in last["options"]:
        write(hair, control, control["default"], last.get("true_lengths", False))


def draw(layout: Any, hair: Any) -> None:
    last = stored(hair)
    for control in last["options"]:
        key, unit = key_of(control), control.get("unit")
        label = control["name"].replace("_", " ").title()
        if unit and not (unit == "m" and last.get("true_lengths")):
            label += f" ({'°' if unit == 'degrees' else unit})"
        if key in hair:
            quoted = key.replace("\\", "\\\\").replace('"', '\\"')
            layout.prop(hair, f'["{quoted}"]', text=label, slider=control["type"] == "number")


def adopt(hair: Any) -> None:
    """Keeps the values for a copy of the style that they were set for."""
    hair.tousle.controls = json.dumps({**stored(hair), "origin": origin_of(hair.tousle)})
