-- `state` and `report`: what a simulation holds at one time, besides its hair.

local core = require "tousle.native"
local errors = require "tousle.errors"
local formats = require "tousle.formats"
local graph = require "tousle.graph"
local op = require "tousle.op"
local readings = require "tousle.readings"
local run = require "tousle.motion.run"
local script = require "tousle.script"
local task = require "tousle.task"

op.define {
  name = "state",
  doc = "A simulation's complete state, as in `sim:at(2):state()`, to save or to continue `from`.",
  input = "hair",
  output = "state",
  prepare = function(node)
    local source, seconds = run.behind(node.inputs[1].value, node)
    local clock = source.clock
    node.source, node.animated, node.posed = source, false, false
    node.timing = { start = clock.origin, step = clock.step, index = (source:locate(seconds)) }
  end,
  key = function(node)
    return node.source:key(node.timing.index)
  end,
  evaluate = function(node)
    return (node.source:state(node.timing.index))
  end,
}

local saved = op.define {
  name = "from",
  doc = "A saved state.",
  output = "state",
  hidden = true,
  options = { op.text("path", { required = true, doc = "The file." }) },
  prepare = function(node)
    local file =
      { path = script.locate(node.options.path), where = node.where, label = node.options.path }
    node.digest, node.data = task.finish(function()
      return formats.digest(file), formats.handler(file, "read", "state")(file, {})
    end)
    node.timing = task.now(core.state_timing(node.data), node)
  end,
  key = function(node)
    return node.digest
  end,
  evaluate = function(node)
    return node.data
  end,
}

---@param source tousle.Run
---@param seconds number
---@return { hair: any, report: table }
local function inspect(source, seconds)
  local index = source:locate(seconds)
  return graph.shared({ "inspect", source:key(index) }, function()
    local state, rods = source:state(index)
    local job = core.state_inspect(source:repose(rods), state, source.moments:data(rods, index))
    local hair, report = task.await(job, source.node)
    return { hair = hair, report = report }
  end)
end

local inspected = op.define {
  name = "report",
  doc = "The groom, with what the solver knows of it as attributes.",
  input = "hair",
  hidden = true,
  prepare = function(node)
    node.source, node.seconds = run.behind(node.inputs[1].value, node)
    node.animated, node.posed = false, false
    node.body = node.body and node.body.value:rest()._node
  end,
  key = function(node)
    return node.source:key((node.source:locate(node.seconds)))
  end,
  evaluate = function(node)
    return inspect(node.source, node.seconds).hair
  end,
}

readings.define(
  "hair",
  "report()",
  "Of a simulation, as in `sim:at(2):report()`: `{ speed, energy, links, groups, exposure, supported, hair }`.",
  function(_, place, value)
    local found = inspect(run.behind(value, place))
    local report = { hair = inspected.call(value), supported = {} }
    for name, number in pairs(found.report) do
      report[name] = number
    end
    for index = 1, core.hair_info(found.hair).strands do
      if core.hair_strand(found.hair, index).attributes.supported == 1 then
        table.insert(report.supported, index)
      end
    end
    return report
  end
)

return {
  ---@param path string
  ---@return tousle.Value
  load = function(path)
    if path == "" then errors.raise("simulate", "'from' must be a state or the path of one") end
    return saved.call { path = path }
  end,
}
