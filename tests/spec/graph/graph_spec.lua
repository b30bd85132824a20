local cache = require "tousle.graph.cache"
local core = require "tousle.native"
local profile = require "tousle.graph.profile"
local support = require "support"
local task = require "tousle.graph.task"
local tousle = require "tousle"

local field = tousle.field

local function groom(clump, curl)
  local steps = { support.sphere(0.1, 16, true):scalp({}):guides { count = 30 } }
  steps[2] = steps[1]:grow { count = 2000 }
  steps[3] = steps[2]:clump { amount = clump }
  steps[4] = steps[3]:curl { radius = curl }
  steps[5] = steps[4]:scraggle { amount = field.attribute "scalp" * 0.001 }
  return steps[5], steps
end

describe("the graph", function()
  local budget = tousle.configure().cache
  after_each(function()
    tousle.configure { cache = budget }
  end)

  it("recomputes only an edited operator and what follows it", function()
    groom(0.51, 0.004):evaluate()
    local hair, steps = groom(0.51, 0.005)
    hair:evaluate()
    local runs = {}
    for index, step in ipairs(steps) do
      runs[index] = profile.of(step._node).runs
    end
    assert.same({ 0, 0, 0, 1, 1 }, runs)
  end)

  it("gives a cached result equal to a cold one, under any budget", function()
    local expected = groom(0.5, 0.004):hash()
    for _, bytes in ipairs { budget, 1e6, 0 } do
      cache.clear()
      tousle.configure { cache = bytes }
      assert.equal(expected, groom(0.5, 0.004):hash())
      assert.equal(expected, groom(0.5, 0.004):hash())
      assert(select(2, cache.budget()) <= bytes)
    end
  end)

  it("keys a function by what it returns", function()
    local scale = 0.5
    local function length()
      local own = field.fn(function()
        return scale
      end)
      return tousle
        .hair({ { { 0, 0, 0 }, { 0, 1, 0 } } })
        :length({ scale = own })
        :stats().length.total
    end
    assert.near(0.5, length(), 1e-6)
    scale = 0.25
    assert.near(0.25, length(), 1e-6)
  end)

  it("caches nothing of a cancelled job", function()
    local hair = support.plane(1):scalp({}):guides { count = 400000, points = 2 }
    local work = task.start(function()
      hair:evaluate()
    end)
    while work.label ~= "guides" do
      assert.is_false(work:step(0))
    end
    work:step(0.002)
    work:cancel()
    assert.equal(0, profile.of(hair._node.inputs[1]).runs)
    assert.equal(400000, hair:count())
  end)

  it("frees buffers that nothing holds", function()
    cache.clear()
    collectgarbage()
    local before = core.memory()
    groom(0.3, 0.002):evaluate()
    cache.clear()
    collectgarbage()
    assert.near(before, core.memory(), 2e5)
  end)
end)

describe("fields", function()
  local hair = tousle.hair { { { 1, 0, 0 }, { 1, 0.1, 0 }, { 1, 0.4, 0 } } }
  local function values(of)
    return hair
      :paint({ attribute = "value", value = of + 0 * field.along() })
      :strand(1).attributes.value
  end

  it("run along by arc length, and combine", function()
    support.assert_close({ 2, 3, 6 }, values(field.along { 2, 6 }), 1e-6)
    support.assert_close({ 0.5, 0.55, 0.7 }, values((field.arc() + 1) / 2), 1e-6)
    support.assert_close(
      { 1, 0.5, 0 },
      values(field.ball { center = { 1, 0, 0 }, radius = 0.2 }),
      1e-6
    )
    support.assert_close(
      { 1, 1.1, 1.4 },
      values(field.fn(function(p)
        return p.x + p.y
      end, { per = "point" })),
      1e-6
    )
  end)

  it("draw unrelated random numbers for each use", function()
    local roots, random =
      support.plane(1):scalp({}):guides { count = 4000, points = 2 }, field.random(0, 1)
    local half = roots:select { mask = random }
    assert.near(2000, half:count(), 130)
    local painted = half:paint { attribute = "again", value = random }
    assert.near(1000, painted:select({ mask = field.attribute "again" }):count(), 110)
  end)

  it("vary in time", function()
    local growing = hair:length { scale = tousle.keys { [1] = 0.5, [3] = 1 } }
    assert.near(0.2, growing:stats().length.total, 1e-6)
    assert.near(0.3, growing:at(2):stats().length.total, 1e-6)
  end)
end)
