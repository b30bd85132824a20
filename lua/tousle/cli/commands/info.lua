local characters = require "tousle.characters"
local formats = require "tousle.io.formats"
local json = require "tousle.io.json"
local proposal = require "tousle.characters.proposal"
local space = require "tousle.io.space"
local util = require "tousle.util"

-- The order of the lines; any other facts follow by name.
local ORDER = { "type", "strands", "points", "positions", "faces", "triangles", "length", "area" }

---Gives every table of named values a fixed order, which JSON output follows too.
---@param facts table
---@return string[]
local function order(facts)
  local keys, listed = {}, {}
  for _, list in ipairs { ORDER, { "name", "min", "mean", "max" }, util.sorted_keys(facts) } do
    for _, key in ipairs(list) do
      if type(key) == "string" and facts[key] ~= nil and not listed[key] then
        keys[#keys + 1], listed[key] = key, true
        if type(facts[key]) == "table" then order(facts[key]) end
      end
    end
  end
  if #keys > 0 then setmetatable(facts, { __jsonorder = keys }) end
  return keys
end

---@param fact any
---@return string
local function describe(fact)
  if type(fact) == "number" then
    return fact % 1 == 0 and util.thousands(fact) or ("%.6g"):format(fact)
  elseif type(fact) ~= "table" then
    return fact == true and "yes" or fact == false and "no" or tostring(fact)
  elseif type(fact[1]) == "number" then
    local parts = util.map(fact, function(part)
      return ("%.6g"):format(part)
    end)
    return "(" .. table.concat(parts, ", ") .. ")"
  end
  if fact.up and fact.facing then return proposal.text(fact) end
  local parts = util.map(fact, describe)
  if type(fact[1]) == "table" then return table.concat(parts, "\n" .. (" "):rep(12)) end
  for _, key in ipairs(order(fact)) do
    if fact[key] ~= "" then parts[#parts + 1] = key .. " " .. describe(fact[key]) end
  end
  return #parts > 0 and table.concat(parts, ", ") or "none"
end

---@param path string
---@return table
local function facts_of(path)
  local format = formats.of(path)
  local motion = format
    and format.motion
    and (format.skeletal or not format.own_motion)
    and format.motion({ path = path, label = path }, { fps = 24 })
  if format and motion and (not format.own_motion or not motion.mesh and #motion.clips > 0) then
    return util.merge(characters.describe(motion), { type = "motion" })
  end
  local value = formats.load(path, space.AS_STORED)
  local facts, recording = value:stats(), value._node.recording or { times = {} }
  local times = recording.times
  facts = util.merge(util.merge(recording.convention or {}, facts), { type = value._node.type })
  if #times > 1 then
    facts.motion = { samples = #times, first = times[1], last = times[#times], fps = recording.fps }
  elseif facts.type == "mesh" and #value:clips() > 0 then
    facts.clips, facts.joints = value:clips(), value:joints()
  end
  if facts.type == "mesh" and facts.faces > 0 then
    local made = proposal.of(value, {})
    facts.proposal = made.sure and util.merge(made) or nil
    if facts.proposal then facts.proposal.sure = nil end
  end
  return facts
end

---@type tousle.Command
return {
  summary = "Describe a hair, mesh, motion or image file, in its own units and axes.",
  declare = function(parser)
    parser:argument("file", "The file to read.")
    parser:flag("--json", "Print one JSON object.")
  end,
  run = function(args)
    local facts = facts_of(args.file)
    local keys = order(facts)
    if args.json then return print(json.encode(facts)) end
    for _, key in ipairs(keys) do
      print(("%-11s %s"):format(key, describe(facts[key])))
    end
  end,
}
