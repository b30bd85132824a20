local game = require "support.game"
local json = require "dkjson"
local support = require "support"
local tousle = require "tousle"
local wearer = require "support.wearer"

local field, folder = tousle.field, support.folder()
local face = tousle.mesh(wearer.write(folder .. "/face.glb"))

local function cards_of(style, body, options)
  options.atlas = game.atlas
  return tousle.styles[style](body, { count = 4000 }).hair:cards(options)
end

local tail = cards_of("ponytail", face, { triangles = 1500 })
local bearded = tail:merge { cards_of("beard", face, { triangles = 500, layer = "beard" }) }

-- The vertices of each mesh of a GLB, as { position, weights }, with weights by joint's name.
local function skins(path)
  local root, read = game.read_glb(path)
  local meshes = {}
  for _, mesh in ipairs(root.meshes) do
    local attributes = mesh.primitives[1].attributes
    local joints, weights = read(attributes.JOINTS_0), read(attributes.WEIGHTS_0)
    meshes[mesh.name] = {}
    for index, position in ipairs(read(attributes.POSITION)) do
      local own = {}
      for k, joint in ipairs(joints[index]) do
        if weights[index][k] > 0 then
          own[root.nodes[root.skins[1].joints[joint + 1] + 1].name] = weights[index][k]
        end
      end
      meshes[mesh.name][index] = { position = position, weights = own }
    end
  end
  return meshes, root
end

local function chained(vertex)
  local sum = 0
  for k, bone in ipairs(vertex.bones) do
    sum = sum + (bone > 0 and vertex.weights[k] or 0)
  end
  return sum
end

describe("chains that an artist asks for", function()
  it("can be one for a ponytail, which starts at its tie and leaves the skull alone", function()
    local rigged = tail:bones { chains = 1 }
    local chains = rigged:rig().chains
    assert.equal(1, #chains)
    local tie = tousle.styles.ponytail(face, { count = 4000 }).props:stats().bounds
    assert.is_true(
      support.distance(
        chains[1][1].position,
        game.middle { { position = tie.min }, { position = tie.max } }
      ) < 0.05
    )
    local hanging = 0
    for _, vertex in ipairs(game.vertices(rigged)) do
      if vertex.position[3] > tie.max[3] + 0.05 and vertex.position[2] > 0.17 then
        assert.near(0, chained(vertex), 0.02)
      end
      if vertex.position[3] < tie.max[3] and vertex.position[2] < 0.05 then
        hanging = hanging + 1
        assert.near(1, chained(vertex), 1e-3)
      end
    end
    assert.is_true(hanging > 10)
  end)

  it("go through given points or by a mask, each with its own joints, name and springs", function()
    local points = { { 0.1, -0.02, -0.03 }, { 0.1, -0.07, -0.03 }, { 0.1, -0.12, -0.03 } }
    local rigged = game.cards({ triangles = 600 }):bones {
      chains = {
        {
          name = "left",
          points = points,
          reach = 0.08,
          mask = field.plane({ normal = { 1, 0, 0 } }):above(0),
        },
        {
          name = "right",
          count = 2,
          joints = 6,
          mask = field.plane({ normal = { -1, 0, 0 } }):above(0),
        },
      },
    }
    local sprung = rigged:springs { stiffness = 2, chains = { name = "left", stiffness = 0.25 } }
    local chains = sprung:rig().chains
    assert.same({ 3, 6, 6 }, { #chains[1], #chains[2], #chains[3] })
    support.assert_close(points[2], chains[1][2].position, 1e-6)
    assert.same({ 0.25, 2 }, { chains[1][1].stiffness, chains[3][1].stiffness })
    for index = 1, rigged:count() do
      local rows = rigged:card(index).rows
      local bone, tip = math.max(rows[#rows][1].bones[1], 0), game.middle(rows[#rows])
      if bone > 0 then assert.equal(tip[1] > 0, bone <= 3) end
    end
    sprung:save(folder .. "/named.glb")
    assert.matches("hair_left_tip.*hair_right_02_1", support.read(folder .. "/named.glb"))
  end)

  it("are refused when they cannot be made", function()
    for cause, options in pairs {
      ["did you mean 'base'"] = { chains = { layer = "bass" } },
      ["holds no cards"] = { chains = { points = { { 1, 0, 0 }, { 1, 1, 0 } } } },
      ["raise 'count' from 8"] = { count = 8, chains = { count = 3, joints = 4 } },
      ["its own short word"] = { chains = { { name = "a" }, { name = "a" } } },
      ["2 to 32 points"] = { chains = { points = { { 0, 0, 0 } } } },
    } do
      support.assert_fails(function()
        tail:bones(options):rig()
      end, cause)
    end
  end)
end)

describe("springs", function()
  local rigged = tail:bones { chains = 1 }

  it("take an artist's colliders and center, in metres on a skeleton of centimetres", function()
    local colliders = {
      { center = "Head", radius = 0.05 },
      { from = { 0, 0, 0 }, to = { 0, -0.1, 0 }, radius = 0.04, joint = "Root" },
    }
    rigged:springs({ colliders = colliders, center = "Root" }):save(folder .. "/own.glb")
    local root = game.read_glb(folder .. "/own.glb")
    local springs, parents = root.extensions.VRMC_springBone, {}
    for _, node in ipairs(root.nodes) do
      for _, child in ipairs(node.children or {}) do
        parents[child] = node.name
      end
    end
    assert.equal("rig:Root", root.nodes[springs.springs[1].center + 1].name)
    local ball, capsule = springs.colliders[1], springs.colliders[2]
    assert.same(
      { 2, "rig:Head", "rig:Root" },
      { #springs.colliders, parents[ball.node], parents[capsule.node] }
    )
    support.assert_close({ 0, 0, 0 }, ball.shape.sphere.offset, 1e-6)
    support.assert_close({ 0, 0.2, 0 }, capsule.shape.capsule.tail, 1e-5)
    assert.is_true(#rigged:springs({ colliders = colliders, body = true }):rig().capsules > 2)
    support.assert_fails(function()
      rigged:springs({ center = "Jaw" }):save(folder .. "/own.glb")
    end, "hang below")
  end)

  it("are not swung by the motion of their center", function()
    local running = face:move {
      translate = function(t)
        return { 0, 0, 3 * t }
      end,
    }
    local carried =
      tousle.styles.ponytail(face, { count = 4000 }).guides:guides({ count = 10 }):attach(running)
    assert.is_true(rigged:springs({ fit = carried, seconds = 0.5 }):rig().default_error > 0.02)
    assert.near(
      0,
      rigged:springs({ fit = carried, seconds = 0.5, center = "Root" }):rig().default_error or 0,
      1e-4
    )
  end)

  it("have radii and colliders that grow with the head", function()
    local ball = { center = { 0, 0.05, 0 }, radius = 0.05 }
    local sprung =
      game.cards({ triangles = 600 }):bones({ count = 12 }):springs { colliders = ball }
    local small, large = sprung:rig(), sprung:transfer(support.sphere(0.3, 32)):rig()
    assert.equal(1, #large.capsules)
    assert.near(0.15, large.capsules[1].radius, 0.015)
    assert.near(3, large.chains[1][2].radius / small.chains[1][2].radius, 0.3)
    local again = sprung:transfer(support.sphere(0.3, 32)):springs({}):rig()
    assert.near(3, again.chains[1][2].radius / small.chains[1][2].radius, 0.3)
  end)
end)

describe("a file of skinned cards", function()
  local rigged = bearded:bones { count = 24 }

  it("gives a beard the skin's weights and morph target, as a mesh of its own", function()
    rigged:save(folder .. "/beard.glb", { separate = "beard" })
    local meshes, root = skins(folder .. "/beard.glb")
    local beard, chin, at = rigged:select { layer = "beard" }, 0, 0
    for index = 1, beard:count() do
      local rows = beard:card(index).rows
      for count = 0, #rows * #rows[1] - 1 do
        at = at + 1
        local start, weights = rows[1][count % #rows[1] + 1].position, meshes.beard[at].weights
        assert.not_matches("hair", json.encode(weights))
        if start[2] < wearer.JAW - 0.015 and start[3] > 0.04 then
          chin = chin + 1
          assert.near(1, weights["rig:Jaw"], 1e-4)
        end
      end
    end
    assert.is_true(chin > 20)
    assert.same(
      { "hair", "beard" },
      { root.materials[1].name, root.materials[#root.materials].name }
    )
    assert.same({ "pout" }, root.meshes[2].extras.targetNames)
    support.assert_close(
      { 0, 0, wearer.POUT },
      root.accessors[root.meshes[2].primitives[1].targets[1].POSITION + 1].max,
      1e-6
    )
  end)

  it("keeps the names of an FBX character's morph targets", function()
    rigged:save(folder .. "/beard.fbx")
    local file = { path = folder .. "/beard.fbx" }
    local rig = require("tousle.io.formats").of(file.path).motion(file).rig
    assert.same({ "pout" }, require("tousle.native").rig_morph_names(rig))
  end)

  it("has the character's own joints, with their own transforms, and no others", function()
    rigged:save(folder .. "/own.glb")
    local root, theirs = game.read_glb(folder .. "/own.glb"), {}
    for _, node in ipairs(game.read_glb(folder .. "/face.glb").nodes) do
      theirs[node.name] = node
    end
    local names = {}
    for _, joint in ipairs(root.skins[1].joints) do
      local node = root.nodes[joint + 1]
      if not node.name:find("^hair") then
        names[#names + 1] = node.name
        support.assert_close(theirs[node.name].translation, node.translation, 1e-4)
        assert.is_nil(node.scale)
      end
    end
    assert.same({ "rig:Root", "rig:Neck", "rig:Head", "rig:Jaw" }, names)
  end)

  it("gives long fur no chains", function()
    local fox = tousle.mesh(support.data("characters/Fox.glb"), { unit = "cm" })
    local fur = tousle.styles.fur(fox, { count = 3000, length = 0.08 }).hair
    assert.equal(0, game.cards({ triangles = 1000 }, fur):bones({}):springs({}):stats().bones)
  end)

  it("leaves out a character's props", function()
    local path = support.data("characters/kaykit_Barbarian.glb")
    local body = tousle.mesh(path, { parts = { "Barbarian_Head", "Barbarian_Body" } })
    cards_of("bob", body, { triangles = 1200 }):bones({ count = 0 }):save(folder .. "/kit.glb")
    local function names(file)
      local root, found = game.read_glb(file), {}
      for _, joint in ipairs(root.skins[1].joints) do
        local node = root.nodes[joint + 1]
        found[node.name] = true
        assert.is_true(not node.rotation or math.abs(node.rotation[4]) <= 1)
      end
      return found
    end
    assert.same(names(path), names(folder .. "/kit.glb"))
  end)

  it("is posed alike as FBX, which assimp reads, and as GLB", function()
    local turning = face:move { rotate = tousle.keys { [0] = { 0, 0, 0 }, [0.25] = { 0, 80, 30 } } }
    local moving = rigged:follow(
      tousle.styles
        .ponytail(face, { count = 4000 }).guides
        :guides({ count = 8 })
        :attach(turning)
        :simulate {}
    )
    local bounds = {}
    for _, format in ipairs { "glb", "fbx" } do
      moving:save(folder .. "/clip." .. format, { frames = { 0, 8 } })
      local copy = tousle.mesh(folder .. "/clip." .. format)
      bounds[format] = { copy:stats().bounds, copy:play("hair"):at(0.25):stats().bounds }
    end
    assert.is_true(support.distance(bounds.glb[1].min, bounds.glb[2].min) > 0.02)
    for pose = 1, 2 do
      support.assert_close(bounds.glb[pose].min, bounds.fbx[pose].min, 1e-4)
      support.assert_close(bounds.glb[pose].max, bounds.fbx[pose].max, 1e-4)
    end
  end)
end)

describe("an export", function()
  local util = require "tousle.util"
  local function small(name, changes)
    return util.merge(
      tousle.recipes[name],
      { cards = util.merge({ levels = { 600, 400 }, atlas = 256 }, changes) }
    )
  end
  local scene = { hair = game.cards { triangles = 600 } }

  it("shares one set of maps among its levels, unless they are to be embedded", function()
    for _, embed in ipairs { false, true } do
      local out = support.folder()
      local written = tousle.export(
        { ["my hair"] = scene.hair },
        { recipe = small("godot", { embed = embed }), out = out }
      )
      local picture = support.read(out .. "/my hair_color.png")
      for _, level in ipairs(written) do
        assert.equal(embed, support.read(level.path):find(picture, 1, true) ~= nil)
        assert.equal(
          not embed and "my%20hair_color.png",
          game.read_glb(level.path).images[1].uri or false
        )
      end
    end
  end)

  it(
    "lays an artist's chains again after a merge, and skins a beard with no budget for bones",
    function()
      local beard = bearded:select { layer = "beard" }
      local function written(cards, changes)
        local recipe = small("web", util.merge({ levels = { 2000 } }, changes))
        return tousle.export(cards, { recipe = recipe, out = support.folder() })[1]
      end
      assert.equal(
        "tail",
        written(tail:bones({ chains = { name = "tail" } }):merge { beard }).value:rig().chains[1].name
      )
      assert.matches("rig:Jaw", json.encode(skins(written(bearded, { bones = 0 }).path).hair))
      assert.is_nil(game.read_glb(written(tail, { bones = 0 }).path).skins)
    end
  )

  it("writes the strands when their cards fail, and says why", function()
    local out = support.folder()
    local warnings = support.warnings(function()
      tousle.export(
        { hair = game.hair },
        { recipe = small("unreal", { levels = { 600, 20 } }), out = out }
      )
    end)
    assert.matches("only the strands are written", warnings)
    assert.equal(game.hair:count(), tousle.hair(out .. "/hair.abc"):count())
    assert.is_nil(io.open(out .. "/hair.glb"))
  end)

  it("names its stages as it goes, and never goes back", function()
    local task = require "tousle.graph.task"
    local job = task.start(function()
      tousle.export(
        scene,
        { recipe = small("web", { levels = { 600, 450 } }), out = support.folder() }
      )
    end)
    local seen, last = {}, 0
    while not job:step(0) do
      local label, fraction = job:progress()
      if label and label:find("^hair: ") then
        assert.is_true(fraction >= last and fraction <= 1)
        last = fraction
      end
      seen[label or ""] = true
    end
    assert.is_true(seen["hair: level 2"] and seen["writing hair_lod1.glb"])
  end)
end)
