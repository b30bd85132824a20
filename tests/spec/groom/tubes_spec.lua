local motion = require "support.motion"
local support = require "support"
local tousle = require "tousle"

local field = tousle.field
local ground = support.plane(0.2)
local scalp = ground:scalp {}

local function ids(hair, name)
  local list = {}
  for i = 1, hair:count() do
    list[i] = hair:strand(i).attributes[name]
  end
  return list
end

-- Asserts that every group has one parent, and returns the number of groups at each level.
local function check_tree(hair)
  local sizes = {}
  for level, groups in ipairs(hair:levels()) do
    local parents, above = {}, ids(hair, "level" .. level - 1)
    for i, id in ipairs(ids(hair, "level" .. level)) do
      parents[id] = parents[id] or above[i]
      assert(id == 0 or parents[id] == above[i], "a group has two parents")
    end
    sizes[level] = #groups
  end
  return sizes
end

local function seven_levels(count)
  local tubes = scalp:tubes { count = 3, curves = count, points = 6 }
  for _ = 2, 7 do
    tubes = tubes:subdivide { count = 2 }
  end
  return tubes
end

describe("tubes", function()
  local halves =
    scalp:tubes { at = { { 0.05, 0, -0.1 }, { 0.15, 0, -0.1 } }, curves = 400, points = 8 }

  it("own the part of the scalp that is nearest to their places", function()
    for i = 1, halves:count() do
      local curve = halves:strand(i)
      assert.equal(curve.points[1][1] < 0.1 and 1 or 2, curve.attributes.level1)
    end
  end)

  it("divide a square into its quarters", function()
    for _, tube in ipairs(scalp:tubes({ count = 4, curves = 2000, points = 2 }):levels()[1]) do
      assert.near(500, tube.strands, 75)
      assert.near(0.05, math.abs(tube.root[1] - 0.1), 0.01)
      assert.near(0.05, math.abs(tube.root[3] + 0.1), 0.01)
    end
  end)

  it("follow the scalp's regions", function()
    local regions = 1 + field.plane({ point = { 0.03, 0, 0 }, normal = { 1, 0, 0 } }):above(0)
    local tubes = ground:scalp({ regions = regions }):tubes { curves = 200, points = 2 }
    assert.same(ids(tubes, "region"), ids(tubes, "level1"))
  end)

  it("subdivide into children that leave their parents and the shape alone", function()
    local finer = halves:subdivide { count = 3, id = 2 }
    assert.same(ids(halves, "level1"), ids(finer, "level1"))
    assert.same({ 2, 4 }, check_tree(finer))
    assert.equal(0, (motion.gap(halves, finer)))
  end)

  it("fill with hair that stays in its tube and carries the hierarchy", function()
    local apart = halves
      :subdivide({})
      :sculpt({ id = 1, tip = { -0.02, 0, 0 } })
      :sculpt { id = 2, tip = { 0.02, 0, 0 } }
    local hair = apart:fill { count = 1500, points = 8, split = false }
    assert.same({ 2, 8 }, check_tree(hair))
    for i = 1, hair:count() do
      local strand = hair:strand(i)
      local lean = strand.points[8][1] - strand.points[1][1]
      assert.near(strand.attributes.level1 == 1 and -0.02 or 0.02, lean, 0.003)
    end
  end)

  for _, extension in ipairs { "tousle", "usda", "abc" } do
    it("keep seven levels through a ." .. extension .. " file", function()
      local tubes, path = seven_levels(800), support.folder() .. "/tubes." .. extension
      assert.same({ 3, 6, 12, 24, 48, 96, 192 }, check_tree(tubes))
      tubes:save(path)
      local loaded = tousle.hair(path)
      for level = 1, 7 do
        assert.same(ids(tubes, "level" .. level), ids(loaded, "level" .. level))
      end
      if extension ~= "tousle" then return end
      local function go_on(from)
        return from:subdivide({}):sculpt({ level = 7, id = 5, scale = 2 }):fill { count = 500 }
      end
      assert.equal(go_on(tubes):hash(), go_on(loaded):hash())
    end)
  end

  it("give a clump map that reads back from a PNG as the same groups", function()
    local tubes, path = seven_levels(800), support.folder() .. "/clumps.png"
    tubes:clump_map({ size = 256 }):save(path)
    local again = scalp:tubes { map = tousle.image(path), curves = 800, points = 6 }
    assert.same(ids(tubes, "level7"), ids(again, "level1"))
    local hair = tubes:fill { count = 3000, points = 2 }
    local own, agreeing = ids(hair, "tube"), 0
    for i, id in ipairs(ids(hair:hierarchy { map = tousle.image(path) }, "level1")) do
      agreeing = agreeing + (id == own[i] and 1 or 0)
    end
    motion.assert_above(agreeing / 3000, 0.95, "the share of hair that reads its own tube")
  end)

  it("can be simulated as one rod each, which its hair follows alone", function()
    local rods = halves:controls { level = 1 }
    support.assert_close({ 0.05, 0.25, -0.1 }, motion.tip(rods, 0), 0.004)
    local hair = halves:fill { count = 300, points = 8 }
    local goal = rods:attach(ground):offset { id = 2, tip = { 0, 0, 0.05 }, keep_length = true }
    local sim = goal:simulate {}
    local moved, swing = hair:follow(sim):at(0.5), motion.tip(sim, 0.5, 2)[3] + 0.1
    motion.assert_above(swing, 0.02, "the rod's swing")
    for i = 1, hair:count() do
      local shift = motion.tip(moved, 0, i)[3] - motion.tip(hair, 0, i)[3]
      assert.near(hair:strand(i).attributes.level1 == 2 and swing or 0, shift, 0.008)
    end
  end)

  it("say what is missing", function()
    local loose = motion.spikes(9, 4, 0.1)
    support.assert_fails(function()
      scalp:guides({ count = 9 }):fill({ count = 9 }):evaluate()
    end, "fill", "no tubes")
    support.assert_fails(function()
      loose:hierarchy({}):clump_map({}):evaluate()
    end, "clump_map", "UVs")
    support.assert_fails(function()
      halves:subdivide({ id = 9 }):evaluate()
    end, "subdivide", "no group with id 9")
  end)
end)

describe("a hierarchy made on the fly", function()
  local locks = motion.locks(200, 10, 0.25)
  local tree = locks:hierarchy { levels = 3, count = 3, children = 2 }
  local left = field.plane({ normal = { 1, 0, 0 } }):above(0.02)
  local ball = support.sphere(0.1, 16)
  local body = ball:move { rotate = tousle.keys { [0] = { 0, 0, 0 }, [1] = { 0, 0, 40 } } }

  it("is the same on every frame, and passes through the solver", function()
    assert.same({ 3, 6, 12 }, check_tree(tree))
    local before = tree:attach(body):simulate({}):at(0.1)
    local after = locks:attach(body):hierarchy({ levels = 3, count = 3, children = 2 }):at(0.7)
    assert.same(ids(tree, "level3"), ids(before, "level3"))
    assert.same(ids(tree, "level3"), ids(after, "level3"))
  end)

  it("has parents that are the means of their children at each frame", function()
    local levels = tree:attach(body):scraggle({ amount = 0.02 }):at(0.6):levels()
    for _, parent in ipairs(levels[2]) do
      local mean = { 0, 0, 0 }
      for _, child in ipairs(levels[3]) do
        local share = child.parent == parent.id and child.strands / parent.strands or 0
        mean = motion.add(mean, child.tip, share)
      end
      support.assert_close(mean, parent.tip, 1e-6)
    end
  end)

  it("groups a selection under a new parent, splitting the groups that it cuts", function()
    for _, insert in ipairs { false, true } do
      local grouped = tree:group { mask = left, id = 50, insert = insert }
      assert.equal(insert and 4 or 3, #check_tree(grouped))
      for i, id in ipairs(ids(grouped, "level1")) do
        assert.equal(locks:strand(i).points[1][1] > 0.02, id == 50)
      end
    end
  end)

  it("stays a tree through any run of edits", function()
    local edited = tree
    for step = 1, 12 do
      local mask = field.noise({ size = 0.05, seed = step }):above(0.5)
      edited = edited:group { mask = mask, level = 1 + step % 3, id = step % 2 == 0 and 2 or nil }
      check_tree(edited)
    end
  end)

  it("reparents and ungroups", function()
    local moved = tree:reparent { level = 3, id = 1, parent = 6 }
    check_tree(moved)
    assert.equal(6, moved:levels()[3][1].parent)
    assert.same(ids(tree, "level3"), ids(moved, "level3"))
    local freed = tree:ungroup { id = 2 }
    assert.same({ 2, 6, 12 }, check_tree(freed))
    support.assert_fails(function()
      tree:reparent({ id = 1, parent = 9 }):evaluate()
    end, "reparent", "no group with id 9")
  end)

  it("is saved once and taken up by id in any shot", function()
    local path = support.folder() .. "/tree.tousle"
    tree:save(path)
    local part = locks:select({ mask = left }):attach(body):hierarchy({ from = tousle.hair(path) })
    assert.same(ids(tree:select { mask = left }, "level2"), ids(part:at(1), "level2"))
  end)
end)
