-- The steps inside a style have addresses like "mannequin/long.locks". In version 1.0 they were
-- numbered along with the script's own calls, like "mannequin/clump#2". The steps that existed then
-- still take those numbers, so older side files find both them and the script's later calls.

local util = require "tousle.util"

local steps = {}

---@class tousle.StyleScope
---@field name string
---@field numbered table<string, boolean> the steps that version 1.0 had
---@field options table the style's, checked

---The style that is being built, if its steps are named.
---@type tousle.StyleScope?
steps.scope = nil

local FALL = "guides comb drape grow tufts tuft_wander locks lock_wander ends frizz flyaways "
local TIED = "guides gather grow tufts tuft_wander frizz "

-- Steps with the same operator must stay in this order in the style.
local NUMBERED = {
  afro = "guides grow tufts ends tuft_wander coil frizz",
  beard = "guides comb grow ends tufts tuft_wander frizz",
  bob = FALL .. "fringe hem roll polish",
  braid = TIED .. "ends braid bond polish",
  bun = TIED .. "bun polish",
  buzz = "guides comb grow ends tufts frizz",
  eyebrows = "guides comb grow ends frizz",
  fur = "guides comb grow tufts tuft_wander ends frizz",
  grass = "guides comb grow tufts ends arch spin paint",
  locs = "guides comb drape wander grow locks twist frizz",
  long = FALL .. "wave polish",
  pixie = FALL .. "roll polish",
  ponytail = TIED .. "locks wave ends flyaways polish",
  ringlets = "guides comb drape grow locks lock_wander ends curl frizz polish",
  wavy = FALL .. "wave polish",
}

---Runs `build` with the calls that it makes counted as a style's steps.
---@param name string
---@param options table
---@param build function
---@return any ...
function steps.within(name, options, build)
  local outer, numbered = steps.scope, {}
  for step in (NUMBERED[name] and NUMBERED[name] .. " width color push_out" or ""):gmatch "%S+" do
    numbered[step] = true
  end
  steps.scope = { name = name, numbered = numbered, options = options }
  local results = { pcall(build) }
  steps.scope = outer
  if not results[1] then error(results[2], 0) end
  return util.unpack(results, 2, 4)
end

---Whether a step's option is one of the style's own, which the script may have changed. Any other
---difference from what an older side file saw is the style's doing, and does not void the edit.
---@param scope tousle.StyleScope
---@param value any
---@return boolean
function steps.is_scripted(scope, value)
  for _, own in pairs(scope.options) do
    if own == value then return true end
  end
  return false
end

return steps
