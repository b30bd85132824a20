-- For game hair: which tier is shown, and what it costs.

local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local widgets = require "viewer.widgets"

local TIERS = {
  "Last-generation gameplay",
  "Last-generation cinematics, and today's gameplay",
  "Today's cinematics",
}

---@param app viewer.App
---@return viewer.Item[]
local function card_items(app)
  local found = {}
  for _, item in ipairs(app.session.items) do
    found[#found + 1] = item.cards and item or nil
  end
  return found
end

---@param app viewer.App
---@param tier integer
local function choose(app, tier)
  app.session.tier = tier
  app.session:refresh()
end

---@type viewer.Panel
return {
  side = "right",
  order = 15,
  shown = function(app)
    return card_items(app)[1]
  end,
  draw = function(app)
    local items = card_items(app)
    widgets.heading("Cards")
    local width = (ui.room() - 16) / #TIERS
    for tier, purpose in ipairs(TIERS) do
      local triangles = 0
      for _, item in ipairs(items) do
        triangles = triangles + item.tiers[tier]
      end
      if tier > 1 then ui.same_line() end
      if ui.button("Tier " .. tier, (app.session.tier or #TIERS) == tier, width) then
        choose(app, tier)
      end
      ui.tip(("%s: %s triangles"):format(purpose, util.thousands(triangles)))
    end
    for _, item in ipairs(items) do
      local info = item.info
      local text = "%s: %s triangles, %s cards, %d bones"
      ui.text(
        text:format(
          item.name,
          util.thousands(info.triangles),
          util.thousands(info.cards),
          info.bones
        ),
        theme.text,
        true
      )
      for _, layer in ipairs(util.sorted_keys(info.layers)) do
        ui.text(("  %s  %s"):format(layer, util.thousands(info.layers[layer])), theme.dim)
      end
    end
  end,
}
