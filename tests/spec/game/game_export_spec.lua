local game = require "support.game"
local support = require "support"
local tousle = require "tousle"
local util = require "tousle.util"

local cards = game.cards { triangles = 600, color = { 0.3, 0.1, 0.05 } }

describe("cards as glTF", function()
  local path = support.folder() .. "/cards.glb"

  it("hold their sway where a stock material does not see it", function()
    cards:save(path)
    local root, read = game.read_glb(path)
    local attributes = root.meshes[1].primitives[1].attributes
    assert.is_nil(attributes.COLOR_0)
    support.assert_close(
      { 0.3, 0.1, 0.05 },
      root.materials[1].pbrMetallicRoughness.baseColorFactor,
      1e-5
    )
    local sway, positions = read(attributes.TEXCOORD_1), read(attributes.POSITION)
    for index, vertex in ipairs(game.vertices(cards)) do
      assert.same({ vertex.strength, vertex.timing }, sway[index])
      support.assert_close(vertex.position, positions[index], 1e-7)
      if vertex.along == 0 then assert.equal(0, sway[index][1]) end
    end
  end)

  it("hold it in red and blue if asked, and the colours of dyed hair", function()
    local function colors(value, options)
      value:save(path, options)
      local root, read = game.read_glb(path)
      return read(root.meshes[1].primitives[1].attributes.COLOR_0), game.vertices(value)
    end
    local painted, vertices = colors(cards, { vertex_color = "sway" })
    assert.same({ vertices[#vertices].strength, 0, vertices[#vertices].timing }, painted[#painted])
    local ombre = game.guides:color { melanin = tousle.field.along { 0.9, 0.1 }, variation = 0 }
    painted = colors(game.cards({ triangles = 600 }, ombre))
    assert.is_true(painted[#painted][1] > 10 * painted[1][1])
  end)

  it("read back as a mesh, as they do from OBJ and USD", function()
    local stats = cards:stats()
    for _, extension in ipairs { "glb", "obj", "usda" } do
      local file = path:gsub("glb$", extension)
      cards:save(file)
      local copy = tousle.mesh(file):stats()
      assert.equal(stats.triangles, copy.triangles)
      assert.near(stats.area, copy.area, 1e-5)
      support.assert_close(stats.bounds.min, copy.bounds.min, 1e-5)
    end
  end)

  it("hang their bones from the character's own skeleton", function()
    local man = tousle.mesh(support.data("characters/CesiumMan.glb"))
    local top = man:scalp {
      mask = tousle.field.plane({ point = { 0, 1.42, 0 } }):ramp { { 0, 0 }, { 0.01, 1 } },
    }
    local hair = top:guides({ count = 40, points = 8, length = 0.2 }):drape {}
    game.cards({ triangles = 400 }, hair):bones({ count = 12 }):save(path)
    local copy = tousle.mesh(path)
    for _, name in ipairs { "torso_joint_3", "Skeleton_neck_joint_2" } do
      support.assert_close(man:joint(name).pivot, copy:joint(name).pivot, 1e-4)
    end
    for _, node in ipairs(game.read_glb(path).nodes) do
      if node.name == "Skeleton_neck_joint_2" then assert.equal(4, #node.children) end
    end
  end)

  it("refuse to be empty, or to have a clip with no bones", function()
    local folder = support.folder()
    support.assert_fails(function()
      game.cards({ mask = 0 }):save(folder .. "/none.glb")
    end, "nothing to write")
    support.assert_fails(function()
      cards:sway({}):save(folder .. "/none.glb", { frames = { 1, 4 } })
    end, "cards:bones")
    assert.same({}, support.names(folder))
  end)
end)

describe("a game recipe", function()
  local function small(name, changes)
    return util.merge(
      tousle.recipes[name],
      { cards = util.merge({ levels = { 600, 400 }, atlas = 128 }, changes) }
    )
  end

  it("writes levels, maps, shaders with nothing left to fill in, and a note", function()
    for _, name in ipairs { "tier1", "tier2", "tier3", "godot", "unity", "unreal", "web" } do
      local out, recipe = support.folder(), small(name)
      local written = tousle.export(
        { bob = cards:sway { strength = 31 } },
        { recipe = recipe, out = out }
      )
      for index, budget in ipairs { 600, 400 } do
        local triangles = tousle.mesh(written[index].path):stats().triangles
        assert.is_true(triangles <= budget and triangles >= 0.85 * budget)
      end
      assert.equal(128, tousle.image(out .. "/bob_data.png"):stats().width)
      assert.matches("bob_lod1.glb", support.read(out .. "/IMPORT.txt"), 1, true)
      local text = ""
      for _, shader in ipairs(recipe.cards.shaders) do
        text = text .. support.read(out .. "/" .. shader)
      end
      assert.not_matches("{{", text, 1, true)
      assert.matches("31%.0", text)
    end
  end)

  it("makes cards from a scene's hair, and not from its guides", function()
    local scene = { body = game.head, guides = game.guides:length { scale = 3 }, hair = game.hair }
    local written = tousle.export(scene, { recipe = small("web"), out = support.folder() })
    support.assert_close(
      game.hair:stats().bounds.min,
      tousle.mesh(written[1].path):stats().bounds.min,
      0.04
    )
  end)

  it("takes its motion from the fixed guides that hair follows, also behind an overlay", function()
    local body = game.head:move { rotate = tousle.keys { [0] = { 0, 0, 0 }, [0.2] = { 0, 40, 0 } } }
    local raw = game.guides:guides({ count = 12 }):attach(body):simulate {}
    local fixed = raw:sculpt { tip = { 0.1, 0, 0 } }
    local function motion(hair)
      local options =
        { recipe = small("web", { springs = false }), out = support.folder(), frames = { 0, 2 } }
      return support.read(tousle.export({ cards = cards, hair = hair }, options)[1].path)
    end
    local wanted = motion(game.hair:follow(fixed))
    assert.is_true(wanted == motion(game.hair:follow(fixed):overlay({}):width { root = 1e-3 }))
    assert.is_true(wanted ~= motion(game.hair:follow(raw)))
  end)

  it("fails, writing nothing, when a budget is missed", function()
    local out = support.folder()
    for cause, changes in pairs {
      ["cannot cover the scalp"] = { levels = { 600, 50 } },
      ["and the budget is 500"] = { levels = { 500 }, decimate = false },
      ["bones, and the budget is 8"] = { bones = 8 },
    } do
      support.assert_fails(function()
        tousle.export(cards:bones { count = 20 }, { recipe = small("web", changes), out = out })
      end, cause)
    end
    assert.same({}, support.names(out))
  end)
end)
