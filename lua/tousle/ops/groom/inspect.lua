-- The limits that `tousle.expect` can set on a groom, and `diff`.

local core = require "tousle.native"
local errors = require "tousle.errors"
local expect = require "tousle.graph.expect"
local graph = require "tousle.graph"
local op = require "tousle.graph.op"
local readings = require "tousle.graph.readings"
local task = require "tousle.graph.task"

expect.define {
  option = op.length(
    "root_gap",
    { min = 0, doc = "The largest allowed gap between a root and the body." }
  ),
  measure = function(at)
    return task.await(core.inspect_root_gap(at.hair, at.body()), at)
  end,
}

expect.define {
  option = op.number(
    "inside",
    { min = 0, max = 1, unit = "share", doc = "The share of points that may be inside the body." }
  ),
  measure = function(at)
    return at.worst(function(collider)
      return task.await(core.inspect_inside(at.hair, collider), at)
    end)
  end,
}

expect.define {
  option = op.length("bare_scalp", {
    min = 0,
    doc = "The largest allowed distance from any place on the scalp to the nearest root.",
  }),
  at_rest = true,
  measure = function(at)
    if not at.node.scalp then errors.raise(at, "this hair has no scalp; bind it to one") end
    return task.await(core.inspect_bare(at.hair, graph.data(at.node.scalp)), at)
  end,
}

expect.define {
  option = op.number(
    "crossing",
    { min = 0, max = 1, unit = "share", doc = "The share of strands that may cross the parting." }
  ),
  at_rest = true,
  measure = function(at)
    return task.await(core.inspect_crossing(at.hair), at)
  end,
}

local OTHER = op.value("other", "hair", { required = true, doc = "The groom to compare with." })
local TOLERANCE =
  op.length("tolerance", { default = 1e-6, min = 0, doc = "A smaller move is no change." })

readings.define(
  "hair",
  "diff(other, { tolerance })",
  "How `other` differs, by id: `{ changed = { { id, distance }... }, added, removed, same, max, mean }`, largest change first.",
  function(hair, place, _, other, given)
    other = op.check(place, { OTHER }, { other = other }).other._node
    local tolerance = op.check(place, { TOLERANCE }, given).tolerance
    local theirs = graph.data(other, other.start)
    local report = { changed = {}, added = {}, removed = {}, same = 0, max = 0, mean = 0 }
    local function each(from, to, visit)
      local changes = core.hair_column(task.await(core.diff(from, to), place), "change")
      for index, id in ipairs(core.hair_column(from)) do
        visit(id, changes[index])
      end
    end
    each(hair, theirs, function(id, distance)
      if distance < 0 then
        table.insert(report.removed, id)
      elseif distance > tolerance then
        table.insert(report.changed, { id = id, distance = distance })
        report.max, report.mean = math.max(report.max, distance), report.mean + distance
      else
        report.same = report.same + 1
      end
    end)
    each(theirs, hair, function(id, distance)
      if distance < 0 then table.insert(report.added, id) end
    end)
    table.sort(report.changed, function(a, b)
      return a.distance > b.distance or (a.distance == b.distance and a.id < b.id)
    end)
    report.mean = report.mean / math.max(#report.changed, 1)
    return report
  end
)

return expect
