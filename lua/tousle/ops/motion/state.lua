-- `state`: all that a simulation holds at one step, for another to continue from.

local core = require "tousle.native"
local errors = require "tousle.errors"
local formats = require "tousle.io.formats"
local op = require "tousle.graph.op"
local run = require "tousle.motion.run"
local script = require "tousle.script"
local task = require "tousle.graph.task"

op.define {
  name = "state",
  doc = "A simulation's complete state, as in `sim:at(2):state()`, to save or to continue `from`.",
  input = "hair",
  output = "state",
  prepare = function(node)
    local simulation, seconds = run.source(node.inputs[1].value)
    local source = simulation.run
    if not source then
      errors.raise(node, "works on the result of simulate, not of %s", simulation.label)
    end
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
  options = { op.text("path", { required = true, doc = "The file to read." }) },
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

return {
  ---@param path string
  ---@return tousle.Value
  load = function(path)
    if path == "" then errors.raise("simulate", "'from' must be a state or the path of one") end
    return saved.call { path = path }
  end,
}
