-- What becomes of the options that were tuned on a style when another is chosen in its place.

local option_path = require "tousle.edits.option_path"

local restyle = {}

-- These describe the person and not the haircut, so they carry over.
local KEPT = { melanin = true, redness = true, dye = true, count = true, parting = true }

---The step that gives a style its colour, where a dye is set.
---@param style tousle.Call
---@return tousle.Call?
function restyle.colour_step(style)
  local found
  for _, step in ipairs(style.steps or {}) do
    found = step.operator.name == "color" and not step.added and step or found
  end
  return style.options.melanin and found or nil
end

---Previews the side file with an old style's settings moved to a new one, or else dropped. Strokes and
---paint have followed already, as they do for any command.
---@param edits viewer.Edits
---@param old tousle.Call from the run before the change
---@param new tousle.Call
function restyle.carry(edits, old, new)
  local colour, moved = restyle.colour_step(old) or {}, {}
  local list = edits:changed(function(edit)
    local is_dye = edit.set == "dye" and edit.node == colour.address
    moved[#moved + 1] = (is_dye or edit.set and edit.node == old.address) and edit or nil
    return moved[#moved] == edit
  end)
  if not moved[1] then return end
  edits:preview(list)
  for _, edit in ipairs(moved) do
    local call = edit.set == "dye" and restyle.colour_step(new) or new
    local was = option_path.declaration(old.operator.options, edit.set) or {}
    local now = KEPT[edit.set] and option_path.declaration(call.operator.options, edit.set)
    -- A count of feathers says nothing about one of hairs.
    if now and (edit.set ~= "count" or math.abs(math.log(now.default / was.default)) < 1) then
      edits:tune(call, edit.set, "set", edit.value, edits.list)
    end
  end
end

return restyle
