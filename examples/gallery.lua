-- Every stock style on one head: close up from the front, and whole from behind.
--   tousle examples/gallery.lua [head=FILE unit=cm] [only="bob bun"] [out=FOLDER] [size=400]

local tousle = require "tousle"

local file, only, out =
  tousle.arg("head", ""), tousle.arg("only", ""), tousle.arg("out", "build/gallery")
local size = tousle.arg("size", 400)
local head = file == "" and tousle.mannequin() or tousle.mesh(file, { unit = tousle.arg("unit") })
local scalp = head:scalp { hairline = "round" }
local skull = scalp:landmarks()
local lawn = tousle.mesh {
  points = { { -0.4, 0, 0.4 }, { 0.4, 0, 0.4 }, { 0.4, 0, -0.4 }, { -0.4, 0, -0.4 } },
  faces = { { 1, 2, 3, 4 } },
}

---A camera that sees `reach` cranium radii each way from a place, which is in radii too.
---@param place number[]
---@param from number[]
---@param reach number
---@return table
local function close_up(place, from, reach)
  local target, position = {}, {}
  for axis = 1, 3 do
    target[axis] = skull.center[axis] + skull.radius * place[axis]
    position[axis] = target[axis] + skull.radius * reach * 6.3 * from[axis]
  end
  return { camera = { target = target, position = position } }
end

local PORTRAIT = close_up({ 0, -0.25, 0 }, { 0.55, 0.22, 0.8 }, 1.75)
local EYE = close_up({ 0.3, skull.bridge, 0.85 }, { 0.7, 0.1, 0.7 }, 0.35)
local FACE = close_up({ 0, -0.5, 0.6 }, { 0.4, 0, 0.92 }, 1.1)
local VIEWS = {
  grass = { { view = { 40, 20 }, zoom = 2.5 } },
  lashes = { EYE },
  eyebrows = { EYE },
  beard = { FACE },
  fur = { { view = { 60, 10 } } },
  feathers = { { view = { 120, 15 }, zoom = 1.5 } },
}

for name, style in pairs(tousle.styles) do
  if only == "" or (" " .. only .. " "):find(" " .. name .. " ", 1, true) then
    local body = name == "grass" and lawn or head
    local groom = style(body, { count = name == "grass" and 25000 or nil })
    for index, view in ipairs(VIEWS[name] or { PORTRAIT, { view = { 130, 15 }, zoom = 1.1 } }) do
      local options = { size = size, view = view.view, zoom = view.zoom, camera = view.camera }
      tousle.render(
        { body, groom.hair, groom.props },
        ("%s/%s_%d.png"):format(out, name, index),
        options
      )
    end
  end
end
