-- Lists side-file edits that no longer match the script. They are kept until they are discarded.

local replay = require "tousle.edits.replay"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local widgets = require "viewer.ui.widgets"

---@type viewer.Panel
return {
  side = "right",
  order = 5,
  shown = function(app)
    return next(app.session.replay.faults)
  end,
  draw = function(app)
    local faults, edits, counts = app.session.replay.faults, app.session.edits, {}
    widgets.heading("Edits not applied")
    for edit, fault in pairs(faults) do
      local text = ("%s: %s"):format(
        edit.add and fault ~= replay.GONE and edit.as or edit.node,
        fault
      )
      counts[text] = (counts[text] or 0) + 1
    end
    for _, text in ipairs(util.sorted_keys(counts)) do
      ui.text(
        text .. (counts[text] > 1 and (" (%d edits)"):format(counts[text]) or ""),
        theme.warning,
        true
      )
    end
    if edits and ui.button("Discard them") then edits:discard(faults) end
  end,
}
