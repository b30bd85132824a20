-- Which nodes of the graph may be connected to which.

local wiring = {}

---The addresses of the calls of a type that another could read: those before it, and branches
---that are not made from it.
---@param replay tousle.Replay
---@param call tousle.Call
---@param kind string
---@return string[]
function wiring.sources(replay, call, kind)
  local found, after, tainted = {}, false, { [call] = true }
  for _, other in ipairs(replay.calls) do
    after = after or other == call
    for _, input in ipairs(after and other.inputs or {}) do
      tainted[other] = tainted[other] or tainted[input]
    end
    tainted[other] = tainted[other]
      or after and not other.added and not wiring.is_loose(replay, call)
    local fits = kind == "any" or other.value._node.type == kind
    found[#found + 1] = fits and not tainted[other] and other.address or nil
  end
  return found
end

---Whether a call is in a branch, which the script's own calls do not read unless told to.
---@param replay tousle.Replay
---@param call? tousle.Call
---@return boolean
function wiring.is_loose(replay, call)
  local edit = call and call.added
  return edit ~= nil and (edit.branch or wiring.is_loose(replay, replay.by_address[edit.node]))
end

return wiring
