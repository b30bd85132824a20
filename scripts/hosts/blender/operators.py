"""The add-on's buttons. From the interface they work in the background; called from Python, they wait."""
# mypy: allow-subclassing-any

import shutil
from pathlib import Path
from typing import Any

import bpy
from bpy import props

from . import catalogue, live, meshes, playback, preferences, recipes, settings, sliders, storage
from .player import Player
from .problems import Problem

FINISHED, CANCELLED = {"FINISHED"}, {"CANCELLED"}


def hair_in(context: Any) -> Any:
    """The active hair object, or the one whose props are active."""
    active = context.object
    if active and active.tousle.is_ornament:
        active = active.parent
    return active if active and active.type == "CURVES" and active.tousle.is_hair else None


def select(context: Any, hair: Any) -> None:
    for other in context.selected_objects:
        other.select_set(False)
    hair.select_set(True)
    context.view_layer.objects.active = hair


def new_hair(context: Any, name: str) -> Any:
    hair = bpy.data.objects.new(name, bpy.data.hair_curves.new(name))
    hair.tousle.is_hair = True
    context.collection.objects.link(hair)
    select(context, hair)
    return hair


class Action:
    """An operator whose problems are reported. `act` gives the hair that is then to be made, if any."""

    bl_options = {"UNDO"}
    report: Any

    @classmethod
    def poll(cls, context: Any) -> bool:
        hair = hair_in(context)
        return bool(hair and live.is_groomed_here(hair))

    def act(self, context: Any) -> Any:
        raise NotImplementedError

    def perform(self, context: Any, wait: bool) -> set[str]:
        try:
            hair = self.act(context)
            if hair:
                (live.finish if wait else live.ask)(hair)
        except (Problem, OSError) as problem:
            self.report({"ERROR"}, str(problem))
            return CANCELLED
        return FINISHED

    def execute(self, context: Any) -> set[str]:
        return self.perform(context, wait=True)

    def invoke(self, context: Any, event: Any) -> set[str]:
        return self.perform(context, wait=False)


class FileAction(Action):
    """One that first asks for a file."""

    filepath: str
    from_browser = False

    def invoke(self, context: Any, event: Any) -> set[str]:
        self.from_browser = True
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Any) -> set[str]:
        return self.perform(context, wait=not self.from_browser)

    def path(self) -> Path:
        return Path(bpy.path.abspath(self.filepath)).absolute()


def file_properties(pattern: str) -> dict[str, Any]:
    return {
        "filepath": props.StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"}),
        "filter_glob": props.StringProperty(default=pattern, options={"HIDDEN"}),
    }


def trust(hair: Any) -> Any:
    script = recipes.script_of(hair)
    if script:
        recipes.trusted.add(script)
    return hair


class AddHair(Action, bpy.types.Operator):
    """Grow hair on the active mesh or armature"""

    bl_idname, bl_label = "tousle.add_hair", "Add Hair"
    __annotations__ = {
        "style": props.StringProperty(name="Style", default="long"),
        "preset": props.StringProperty(name="Preset", default="Medium"),
        "count": props.IntProperty(name="Hairs", description="The style's own number if 0", min=0),
    }

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.mode == "OBJECT" and context.object and settings.may_be_character(None, context.object))

    def act(self, context: Any) -> Any:
        character = meshes.whole_character(context.object)
        meshes.parts_of(character)
        hair = new_hair(context, "Hair")
        hair.tousle.character, hair.tousle.style, hair.tousle.preset = character, self.style, self.preset
        if self.count:
            hair[sliders.PREFIX + "count"] = self.count
        return hair


class Update(Action, bpy.types.Operator):
    """Send the character and guides as they are now, and make the hair again. A script is run, and then watched"""

    bl_idname, bl_label = "tousle.update", "Update"

    def act(self, context: Any) -> Any:
        return trust(hair_in(context))


class Simulate(Action, bpy.types.Operator):
    """Send the character's animation, and simulate the hair against it"""

    bl_idname, bl_label = "tousle.simulate", "Simulate"

    def act(self, context: Any) -> Any:
        hair = hair_in(context)
        recipes.check(hair)
        hair.tousle.is_shot = True
        return hair


class ClearShot(Action, bpy.types.Operator):
    """Go back to the still groom"""

    bl_idname, bl_label = "tousle.clear_shot", "Clear Shot"

    def act(self, context: Any) -> Any:
        hair = hair_in(context)
        recipes.check(hair)
        hair.tousle.is_shot = False
        return hair


class Stop(Action, bpy.types.Operator):
    """Stop the work in hand, and keep the hair as it is"""

    bl_idname, bl_label, bl_options = "tousle.stop", "Stop", set()

    def act(self, context: Any) -> None:
        hair = hair_in(context)
        hair.tousle.is_shot = bool(hair.tousle.is_shot and hair.tousle.file)
        live.stop(hair)


class ResetOptions(Action, bpy.types.Operator):
    """Give every option its default"""

    bl_idname, bl_label = "tousle.reset_options", "Reset Options"

    def act(self, context: Any) -> None:
        sliders.reset(hair_in(context))


class Choose(Action, bpy.types.Operator):
    bl_idname, bl_label, bl_options = "tousle.choose", "Choose", {"UNDO", "INTERNAL"}
    __annotations__ = {
        "setting": props.EnumProperty(items=[("style", "Style", ""), ("preset", "Preset", "")]),
        "name": props.StringProperty(),
        "doc": props.StringProperty(),
    }

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return str(properties.doc)

    def act(self, context: Any) -> None:
        setattr(hair_in(context).tousle, self.setting, self.properties.name)


class CopyStyle(FileAction, bpy.types.Operator):
    """Save this style as a script of your own, and use that. The hair updates whenever you save it"""

    bl_idname, bl_label = "tousle.copy_style", "Edit as Script"
    __annotations__ = file_properties("*.lua")

    def invoke(self, context: Any, event: Any) -> set[str]:
        self.filepath = bpy.path.clean_name(hair_in(context).tousle.style) + ".lua"
        return super().invoke(context, event)

    def act(self, context: Any) -> Any:
        hair, path = hair_in(context), self.path().with_suffix(".lua")
        stock = [style["path"] for style in catalogue.styles() if style["name"] == hair.tousle.style]
        if not stock:
            raise Problem(f"there is no style named {hair.tousle.style!r}")
        if path.exists():
            raise Problem(f"{path} is there already; choose another name")
        shutil.copyfile(stock[0], path)
        hair.tousle.source, hair.tousle.script = "SCRIPT", storage.relative(path, bpy.data.filepath)
        sliders.adopt(hair)
        bpy.data.texts.load(str(path))
        return trust(hair)


class Import(FileAction, bpy.types.Operator):
    """Play a groom or a shot from a .tousle file"""

    bl_idname, bl_label = "tousle.import_file", "Import Tousle Hair"
    __annotations__ = file_properties("*.tousle")

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.mode == "OBJECT")

    def invoke(self, context: Any, event: Any) -> set[str]:
        return self.execute(context) if self.filepath else super().invoke(context, event)

    def act(self, context: Any) -> None:
        path, scene = self.path(), context.scene
        Player(preferences.player(), path).at(0)  # so that a damaged file leaves no object behind
        hair = new_hair(context, path.stem)
        hair.tousle.source, hair.tousle.file = "FILE", storage.relative(path, bpy.data.filepath)
        playback.advance(hair, scene)


class Drop(bpy.types.FileHandler):
    """Takes a .tousle file that is dropped on the viewport."""

    bl_idname, bl_label = "TOUSLE_FH_hair", "Tousle Hair"
    bl_import_operator, bl_file_extensions = Import.bl_idname, ".tousle"

    @classmethod
    def poll_drop(cls, context: Any) -> bool:
        return bool(context.area and context.area.type == "VIEW_3D")


CLASSES = [AddHair, Update, Simulate, ClearShot, Stop, ResetOptions, Choose, CopyStyle, Import, Drop]
