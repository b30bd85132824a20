-- What a host may ask for.

local errors = require "tousle.errors"
local op = require "tousle.graph.op"
local save = require "tousle.io.save"
local space = require "tousle.io.space"
local util = require "tousle.util"

local requests = {}

---@type tousle.Place
requests.PLACE = { label = "request" }

local settings = op.type("table", function(_, value, path, place)
  if not util.is_plain(value) then
    errors.raise(place, "'%s' must be an object, not %s", path, errors.describe(value))
  end
  return value
end)

local OPTIONS = {
  op.text("out", { required = true, doc = "The .tousle file to write." }),
  op.text("scratch", { required = true, doc = "A folder for any other files." }),
  op.text("style", { doc = "The name of a style." }),
  op.text("script", { doc = "A Lua file that returns a style or a scene." }),
  op.text("guides", { doc = "A file of strands, in the character's space." }),
  settings("options", { default = {}, doc = "Values for the options of the style or script." }),
  op.text("character", { doc = "A mesh file, in the rest pose." }),
  util.merge(space.up, { default = "y" }),
  op.boolean("fit", { default = true, doc = "Whether to find a head's size and facing." }),
  op.boolean("painted", { default = false, doc = "Whether hair grows by the vertex colours." }),
  op.text("motion", { doc = "A point cache of the character." }),
  op.text("colliders", { doc = "A mesh file of other things for hair to meet." }),
  op.text("collider_motion", { doc = "A point cache of those." }),
  op.text("preset", { doc = "How the hair moves. It only rides the character if absent." }),
  op.seconds("preroll", { default = 1, min = 0, max = 60, doc = "Time to settle first." }),
  op.integer("samples", { default = 1, min = 1, max = 32, doc = "Of the caches, in a frame." }),
  save.TIMING[1],
  save.TIMING[2],
}

---@class tousle.Request
---@field [string] any the options above

---@param given any
---@return tousle.Request
function requests.check(given)
  local request = op.check(requests.PLACE, OPTIONS, given)
  if not (request.script or request.character and (request.style or request.guides)) then
    errors.raise(requests.PLACE, "needs a 'script', or a 'character' with a 'style' or 'guides'")
  elseif request.motion and not (request.character and request.frames) then
    errors.raise(requests.PLACE, "'motion' needs a 'character' and 'frames'")
  end
  return request
end

return requests
