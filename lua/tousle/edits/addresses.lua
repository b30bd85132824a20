-- The addresses by which edits name a script's calls.
--
-- A call's address is its `name`. Without one it is the nearest name or source up its first
-- inputs, its operator and an ordinal, as in "mannequin/clump#2": so adding or removing other
-- operators in the chain does not change it.

local steps = require "tousle.edits.style_steps"

local addresses = {}

---@param replay tousle.Replay
---@param stem string
---@return string
local function numbered(replay, stem)
  local ordinal = (replay.ordinals[stem] or 0) + 1
  replay.ordinals[stem] = ordinal
  return ordinal == 1 and stem or ("%s#%d"):format(stem, ordinal)
end

---What the addresses of calls on a value start with.
---@param replay tousle.Replay
---@param value? tousle.Value
---@return string
local function prefix_of(replay, value)
  local first = value and replay:maker(value)
  return replay.shot and replay.shot .. "/" or first and first.stem .. "/" or ""
end

---@class tousle.Addressing
---@field address string
---@field other? string a second address, whose edits it takes too
---@field name? string the script's name for it
---@field step? string this and the next are as in tousle.Call
---@field former? tousle.StyleScope

---A step inside a style has a named address, and may have a numbered one from version 1.0. It goes by
---the latter for as long as the side file has edits there.
---@param replay tousle.Replay
---@param style tousle.StyleScope
---@param prefix string
---@param name string
---@param operator tousle.Operator
---@return tousle.Addressing
local function of_step(replay, style, prefix, name, operator)
  local named = numbered(replay, ("%s%s.%s"):format(prefix, style.name, name))
  local old = style.numbered[name] and numbered(replay, prefix .. operator.name) or nil
  local step = replay.building
    and numbered(replay, replay.building.address .. "\n" .. name):match("[^\n]*$")
  if old and replay.by_node[old] then
    return { address = old, other = named, step = step, former = style }
  end
  return { address = named, other = old, step = step }
end

---Gives the next address to one of the script's calls, of an operator or of a style.
---@param replay tousle.Replay
---@param operator tousle.Operator
---@param input? tousle.Value its first
---@param given table
---@return tousle.Addressing
function addresses.take(replay, operator, input, given)
  local name, prefix = type(given.name) == "string" and given.name or nil, prefix_of(replay, input)
  if operator.style then
    return { address = numbered(replay, prefix .. "styles." .. operator.name) }
  elseif steps.scope then
    return of_step(replay, steps.scope, prefix, name or operator.name, operator)
  elseif replay.shot and operator.name == "fixes" then
    return { address = replay.shot }
  end
  local stem = not replay.shot and name or prefix .. (name or operator.name)
  return { address = numbered(replay, stem), name = name }
end

return addresses
