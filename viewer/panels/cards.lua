-- For game hair: the tiers and what they cost, and the list of layers.

local cards = require "viewer.session.cards"
local gestures = require "viewer.ui.gestures"
local picking = require "viewer.ui.picking"
local theme = require "viewer.theme"
local ui = require("viewer.native").ui
local util = require "tousle.util"
local widgets = require "viewer.ui.widgets"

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

---The call whose options shape a layer's cards.
---@param app viewer.App
---@param name string
---@return tousle.Call?
local function maker_of(app, name)
  local found
  for _, call in ipairs(app.session.replay.calls) do
    local given = call.operator.role == "layer" and call.given
    if given and (given.layer or given.kind or "base") == name then return call end
    found = given and call or found
  end
  return found
end

---@param app viewer.App
---@param item viewer.Item
---@param name string
---@param tier integer
local function retier(app, item, name, tier)
  local call = picking.cards(app, item.node)
  local slot = call
    and gestures.slot(app, call, "retier", function(address)
      return gestures.setting(app, address, "layer") == name
    end)
  if slot then gestures.preview(app, slot, { layer = name, tier = tier }) end
end

---@param app viewer.App
---@param item viewer.Item
---@param layer { name: string, tier: integer, triangles: integer }
local function draw_layer(app, item, layer)
  local session, state, name = app.session, app.session.layers, layer.name
  local shown = name == state.isolated or not (state.isolated or state.hidden[name])
  local drawn = item.info.layers[name] ~= nil
  if widgets.dot("eye", shown, drawn and theme.types.cards or theme.faint, "Show or hide") then
    state.hidden[name], state.isolated = shown, nil
    session:refresh()
  end
  ui.same_line()
  local x, y = ui.cursor()
  local width, count = ui.room() - 104, util.thousands(layer.triangles)
  if select(3, ui.area("name", width, 22)) then
    app.selected = (maker_of(app, name) or {}).address
  end
  ui.tip("Click for its width, divisions, taper and other controls")
  ui.label(
    x,
    y + 4,
    widgets.fit(name, width - ui.measure(count) - 6),
    drawn and theme.text or theme.dim
  )
  widgets.label_before(x + width, y + 4, count, theme.dim)
  ui.same_line()
  ui.width(48)
  local tier = widgets.menu("tier", ("%d"):format(layer.tier), { "1", "2", "3" })
  ui.tip("The first tier that has this layer")
  if tier and session.edits then retier(app, item, name, math.floor(tonumber(tier) or 1)) end
  ui.same_line()
  if ui.button("Solo", state.isolated == name, 44) then
    state.isolated = state.isolated ~= name and name or nil
    session:refresh()
  end
end

---@param app viewer.App
local function draw_views(app)
  local layers, atlas = app.session.layers, app:memory("atlas")
  if widgets.toggle("Wireframe", layers.wire, "Draw the edges of the triangles") then
    layers.wire = not layers.wire
    app.session:refresh()
  end
  if ui.button("Atlas", atlas.sheet) then atlas.sheet = not atlas.sheet and "color_map" or nil end
  ui.tip("See the maps, and the parts of them that the cards use")
  if not atlas.sheet then return end
  ui.same_line()
  ui.width(-1)
  local names = util.map(cards.SHEETS, function(name)
    return (name:gsub("_map$", ""))
  end)
  local chosen = widgets.menu("sheet", atlas.sheet:gsub("_map$", ""), names)
  atlas.sheet = chosen and chosen .. "_map" or atlas.sheet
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
      if
        ui.button(
          ("%d: %s###Tier %d"):format(tier, util.thousands(triangles), tier),
          (app.session.tier or #TIERS) == tier,
          width
        )
      then
        choose(app, tier)
      end
      ui.tip(("The triangles of tier %d. %s."):format(tier, purpose))
    end
    draw_views(app)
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
      for _, layer in ipairs(item.layers) do
        ui.push_id(item.name .. " " .. layer.name)
        draw_layer(app, item, layer)
        ui.pop_id()
      end
    end
  end,
}
