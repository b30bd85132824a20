local core = require "tousle.native"
local measured = require "support.measured"
local samples = require "support.samples"
local support = require "support"
local task = require "tousle.graph.task"
local tousle = require "tousle"

local function top(mesh, seconds)
  return mesh:at(seconds):stats().bounds.max[2]
end

local function square(change)
  return tousle.mesh(measured.file("square.glb", samples.glb(change)))
end

describe("real characters", function()
  it("take the poses that other readers measured", function()
    local poses = 0
    measured.each(function(facts)
      return facts.animations or facts.animation
    end, function(path, facts)
      local mesh = tousle.mesh(path, { unit = 1 })
      local skin = facts.skinned_meshes and mesh:part(facts.skinned_meshes) or mesh
      local durations = {}
      for _, clip in ipairs(mesh:clips()) do
        durations[clip.name] = clip.duration
      end
      for _, clip in ipairs(facts.animations or { facts.animation }) do
        assert.is_near(clip.duration, durations[clip.name or ""], 1e-4)
        local played = skin:play { clip = clip.name ~= "" and clip.name or nil }
        for _, sample in ipairs(clip.samples or {}) do
          measured.assert_bounds(sample.bbox, played:at(sample.time))
          if sample.head_joint_position then
            local head =
              played:joint(facts.head_joint or ("nodes[%d]"):format(facts.head_joint_node_index))
            support.assert_close(sample.head_joint_position, head.position(sample.time), 1e-4)
          end
          poses = poses + 1
        end
      end
      for _, name in ipairs(facts.joint_names or {}) do
        assert.is_not_nil(mesh:joint(name).pivot)
      end
    end)
    assert.is_true(poses >= 30)
  end)

  it("match Maya's own poses of an FBX file, vertex by vertex", function()
    for name, poses in pairs {
      maya_kenney_character_7700_binary = { "maya_kenney_character_%d.obj", 4, 9 },
      maya_game_sausage_7500_ascii_wiggle = { "maya_game_sausage_wiggle_%d.obj", 10, 18 },
    } do
      local played = tousle.mesh(support.data("characters/" .. name .. ".fbx"), { unit = 1 }):play()
      for index = 2, 3 do
        local reference = tousle.mesh(support.data("characters/" .. poses[1]:format(poses[index])))
        local expected, _, their_faces = measured.contents(reference)
        local points, _, faces = measured.contents(played:at(poses[index] / 24))
        for face, corners in ipairs(their_faces) do
          for k, vertex in ipairs(corners) do
            support.assert_close(expected[vertex], points[faces[face][k]], 0.01)
          end
        end
      end
    end
  end)

  it("follow motion capture as other readers do", function()
    local count = measured.each(function(facts)
      return facts.kind == "skeleton animation"
    end, function(path, facts)
      local rig = task.now(core.read_bvh(task.now(core.read_file { path = path }, {})), {})
      local names, clips = core.rig_info(rig)
      assert.is_near(facts.duration, clips[1].duration, 1e-3)
      local same = { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0 }
      for _, sample in ipairs(facts.samples) do
        local points = {}
        for joint, name in ipairs(names) do
          local moment =
            { clip = 1, joint = joint, seconds = sample.time, space = same, moves = {} }
          local position = task.now(core.rig_joint(rig, moment), {}).position
          if name == "Head" then support.assert_close(sample.head_position, position, 1e-3) end
          if name ~= "" then points[#points + 1] = position end
        end
        assert.are.equal(#facts.joint_names, #points)
        measured.assert_bounds(sample.joints_bbox, tousle.hair { points })
      end
    end)
    assert.are.equal(2, count)
  end)

  it("keep fur rooted on a running fox", function()
    local fox = tousle.mesh(support.data("characters/Fox.glb"), { unit = "cm" })
    local running = fox:play("Run")
    local fur = fox:scalp():guides { count = 40, points = 3, length = 0.03 }:attach(running):at(0.4)
    local points, _, faces = measured.contents(running:at(0.4))
    for i = 1, 40 do
      local strand = fur:strand(i)
      local face, at = faces[strand.attributes.root_triangle + 1], strand.attributes.root_coords
      local a, b, c, expected = points[face[1]], points[face[2]], points[face[3]], {}
      for axis = 1, 3 do
        expected[axis] = a[axis] + (b[axis] - a[axis]) * at[1] + (c[axis] - a[axis]) * at[2]
      end
      support.assert_close(expected, strand.points[1], 1e-5)
      assert.is_near(0.03, support.length(strand.points), 1e-5)
    end
  end)
end)

describe("play", function()
  it("shows any time between keys, with weights normalised, and holds the ends", function()
    local lifted = square():play("Lift")
    for seconds, height in pairs { [-1] = 0, [0.123] = 0.246, [0.5] = 1, [7] = 2 } do
      assert.is_near(height, top(lifted, seconds), 1e-6)
    end
  end)

  it("rests as the mesh was read, whatever its first frame", function()
    local mesh = square()
    local played = mesh:play("Lift", { offset = 0.5 })
    assert.is_near(1, played:stats().bounds.max[2], 1e-6)
    assert.are.equal(mesh:hash(), played:rest():hash())
  end)

  it("loops, and takes a speed and an offset", function()
    local mesh, state = square(), 11
    for _ = 1, 20 do
      local drawn = {}
      for index = 1, 3 do
        state = state * 16807 % 2147483647
        drawn[index] = state / 2147483647 * 8 - 4
      end
      local played = mesh:play { "Lift", loop = true, speed = drawn[1], offset = drawn[2] }
      assert.is_near(2 * ((drawn[3] * drawn[1] + drawn[2]) % 1), top(played, drawn[3]), 1e-5)
    end
  end)

  it("turns at a steady rate, so that nothing shrinks between keys", function()
    local points = measured.contents(square():play("turn"):at(1 / 3))
    support.assert_close({ math.cos(math.rad(30)), 0, -0.5 }, points[2], 1e-6)
  end)

  it("holds stepped keys, and blends morph targets", function()
    local mesh = square()
    assert.are.same({ 0, 2 }, { top(mesh:play("Hop"), 0.99), top(mesh:play("Hop"), 1) })
    assert.is_near(0.25, top(mesh:play("Smile"), 0.25), 1e-6)
  end)

  it("works in the units and axes given, before or after a part or a move", function()
    local path = measured.file("square.glb", samples.glb())
    local mesh = tousle.mesh(path, { unit = "cm", up = "-z", facing = "y" })
    measured.assert_bounds(
      { min = { 0, 0, 0 }, max = { 0.01, 0.01, 0.02 } },
      mesh:play("Lift"):at(1)
    )
    local move =
      { translate = tousle.keys { [0] = { 0, 0, 0 }, [1] = { 1e4, 0, 0 } }, rotate = { 0, 40, 0 } }
    local first = mesh:part("Body"):move(move):play("Lift"):at(0.7)
    measured.assert_bounds(mesh:play("Lift"):move(move):part("Body"):at(0.7):stats().bounds, first)
  end)

  it("lists the clips for a wrong name", function()
    support.assert_fails(function()
      square():play("Lfit"):stats()
    end, "play_spec.lua", "no clip named 'Lfit'", "did you mean 'Lift'?", "'Hop'")
    support.assert_fails(function()
      support.plane(1):play("Run"):stats()
    end, "came with no clips")
    support.assert_fails(function()
      square():play("Lift"):play("Hop")
    end, "playing a clip already")
    assert.are.equal(2, top(square():play(2), 1))
  end)
end)

describe("tousle info", function()
  it("lists the clips and joints of a character, and of a motion capture", function()
    local function info(name, bytes)
      return require("dkjson").decode(
        (select(2, support.tousle("info", measured.file(name, bytes), "--json")))
      )
    end
    local character, capture = info("a.glb", samples.glb()), info("a.bvh", samples.BVH)
    assert.are.same({ name = "Lift", start = 0, duration = 1 }, character.clips[1])
    assert.are.equal("Tip", character.joints[4])
    assert.are.same({ 2, { "Hips", "rig:Head" } }, { capture.clips[1].duration, capture.joints })
  end)
end)

describe("joint", function()
  it("moves with the clip and with any moves", function()
    local body = square():play("Turn"):move { translate = { 0, 5, 0 } }
    local tip = body:joint("tip")
    assert.are.same({ "Body", "Bone", "Bone", "Tip" }, body:joints())
    support.assert_close({ 1, 0, -1 }, tip.pivot, 1e-6)
    support.assert_close({ 0, 5, -math.sqrt(2) }, tip.position(0.5), 1e-6)
    support.assert_close({ 0, 45, 0 }, tip.rotate(0.5), 1e-4)
    support.assert_close({ -1, 5, -1 }, body:at(1):joint("Tip").position(), 1e-6)
  end)

  it("carries a prop as it carries the skin", function()
    local body = square():play("Turn")
    local tip = body:joint("Tip")
    local prop =
      support.plane(1):move { pivot = tip.pivot, translate = tip.translate, rotate = tip.rotate }
    measured.assert_bounds(body:at(0.6):stats().bounds, prop:at(0.6))
    support.assert_fails(function()
      body:joint("Head")
    end, "no joint named 'Head'", "'Tip'")
  end)
end)

describe("BVH", function()
  local function carried(text, options)
    return support.plane(1):play(measured.file("step.bvh", text), options or { unit = "cm" })
  end

  it("carries a mesh on a joint, from where the mesh stands", function()
    local mesh = carried(samples.BVH)
    support.assert_close({ 1, 0, -1 }, measured.contents(mesh:at(0))[3], 1e-6)
    support.assert_close({ 0.3 - 1, 0, -0.1 - 1 }, measured.contents(mesh:at(1))[3], 1e-6)
    support.assert_close({ 0.3, 1, -0.1 - 1 }, measured.contents(mesh:at(2))[3], 1e-6)
    local hips = carried(samples.BVH, { joint = "Hips", unit = "cm", pivot = { 1, 0, -1 } })
    support.assert_close({ 1.1, 0, -1 }, measured.contents(hips:at(0.5))[3], 1e-6)
  end)

  it("reads text as Windows saves it", function()
    local saved = "\239\187\191" .. samples.BVH:lower():gsub("\n", "\r\n")
    assert.are.equal(carried(samples.BVH):at(1.5):hash(), carried(saved):at(1.5):hash())
  end)

  it("lists the joints for a wrong name, and refuses every truncation", function()
    support.assert_fails(function()
      carried(samples.BVH, { joint = "Neck" }):stats()
    end, "step.bvh", "'Hips', 'rig:Head'")
    measured.assert_cuts_fail("cut.bvh", samples.BVH, function(path)
      support.plane(1):play(path):evaluate()
    end, 1)
  end)
end)

describe("caches", function()
  local FRAMES = {
    samples.SQUARE,
    samples.shifted(samples.SQUARE, 0, 1, 0),
    samples.shifted(samples.SQUARE, 0, 4, 0),
  }
  local PC2, MDD = samples.pc2(FRAMES, 10, 2), samples.mdd(FRAMES, { 0, 0.5, 2 })

  local function play(name, bytes, options)
    return support.plane(1):play(measured.file(name, bytes), options or {})
  end

  it("play PC2 by its frames and MDD by its times", function()
    assert.is_near(2.5, top(play("a.pc2", PC2), 13 / 24), 1e-6)
    assert.is_near(0.5, top(play("a.PC2", PC2, { fps = 10 }), 1.1), 1e-6)
    assert.is_near(2, top(play("a.mdd", MDD), 1), 1e-6)
  end)

  it("play numbered OBJ files across a gap, and notice an edit", function()
    local folder = support.folder()
    for index, frame in ipairs { 9, 10, 12 } do
      support.write(("%s/skin.%03d.obj"):format(folder, frame), samples.obj(FRAMES[index]))
    end
    local function played()
      return support.plane(1):play { folder .. "/skin.###.obj", fps = 10 }
    end
    assert.is_near(0.5, top(played(), 0.95), 1e-6)
    assert.is_near(2.5, top(played(), 1.1), 1e-6)
    support.write(folder .. "/skin.012.obj", samples.obj(FRAMES[1]))
    assert.is_near(0.5, top(played(), 1.1), 1e-6)
    support.write(folder .. "/skin.012.obj", samples.obj(FRAMES[1], "f 1 2 3\n"))
    support.assert_fails(function()
      top(played(), 1.1)
    end, "skin.012.obj", "other faces")
  end)

  it("take the unit of the mesh's own file", function()
    local mesh = tousle.mesh(measured.file("a.obj", samples.obj(samples.SQUARE)), { unit = "cm" })
    assert.is_near(0.04, top(mesh:play(measured.file("a.mdd", MDD)), 2), 1e-7)
    local heard = support.warnings(function()
      mesh:play(measured.file("b.mdd", MDD), { unit = "m" }):evaluate()
    end)
    assert.matches("100 times the size", heard)
  end)

  it("are refused when made for another mesh, or for its vertices in another order", function()
    local ball = support.sphere(0.1, 32)
    support.assert_fails(function()
      ball:play(measured.file("a.pc2", PC2)):stats()
    end, "a.pc2", "moves 4 points, but the mesh has 561")
    local points, shuffled = measured.contents(ball), {}
    for index = 1, #points do
      shuffled[index] = points[index * 211 % #points + 1]
    end
    support.assert_fails(function()
      ball:play(measured.file("b.pc2", samples.pc2({ shuffled }, 0, 1))):stats()
    end, "b.pc2", "another order")
  end)

  it("are streamed", function()
    local ball = support.sphere(0.1, 64)
    local points = measured.contents(ball)
    local header = samples.pc2({ points }, 0, 1)
    local bytes = header:sub(1, 28) .. samples.pack("i32", 800) .. header:sub(33):rep(800)
    local played = ball:play(measured.file("long.pc2", bytes))
    local before, _, limit = core.memory()
    tousle.configure { memory = before + 4e6 }
    finally(function()
      core.memory(limit)
    end)
    assert.is_true(#bytes > 2e7)
    assert.is_near(0.1, top(played, 33), 1e-6)
  end)

  it("refuse every truncation, and numbers that are not finite", function()
    for name, bytes in pairs { ["cut.pc2"] = PC2, ["cut.mdd"] = MDD } do
      measured.assert_cuts_fail(name, bytes, function(path)
        support.plane(1):play(path):evaluate()
      end)
    end
    support.assert_fails(function()
      top(play("nan.pc2", PC2:sub(1, -5) .. "\0\0\192\127"), 9)
    end, "nan.pc2", "vertex 4 is not a finite position")
  end)
end)

describe("the mannequin's clips", function()
  local mannequin = tousle.mannequin()

  it("start and end at rest, and keep the scalp rigid", function()
    local guides = mannequin:scalp { hairline = "round" }:guides { count = 30, points = 2 }
    local names = {}
    for index, clip in ipairs(mannequin:clips()) do
      names[index] = clip.name
      local body = mannequin:play(clip.name)
      measured.assert_bounds(mannequin:stats().bounds, body:at(0))
      measured.assert_bounds(mannequin:stats().bounds, body:at(clip.duration))
      local posed, moved = guides:attach(body):at(0.4), 0
      for i = 2, 30 do
        local rest, now = guides:strand(i).points[2], posed:strand(i).points[2]
        moved = math.max(moved, support.distance(rest, now))
        assert.is_near(
          support.distance(guides:strand(1).points[2], rest),
          support.distance(posed:strand(1).points[2], now),
          2e-4
        )
      end
      assert.is_true(moved > 0.01, clip.name)
    end
    assert.are.same({ "turn", "shake", "nod", "walk", "jump" }, names)
  end)

  it("fall freely in the jump", function()
    local at, step = mannequin:play("jump"):joint("head").position, 0.05
    local fall = (at(0.7)[2] - 2 * at(0.75)[2] + at(0.8)[2]) / step ^ 2
    assert.is_near(-9.81, fall, 0.01)
  end)
end)

describe("the character examples", function()
  for name, file in pairs { fur = "Fox.glb", spin = "kaykit_Barbarian.glb" } do
    it(("move hair on %s without a warning"):format(file), function()
      local arguments = { file = support.data("characters/" .. file), count = "2000" }
      local heard = support.warnings(function()
        local scene =
          require("tousle.script.runner").run(("examples/%s.lua"):format(name), arguments)
        local hair = scene.fur or scene.hair
        local before, after = hair:at(0):stats(), hair:at(0.05):stats()
        assert.are.equal(2000, after.strands)
        assert.is_near(1, after.length.total / before.length.total, 0.05)
        assert.are_not.same(before.bounds, after.bounds)
      end)
      assert.are.equal("", heard)
    end)
  end
end)
