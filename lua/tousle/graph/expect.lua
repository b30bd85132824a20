-- `tousle.expect`: limits that a value must keep. Each kind of limit is declared with
-- `expect.define`, beside the code that measures it.

local colliders = require "tousle.motion.colliders"
local errors = require "tousle.errors"
local face = require "tousle.motion.face"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local save = require "tousle.io.save"
local task = require "tousle.graph.task"
local util = require "tousle.util"
local values = require "tousle.graph.values"

local expect = {}

---@class tousle.Finding
---@field amount number
---@field strand? integer the worst, counting from 1; 0 or nil for none
---@field place? number[]
---@field seconds? number

---What a measure is given.
---@class tousle.Inspection: tousle.Place
---@field node tousle.Node
---@field seconds number
---@field options table all those given to `expect`
---@field hair any the data at that time
---@field body fun(): any the body's mesh at that time
---@field colliders fun(): any[] the core's, at that time
---@field worst fun(measure: fun(collider: any): tousle.Finding): tousle.Finding over the colliders at that time

---@class tousle.Limit
---@field option tousle.Option its unit "m" is reported in millimetres, "share" in percent
---@field measure fun(inspection: tousle.Inspection): tousle.Finding
---@field at_rest? boolean it does not vary in time

---@type tousle.Limit[]
local limits = {}

---@type tousle.Option[]
expect.options = {
  save.TIMING[1],
  save.TIMING[2],
  colliders.BODY,
  colliders.list("the hair's body"),
  face.CAMERA,
}

---@param limit tousle.Limit
function expect.define(limit)
  table.insert(limits, limit)
  table.insert(expect.options, limit.option)
end

---@param option tousle.Option
---@param amount number
---@return string
local function describe(option, amount)
  if option.unit == "m" then return ("%.3g mm"):format(amount * 1000) end
  if option.unit == "share" then return ("%.3g%%"):format(amount * 100) end
  return ("%.3g%s"):format(amount, option.unit and " " .. option.unit or "")
end

---@param option tousle.Option
---@param found tousle.Finding
---@param allowed number
---@param fps? number if frames were asked for
---@return string
local function complaint(option, found, allowed, fps)
  local text = ("%s is %s, over the limit of %s"):format(
    option.name,
    describe(option, found.amount),
    describe(option, allowed)
  )
  if (found.strand or 0) > 0 then text = ("%s, worst on strand %d"):format(text, found.strand) end
  if found.place then text = ("%s at (%.4f, %.4f, %.4f)"):format(text, util.unpack(found.place)) end
  if fps and found.seconds then
    text = ("%s at %.4g s (frame %.6g)"):format(text, found.seconds, found.seconds * fps)
  end
  return text
end

---The worst finding for each limit that is given, by name.
---@param node tousle.Node
---@param options table checked
---@param place tousle.Place
---@param met? fun(seconds: number): tousle.Met[] colliders in place of those that the options name
---@return table<string, tousle.Finding>
function expect.measure(node, options, place, met)
  local first, last = util.unpack(options.frames or { 0, 0 })
  local body, worst =
    options.body and options.body.mesh and options.body.mesh._node or node.body, {}
  task.loop("expect", last - first + 1, function(index)
    local seconds = options.frames and (first + index - 1) / options.fps or node.start
    local function barriers()
      local list = met and met(seconds)
        or colliders.at(node, colliders.chosen(options, node, place), seconds)
      return colliders.data(node, list, node)
    end
    local inspection = {
      where = place.where,
      label = place.label,
      node = node,
      seconds = seconds,
      options = options,
      hair = graph.data(node, seconds),
      body = function()
        if not body then errors.raise(place, "this hair has no body; pass body = a mesh") end
        return graph.data(body, seconds)
      end,
      colliders = barriers,
      worst = function(measure)
        local most = { amount = 0 }
        for _, collider in ipairs(barriers()) do
          local found = measure(collider)
          if found.amount > most.amount then most = found end
        end
        return most
      end,
    }
    for _, limit in ipairs(limits) do
      local name = limit.option.name
      if options[name] and (index == 1 or not limit.at_rest) then
        local found = limit.measure(inspection)
        found.seconds = found.seconds or not limit.at_rest and seconds or nil
        if not worst[name] or found.amount > worst[name].amount then worst[name] = found end
      end
    end
  end)
  return worst
end

---Fails unless the hair keeps the limits. Returns what was measured, by name.
---@param value tousle.Value
---@param given table
---@return table<string, number>
function expect.check(value, given)
  local place = errors.here("expect")
  if not values.is_value(value) or value._node.type ~= "hair" then
    errors.raise(place, "takes hair, not %s", errors.describe(value))
  end
  local options = op.check(place, expect.options, given)
  local worst = task.finish(function()
    return expect.measure(value._node, options, place)
  end)
  local measured, complaints, names = {}, {}, {}
  for index, limit in ipairs(limits) do
    local name = limit.option.name
    names[index], measured[name] = name, worst[name] and worst[name].amount
    if worst[name] and not (worst[name].amount <= options[name]) then -- luacheck: ignore 581
      table.insert(
        complaints,
        complaint(limit.option, worst[name], options[name], options.frames and options.fps)
      )
    end
  end
  if not next(measured) then errors.raise(place, "needs a limit; %s", errors.suggest("", names)) end
  if #complaints > 0 then errors.raise(place, "%s", table.concat(complaints, "; ")) end
  return measured
end

return expect
