local game = require "support.game"
local support = require "support"
local tousle = require "tousle"

local cards = game.cards { triangles = 600 }
local rest = game.vertices(cards)

local shaking = game.head:move {
  translate = function(t)
    return { 0.04 * (1 - math.cos(2 * math.pi * t)), 0, 1.5 * t * math.min(t, 0.5) }
  end,
}
local simulated =
  game.guides:guides({ count = 12 }):resample({ points = 8 }):attach(shaking):simulate {}

local function furthest(moved, axis, sign)
  local most = 0
  for index, vertex in ipairs(game.vertices(moved)) do
    most = math.max(most, sign * (vertex.position[axis] - rest[index].position[axis]))
  end
  return most
end

describe("the sway's spring", function()
  local function speed(options, seconds)
    return cards:sway(options):at(seconds):swaying().values.speed
  end

  it("is the closed-form damped oscillator, under, at and over critical damping", function()
    local answers = {
      [8] = function(t)
        return 1 - math.exp(-4 * t) * (math.cos(3 * t) + 4 / 3 * math.sin(3 * t))
      end,
      [10] = function(t)
        return 1 - math.exp(-5 * t) * (1 + 5 * t)
      end,
      [26] = function(t)
        return 1 - (25 * math.exp(-t) - math.exp(-25 * t)) / 24
      end,
    }
    for damping, answer in pairs(answers) do
      for _, seconds in ipairs { 0, 1 / 144, 0.2, 7 / 15, 1.3 } do
        assert.near(
          answer(seconds),
          speed({ state = { linear_speed = 10 }, damping = damping }, seconds),
          1e-9
        )
      end
    end
  end)

  it("gives the same cards whichever frames were looked at before", function()
    local function after(fps)
      local swaying = cards:sway { state = { linear_speed = tousle.keys { [0] = 0, [0.7] = 6 } } }
      for frame = 1, fps do
        swaying:at(frame / fps):swaying()
      end
      return swaying:at(1):swaying().push
    end
    assert.same(after(15), after(144))
  end)

  it("reads channels as arithmetic over the state, and measures the body's speed", function()
    assert.near(0, speed({ state = { linear_speed = 5, in_seat = true } }, 9), 1e-9)
    local own = {
      state = { gale = 3 },
      channels = { speed = "max(gale - 1, 0.5) * -(2 - 8 / 2) / abs(-1e1)" },
    }
    assert.near(0.4, speed(own, 9), 1e-9)
    local running = game.head:move {
      translate = function(t)
        return { 3 * t, 0, 4 * t }
      end,
    }
    local values = cards:attach(running):sway({}):at(5):swaying().values
    support.assert_close({ 0.5, 0.4, 0.3 }, { values.speed, values.forward, values.side }, 1e-3)
  end)

  it("refuses a channel that is anything else", function()
    for text, cause in pairs {
      ["linear_sped * 2"] = "did you mean 'linear_speed'",
      ["os.exit()"] = "needs one of",
      ["(1 + 2"] = "a closing bracket",
      ["1 / airborne"] = "check what it divides by",
    } do
      support.assert_fails(function()
        speed({ channels = { speed = text } }, 1)
      end, "channels.speed", cause)
    end
  end)
end)

describe("sway", function()
  it("streams hair back in a run and lifts it in a fall, leaving roots where they are", function()
    local running = cards:sway({ state = { linear_speed = 6 } }):at(2)
    assert.is_true(furthest(running, 3, -1) > 3 * furthest(running, 3, 1))
    assert.is_true(
      furthest(cards:sway({ state = { vertical_speed = -5 }, noise = 0 }):at(2), 2, 1) > 0.01
    )
    for index, vertex in ipairs(game.vertices(running)) do
      if vertex.along == 0 then assert.same(rest[index].position, vertex.position) end
    end
  end)

  it("is fitted to a simulation", function()
    local fit = cards:sway({ fit = simulated, seconds = 1.5 }):swaying()
    assert.is_true(fit.error < 0.85 * fit.still_error)
  end)
end)

describe("moving cards", function()
  it("turn with a rigid body, normals too", function()
    local turned = game.vertices(cards:attach(game.head:move { rotate = { 0, 90, 0 } }))
    for index = 1, #rest, 7 do
      for _, part in ipairs { "position", "normal" } do
        local was = rest[index][part]
        support.assert_close({ was[3], was[2], -was[1] }, turned[index][part], 1e-4)
      end
    end
  end)

  it("transfer to a larger head with their sway and bones", function()
    local rigged = cards:bones { count = 12 }
    local moved = rigged:transfer(support.sphere(0.12, 32))
    for index, vertex in ipairs(game.vertices(moved)) do
      local was = rest[index]
      assert.same(
        { was.uv, was.strength, was.timing },
        { vertex.uv, vertex.strength, vertex.timing }
      )
      local growth = support.distance(vertex.position, { 0, 0, 0 })
        / support.distance(was.position, { 0, 0, 0 })
      if was.along == 0 then assert.near(1.2, growth, 0.04) end
    end
    assert.equal(rigged:stats().bones, moved:stats().bones)
  end)
end)

describe("bones", function()
  local rigged = cards:bones { count = 24 }

  it("keep to their budget, with weights that add up and leave roots on the head", function()
    for _, count in ipairs { 2, 7, 24, 61 } do
      local own = cards:bones { count = count }
      local bones = own:stats().bones
      assert.is_true(bones <= count and bones > count / 2)
      for _, vertex in ipairs(game.vertices(own)) do
        local weights = vertex.weights
        assert.near(1, weights[1] + weights[2] + weights[3] + weights[4], 1e-5)
        assert.is_true(
          math.max(vertex.bones[1], vertex.bones[2], vertex.bones[3], vertex.bones[4]) <= bones
        )
        if vertex.along == 0 then assert.same({ 0, 1 }, { vertex.bones[1], weights[1] }) end
      end
    end
  end)

  it("get springs that beat the format's defaults, and a capsule that is the head", function()
    local rig = rigged:springs({ fit = simulated, seconds = 1.5 }):rig()
    assert.is_true(rig.error < 0.6 * rig.default_error)
    support.assert_close({ 0, 0, 0 }, rig.capsules[1].from, 0.025)
    assert.near(0.1, rig.capsules[1].radius, 0.025)
  end)

  it("bake a run to a clip that follows the simulation, and loops in root space", function()
    local folder, moving = support.folder(), rigged:follow(simulated)
    local function bake(loop)
      moving:save(folder .. "/run.glb", { frames = { 12, 36 }, loop = loop, clip = "Run" })
      return game.read_glb(folder .. "/run.glb")
    end
    local root, read = bake(true)
    assert.equal("Run", root.animations[1].name)
    for _, sampler in ipairs(root.animations[1].samplers) do
      local turns = read(sampler.output)
      assert.same({ 1 }, read(sampler.input)[25])
      support.assert_close(turns[1], turns[25], 1e-6)
    end

    -- Skin the vertices as glTF says, and compare them with the cards that follow the rods.
    root, read = bake(false)
    local function posed(joint, point)
      local node, turn = root.nodes[joint + 2], { 0, 0, 0, 1 }
      if joint > 0 then turn = read(root.animations[1].samplers[joint].output)[13] end
      point = game.subtract(game.rotate(turn, point), game.subtract({ 0, 0, 0 }, node.translation))
      return joint == 0 and point or posed(node.name:find("_1$") and 0 or joint - 1, point)
    end
    local inverses, real = read(root.skins[1].inverseBindMatrices), game.vertices(moving:at(1))
    local skinned, rigid, vertices = 0, 0, game.vertices(rigged)
    for index = 1, #vertices, 9 do
      local vertex, sum = vertices[index], { 0, 0, 0 }
      for k, joint in ipairs(vertex.bones) do
        local matrix = inverses[joint + 1]
        local point =
          posed(joint, game.subtract(vertex.position, { -matrix[13], -matrix[14], -matrix[15] }))
        for axis = 1, 3 do
          sum[axis] = sum[axis] + vertex.weights[k] * point[axis]
        end
      end
      local wanted = game.subtract(real[index].position, { 0, 0, 0.75 })
      skinned, rigid =
        skinned + support.distance(sum, wanted), rigid + support.distance(vertex.position, wanted)
    end
    assert.is_true(skinned < 0.5 * rigid, skinned / rigid)
  end)
end)
