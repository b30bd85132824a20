local support = require "support"
local tousle = require "tousle"

local field, op = tousle.field, tousle.op

describe("an operator with each_strand", function()
  local far = 1e4
  local hair = tousle.hair {
    { { far, 0, 0 }, { far, 1, 0 }, { far, 4, 0 } },
    { { far, 0, 2 } },
    { { far, 0, 1 }, { far, 2, 1 } },
  }

  local version = 0
  local function operator(each_strand, ...)
    version = version + 1
    local declared = { name = "own", hidden = true, input = "hair", doc = "", version = version }
    declared.options, declared.each_strand = { ... }, each_strand
    return op.define(declared).call
  end

  it("is given each strand's own points in the world, and keeps what it does to them", function()
    local lean = operator(function(points, options)
      for _, p in ipairs(points) do
        p.x = p.x + options.slope * p.y + (p.x - far)
        p.z = p.z + #points * p.along + 10 * points.id
      end
    end, op.number("slope", { doc = "" }))
    local leaning = lean(hair, { slope = 0.001 })
    support.assert_close({ far + 0.001, 1, 10.75 }, leaning:strand(1).points[2], 1e-6)
    support.assert_close({ far, 0, 22 }, leaning:strand(2).points[1], 1e-6)
    support.assert_close({ far + 0.002, 2, 33 }, leaning:strand(3).points[2], 1e-6)
    support.assert_close({ far, 2, 1 }, hair:strand(3).points[2], 0)
  end)

  it("finds its fields at each point, and is blended by its mask", function()
    local push = operator(function(points)
      for k, p in ipairs(points) do
        points[k] = { x = p.x, y = p.y, z = p.z + p.amount }
      end
    end, op.length("amount", { field = true, doc = "" }), op.mask)
    local pushed = push(hair, { amount = field.arc(), mask = field.along { 1, 0.5 } })
    support.assert_close({ far, 1, 0.875 }, pushed:strand(1).points[2], 1e-6)
    support.assert_close({ far, 4, 2 }, pushed:strand(1).points[3], 1e-6)
    assert.same(hair:strand(1).points, push(hair, { amount = 1, mask = 0 }):strand(1).points)
  end)

  it("sees attached hair as it is posed", function()
    local head = support.sphere(0.1, 8)
    local guides = head:scalp({}):guides { count = 5, points = 3 }
    local lifted =
      guides:attach(head:move { translate = tousle.keys { [0] = { 0, 0, 0 }, [1] = { 0, 3, 0 } } })
    local doubled = operator(function(points)
      points[3].y = 2 * points[3].y
    end)(lifted, {})
    assert.near(2 * (guides:strand(2).points[3][2] + 3), doubled:at(1):strand(2).points[3][2], 1e-5)
  end)

  it("fails by name when it leaves something that is not a position", function()
    for _, wrong in ipairs {
      { x = 0 / 0, y = 0, z = 0 },
      { x = 0, y = 1e30, z = 0 },
      { 1, 2, 3 },
      false,
    } do
      local spoil = operator(function(points)
        if #points == 2 then points[2] = wrong or nil end
      end)
      support.assert_fails(function()
        spoil(hair, {}):evaluate()
      end, "own: left point 2 of strand 3 without a finite x, y and z")
    end
  end)

  it("cannot reach past the end of a strand", function()
    local overrun = operator(function(points)
      points[3].x = 0
    end)
    support.assert_fails(function()
      overrun(hair, {}):evaluate()
    end, "own: ", "buffers_spec.lua", "attempt to index")
  end)

  it("refuses a field that would hide a member of the point", function()
    support.assert_fails(function()
      operator(print, op.number("along", { field = true, doc = "" }))
    end, "each point has its own 'along'")
  end)
end)
