"""The Tousle tab in the 3D viewport's sidebar, and the items in Blender's menus."""
# mypy: allow-subclassing-any

import textwrap
from typing import Any

import bpy

from . import catalogue, playback, recipes, sliders
from .operators import hair_in
from .problems import Problem, status_of

PIXELS_PER_LETTER, MARGIN, MOST_LINES = 6.3, 75, 12


def title(name: str) -> str:
    return name.replace("_", " ").title()


def say(layout: Any, context: Any, text: str, icon: str) -> None:
    """Labels do not wrap, so a long message takes several."""
    width = context.region.width / context.preferences.system.ui_scale - MARGIN
    lines = textwrap.wrap(text, max(int(width / PIXELS_PER_LETTER), 12), max_lines=MOST_LINES)
    column = layout.box().column(align=True)
    column.alert, column.scale_y = icon == "ERROR", 0.8
    for index, line in enumerate(lines):
        column.label(text=line, icon="BLANK1" if index else icon, translate=False)


def menu_row(layout: Any, label: str, menu: str, text: str) -> None:
    row = layout.split(factor=0.4)
    left = row.row()
    left.alignment = "RIGHT"
    left.label(text=label)
    row.menu(menu, text=text)


def offer(layout: Any, setting: str, name: str, text: str, doc: str) -> None:
    choice = layout.operator("tousle.choose", text=text)
    choice.setting, choice.name, choice.doc = setting, name, doc


class TOUSLE_MT_styles(bpy.types.Menu):
    bl_label = "Style"

    def draw(self, context: Any) -> None:
        try:
            columns = self.layout.column_flow(columns=2)
            for style in catalogue.styles():
                offer(columns, "style", style["name"], title(style["name"]), style["doc"].rstrip("."))
        except Problem as problem:
            self.layout.label(text=str(problem), icon="ERROR")


class TOUSLE_MT_presets(bpy.types.Menu):
    bl_label = "Preset"

    def draw(self, context: Any) -> None:
        try:
            for name in sliders.stored(hair_in(context))["presets"] or catalogue.presets():
                offer(self.layout, "preset", name, name, "Simulate with this preset")
        except Problem as problem:
            self.layout.label(text=str(problem), icon="ERROR")
        self.layout.separator()
        offer(self.layout, "preset", "", "None", "The hair only rides the body, with no simulation")


class Sidebar:
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Tousle"
    layout: Any

    @classmethod
    def poll(cls, context: Any) -> bool:
        hair = hair_in(context)
        return bool(hair and hair.tousle.source != "FILE")

    def columns(self) -> Any:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        return self.layout


class TOUSLE_PT_hair(Sidebar, bpy.types.Panel):
    bl_label = "Hair"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return True

    def draw(self, context: Any) -> None:
        hair, layout = hair_in(context), self.layout
        if not hair:
            if not bpy.ops.tousle.add_hair.poll():
                layout.label(text="Select a character", icon="INFO")
            layout.operator("tousle.add_hair", icon="OUTLINER_OB_CURVES")
            layout.operator("tousle.import_file", text="Import .tousle", icon="IMPORT")
            return
        settings = hair.tousle
        self.columns().prop(settings, "source")
        if settings.source != "FILE":
            layout.prop(settings, "character")
        if settings.source == "STYLE":
            menu_row(layout, "Style", "TOUSLE_MT_styles", title(settings.style))
        elif settings.source == "SCRIPT":
            layout.prop(settings, "script")
        if settings.source in ("SCRIPT", "GUIDES"):
            layout.prop(settings, "guides")
        if settings.source != "FILE":
            self.draw_work(context, hair)

    def draw_work(self, context: Any, hair: Any) -> None:
        status, row = status_of(hair), self.layout.row(align=True)
        if status.label:
            row.progress(factor=status.progress, text=status.label, translate=False)
            row.operator("tousle.stop", text="", icon="X")
        elif recipes.may_run(hair):
            row.operator("tousle.update", icon="FILE_REFRESH")
        else:
            row.operator("tousle.update", text="Run Script", icon="PLAY")
        if hair.tousle.source == "STYLE" and not status.label:
            row.operator("tousle.copy_style", text="", icon="TEXT")
        if status.error:
            say(self.layout, context, status.error, "ERROR")
        elif hair.tousle.script and not recipes.may_run(hair):
            say(self.layout, context, "A script can do anything that you can. Run only those that you trust.", "INFO")
        for warning in status.warnings[:3]:
            say(self.layout, context, warning, "INFO")


class TOUSLE_PT_options(Sidebar, bpy.types.Panel):
    bl_label = "Options"

    def draw_header_preset(self, context: Any) -> None:
        self.layout.operator("tousle.reset_options", text="", icon="LOOP_BACK", emboss=False)

    def draw(self, context: Any) -> None:
        hair = hair_in(context)
        self.layout.enabled = recipes.may_run(hair)
        sliders.draw(self.columns().column(), hair)


class TOUSLE_PT_simulation(Sidebar, bpy.types.Panel):
    bl_label = "Simulation"

    def draw(self, context: Any) -> None:
        hair, layout = hair_in(context), self.columns()
        settings = hair.tousle
        layout.enabled = recipes.may_run(hair)
        menu_row(layout, "Preset", "TOUSLE_MT_presets", settings.preset or "None")
        layout.prop(settings, "colliders")
        row = layout.row(align=True)
        row.operator("tousle.simulate", icon="PHYSICS")
        if settings.is_shot:
            row.operator("tousle.clear_shot", text="", icon="TRASH")


class TOUSLE_PT_timing(Sidebar, bpy.types.Panel):
    bl_label, bl_parent_id, bl_options = "Timing", "TOUSLE_PT_simulation", {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        settings, layout = hair_in(context).tousle, self.columns()
        layout.prop(settings, "own_range")
        span = layout.column(align=True)
        span.active = settings.own_range
        span.prop(settings, "frame_start")
        span.prop(settings, "frame_end")
        layout.prop(settings, "preroll")
        layout.prop(settings, "samples")


class TOUSLE_PT_playback(Sidebar, bpy.types.Panel):
    bl_label = "Playback"

    @classmethod
    def poll(cls, context: Any) -> bool:
        hair = hair_in(context)
        return bool(hair and (hair.tousle.file or hair.tousle.source == "FILE"))

    def draw(self, context: Any) -> None:
        hair, layout = hair_in(context), self.columns()
        layout.prop(hair.tousle, "file")
        if status_of(hair).playback_error:
            say(layout, context, status_of(hair).playback_error, "ERROR")
        layout.prop(hair.tousle, "viewport_share")
        if hair.tousle.source == "FILE":
            layout.prop(hair.tousle, "frame_offset")
        shot, fps = playback.playing.get(hair.session_uid), playback.scene_fps(context.scene)
        if shot and shot.player.moves and abs(shot.player.fps - fps) > 1e-3:
            layout.prop(hair.tousle, "timing")
            say(layout, context, f"The file is at {shot.player.fps:.5g} fps, and the scene at {fps:.5g}.", "INFO")
        if not context.scene.render.use_lock_interface:
            say(layout, context, "Without Lock Interface, Blender may crash while it renders a shot.", "ERROR")
            layout.prop(context.scene.render, "use_lock_interface")


class TOUSLE_PT_character(Sidebar, bpy.types.Panel):
    bl_label, bl_options = "Character", {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        settings, layout = hair_in(context).tousle, self.columns()
        for name in ("scalp", "up", "size", "fit"):
            layout.prop(settings, name)


def draw_add(menu: Any, context: Any) -> None:
    menu.layout.operator_context = "INVOKE_DEFAULT"
    menu.layout.operator("tousle.add_hair", text="Tousle Hair", icon="OUTLINER_OB_CURVES")


def draw_import(menu: Any, context: Any) -> None:
    menu.layout.operator("tousle.import_file", text="Tousle Hair (.tousle)")


CLASSES = [
    TOUSLE_MT_styles,
    TOUSLE_MT_presets,
    TOUSLE_PT_hair,
    TOUSLE_PT_options,
    TOUSLE_PT_simulation,
    TOUSLE_PT_timing,
    TOUSLE_PT_playback,
    TOUSLE_PT_character,
]
MENU_ITEMS = [("VIEW3D_MT_curve_add", draw_add), ("TOPBAR_MT_file_import", draw_import)]
