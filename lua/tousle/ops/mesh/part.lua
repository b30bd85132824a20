local core = require "tousle.native"
local errors = require "tousle.errors"
local op = require "tousle.graph.op"

return op.define {
  name = "part",
  doc = 'Keep the faces with any of these names, as in `mesh:part "Head"`.',
  input = "mesh",
  keeps = { "vertices", "pose" },
  options = {
    op.list(
      "names",
      op.text("name", {}),
      { required = true, doc = "Objects, groups or materials; their letter case does not count." }
    ),
  },
  adapt = function(given)
    for index, name in ipairs(given) do
      given.names = index == 1 and {} or given.names
      given.names[index], given[index] = name, nil
    end
    return given
  end,
  prepare = function(node)
    if #node.options.names == 0 then errors.raise(node, "needs at least one name") end
  end,
  evaluate = core.mesh_part,
}
