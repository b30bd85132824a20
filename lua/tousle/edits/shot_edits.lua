-- Edits to one shot of a sequence. Its grabs and colliders are the options of a call at "shot NAME".
-- A rig's fixes there run after the script has ended, and their calls are under "shot NAME/RIG".

local op = require "tousle.graph.op"
local solver = require "tousle.motion.options"
local tuning = require "tousle.edits.apply"
local util = require "tousle.util"
local values = require "tousle.graph.values"

local shot_edits = {}

---@type tousle.Operator
local SHOT =
  { name = "shot", doc = "What acts on every rig in this shot.", inputs = {}, options = {} }
for _, option in ipairs(solver.PHYSICS) do
  if option.name == "grabs" or option.name == "colliders" then
    table.insert(SHOT.options, option)
  end
end

local fixed = op.define {
  name = "fixes",
  doc = "One rig's guides in this shot, as simulated and fixed. What is added here is one more fix.",
  input = "hair",
  hidden = true,
  expand = function(hair)
    return hair
  end,
}

---@param replay tousle.Replay
---@param sequence any
---@param shot any
---@param address string
local function set_shot(replay, sequence, shot, address)
  local written = { grabs = shot.grabs, colliders = shot.colliders }
  local value = values.new(sequence.rigs[1].guides._node)
  local call = replay:new_call(address, SHOT, {}, written)
  call.shot, call.name, call.where, call.value, call.tip =
    address, shot.name, shot.place.where, value, value
  local pending = replay:apply(call, replay.by_node[address] or {}, {})
  local ok, options = pcall(function()
    tuning.finish(call, pending)
    return op.check(shot.place, SHOT.options, call.given)
  end)
  if not ok then replay:refuse(call, pending, options) end
  call.options, replay.by_address[address], replay.calls[#replay.calls + 1] = options, call, call
  shot.grabs, shot.colliders = call.given.grabs, call.given.colliders
end

---@param replay tousle.Replay
---@param fixes function[]
---@param address string
---@return function
local function recorded(replay, fixes, address)
  return function(hair, context)
    return replay:in_shot(address, function()
      for _, fix in ipairs(fixes) do
        hair = fix(hair, context)
        if not values.is_value(hair) or hair._node.type ~= "hair" then return hair end
      end
      return fixed.call(hair)
    end)
  end
end

---Sets the preset of one rig in one shot.
---@param replay tousle.Replay
---@param sequence any
---@param edit tousle.Edit
function shot_edits.set_cell(replay, sequence, edit)
  if not (getmetatable(sequence) or {}).__scene then error("the script returns no sequence", 0) end
  local shot = sequence.shot_index:find(edit.shot, {})
  replay.cells[edit] = sequence:label(sequence.rig_index:find(edit.rig, {}), shot) or false
  sequence:apply(shot, { presets = { [edit.rig] = edit.preset } }, {})
  sequence.ends = {}
end

---Gives calls to the shots that have edits; and in the viewer, to the one that is shown.
---@param replay tousle.Replay
---@param sequence any
---@return table<string, string> awaited for each address that a fix may yet make, that fix's own
function shot_edits.apply(replay, sequence)
  local under, awaited = {}, {}
  for address in pairs(replay.by_node) do
    for at in (address:find("^shot ") and address .. "/" or ""):gmatch("()/") do
      local stem = address:sub(1, at - 1)
      under[stem] = util.merge(under[stem] or {}, { [address] = true })
    end
  end
  local shown = replay.quiet and sequence.shot_index:get(sequence.shown)
  for _, shot in ipairs(next(under) and sequence.shots or { shown or nil }) do
    local address = "shot " .. shot.name
    if shot == shown or replay.by_node[address] then set_shot(replay, sequence, shot, address) end
    for _, rig in ipairs((shot == shown or under[address]) and sequence.rigs or {}) do
      local own = address .. "/" .. rig.name
      if shot == shown or under[own] then
        shot.fixes[rig.name] = { recorded(replay, shot.fixes[rig.name] or {}, own) }
      end
      for edited in pairs(under[own] or {}) do
        awaited[edited] = own
      end
    end
  end
  for _, edit in ipairs(replay.edits) do
    if edit.add then awaited[edit.as] = awaited[edit.node] end
  end
  sequence.memos = {}
  return awaited
end

return shot_edits
