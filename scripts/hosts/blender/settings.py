"""What a hair object remembers, as `object.tousle`."""
# mypy: allow-subclassing-any

from typing import Any

import bpy
from bpy import props

from . import meshes, ornaments, placement, playback, spaces

# From Blender 4.5, a path must say that it may start with "//".
RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()

SOURCES = [
    ("STYLE", "Style", "One of Tousle's styles"),
    ("SCRIPT", "Script", "Your own Lua script or style"),
    ("GUIDES", "Guides", "Dense hair along Blender's curves or particle hair"),
    ("FILE", "File", "A .tousle file that was made elsewhere"),
]
TIMINGS = [
    ("FRAMES", "Frames", "Each frame of the file plays on that frame of the scene, as keyframes do"),
    ("SECONDS", "Seconds", "The file keeps its speed, whatever the scene's frame rate"),
]


def note_change(settings: Any, context: Any) -> None:
    settings.revision += 1


def note_character(settings: Any, context: Any) -> None:
    if settings.character:
        settings.up = spaces.up_axis(settings.character)
    settings.revision += 1


def note_source(settings: Any, context: Any) -> None:
    if settings.source == "FILE":
        hair, scene = settings.id_data, context.scene
        settings.is_shot, settings.made, settings.timing = False, "", "SECONDS"
        ornaments.update(hair, [], 0)
        placement.in_world(hair, spaces.from_tousle(spaces.Y_UP, spaces.metres_per_unit(scene, settings)))
        playback.prepare(hair, scene)


def may_be_character(settings: Any, candidate: Any) -> bool:
    return candidate.type in ("MESH", "ARMATURE", "EMPTY") and not candidate.tousle.is_ornament


def may_be_guides(settings: Any, candidate: Any) -> bool:
    has_strands = candidate.type in ("CURVES", "CURVE") or len(candidate.particle_systems) > 0
    return has_strands and candidate != settings.id_data


def vertex_groups(settings: Any, context: Any, typed: str) -> list[str]:
    family = meshes.family_of(settings.character) if settings.character else []
    return sorted({group.name for each in family for group in each.vertex_groups})


def fixed(kind: Any, name: str, description: str, **details: Any) -> Any:
    """A property that cannot be keyed or driven."""
    return kind(name=name, description=description, **{"options": set(), **details})


def path(name: str, description: str) -> Any:
    return fixed(props.StringProperty, name, description, subtype="FILE_PATH", options=RELATIVE)


def hidden(kind: Any) -> Any:
    return kind(options={"HIDDEN"})


class Settings(bpy.types.PropertyGroup):
    __annotations__ = {
        "is_hair": hidden(props.BoolProperty),
        "is_ornament": hidden(props.BoolProperty),
        "is_shot": hidden(props.BoolProperty),
        "revision": hidden(props.IntProperty),  # counts changes to the objects below
        "made": hidden(props.StringProperty),  # the recipe of the last result
        "controls": hidden(props.StringProperty),  # the options of the style or script, as JSON
        "source": fixed(props.EnumProperty, "Source", "Where the hair comes from", items=SOURCES, update=note_source),
        "style": fixed(props.StringProperty, "Style", "The name of a style", default="long"),
        "script": path("Script", "A Lua file that returns a style or a scene"),
        "character": fixed(
            props.PointerProperty,
            "Character",
            "A mesh, or an armature or empty with all of its meshes",
            type=bpy.types.Object,
            poll=may_be_character,
            update=note_character,
        ),
        "guides": fixed(
            props.PointerProperty,
            "Guides",
            "Hair curves, a curve object, or a mesh with particle hair",
            type=bpy.types.Object,
            poll=may_be_guides,
            update=note_change,
        ),
        "scalp": fixed(
            props.StringProperty,
            "Scalp",
            "A vertex group that says where hair grows. If empty, Tousle finds a hairline",
            search=vertex_groups,
        ),
        "up": fixed(
            props.EnumProperty,
            "Up",
            "The character's own axis that points up when it stands",
            items=[(axis, axis, "") for axis in spaces.AXES],
            default="Z",
        ),
        "fit": fixed(
            props.BoolProperty,
            "Fit to Head",
            "Find which way the head faces, treat it as life-size if it is far from that, and leave out hats",
            default=True,
        ),
        "size": fixed(
            props.FloatProperty,
            "Real Scale",
            "Multiplies the character's size for grooming and physics. Use 0.1 for one modelled ten times too large",
            default=1,
            min=1e-4,
            max=1e4,
        ),
        "preset": fixed(props.StringProperty, "Preset", "How the hair moves; empty to ride the body", default="Medium"),
        "colliders": fixed(
            props.PointerProperty,
            "Colliders",
            "Other meshes for the hair to meet, such as a floor",
            type=bpy.types.Collection,
            update=note_change,
        ),
        "own_range": fixed(props.BoolProperty, "Own Frame Range", "Simulate these frames, and not the scene's"),
        "frame_start": fixed(props.IntProperty, "Start", "The first frame", default=1, min=-10**6, max=10**6),
        "frame_end": fixed(props.IntProperty, "End", "The last frame", default=48, min=-10**6, max=10**6),
        "samples": fixed(
            props.IntProperty, "Samples", "Poses of the character to send for each frame", default=2, min=1, max=32
        ),
        "preroll": fixed(
            props.FloatProperty,
            "Preroll",
            "Seconds in which the hair eases from the rest pose into the first frame",
            default=1,
            min=0,
            max=60,
        ),
        "file": path("File", "The .tousle file that plays"),
        "timing": fixed(props.EnumProperty, "Keep", "What to keep if the frame rates differ", items=TIMINGS),
        "frame_offset": fixed(props.FloatProperty, "Frame Offset", "Plays the file this many frames later"),
        "viewport_share": fixed(
            props.FloatProperty,
            "Viewport",
            "The share of the hairs to play in the viewport, widened to match. Renders have them all",
            subtype="PERCENTAGE",
            default=100,
            min=1,
            max=100,
            precision=0,
        ),
    }
