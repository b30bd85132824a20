-- Hand work outlasts changes to the script.

local replay = require "tousle.edits.replay"
local runner = require "tousle.script.runner"
local side_file = require "tousle.edits.side_file"
local support = require "support"
local tousle = require "tousle"
local util = require "tousle.util"

local new_session = require("tousle.cli.viewing")("session")

local function random_from(seed)
  local state = seed * 7919 + 1
  return function(count)
    state = state * 16807 % 2147483647
    return math.floor(state / 7) % count + 1
  end
end

local function project(text)
  local folder = support.folder()
  support.sphere(0.1, 12, true):save(folder .. "/head.obj")
  return support.write(folder .. "/groom.lua", 'local tousle = require "tousle"\n' .. text)
end

local function open(path)
  local session = new_session(path, { frames = { 0, 0 } })
  session:settle()
  assert.is_nil(session.failure)
  return session
end

-- Saves some edits as a gesture in the viewer would.
local function gesture(session, ...)
  session.edits:preview(session.edits:changed(nil, ...))
  session.edits:commit()
  session:settle()
  assert.is_nil(session.failure)
end

local function rewrite(path, text, session)
  assert(os.rename(support.write(path .. "~", 'local tousle = require "tousle"\n' .. text), path))
  if session then session:settle() end
end

-- The scene, and the reasons for the edits that were not applied.
local function run(path)
  local calls = replay.new("", side_file.read(side_file.path(path)))
  calls.quiet = true
  local scene, faults = runner.run(path, nil, calls), {}
  for _, edit in ipairs(calls.edits) do
    faults[#faults + 1] = calls.faults[edit]
  end
  return scene, faults, calls
end

local function added(after, name, ...)
  local edits = { { node = after, add = name, as = "+" .. name } }
  for index, edit in ipairs { ... } do
    edits[index + 1] = util.merge(edit, { node = "+" .. name })
  end
  return util.unpack(edits)
end

local function changed_ids(before, after, tolerance)
  local ids = {}
  for _, change in ipairs(before:diff(after, { tolerance = tolerance }).changed) do
    ids[change.id] = true
  end
  return ids
end

describe("hand work", function()
  it("is the same after random harmless rewrites of the script", function()
    -- Two chains of the same operators, so that an edit could go to the wrong one.
    local function chain(seed)
      return {
        { "guides", ("count = 40, points = 8, length = 0.1, seed = %d"):format(seed) },
        { "length", "scale = 0.9" },
        { "scraggle", "amount = 0.003" },
        { "length", "add = 0.01" },
        { "grow", "count = 80, points = 8" },
        { "width", "root = 1e-4" },
        { "color", "melanin = 0.5" },
      }
    end
    local function text_of(plan)
      local lines = { ("local head = tousle.mesh('head.obj'%s)"):format(plan.head_options or "") }
      if plan.lift then
        lines[2] = ("head = head:move { translate = { 0, %g, 0 } }"):format(plan.lift)
      end
      lines[#lines + 1] = "local scalp = head:scalp {}"
      for _, own in ipairs(plan) do
        local text = "local " .. own.name .. " = scalp"
        for _, call in ipairs(own) do
          local name = call.name and (", name = %q"):format(call.name) or ""
          text = text .. (":%s { %s%s }"):format(call[1], call[2], name)
        end
        lines[#lines + 1] = text
      end
      return table.concat(lines, "\n") .. "\nreturn { a = a, b = b }"
    end
    local function plan_of()
      return { util.merge(chain(1), { name = "a" }), util.merge(chain(2), { name = "b" }) }
    end
    local REWRITES = {
      function(plan, random, step) -- name a call
        local own = plan[random(2)]
        own[random(#own)].name = "named" .. step
      end,
      function(plan, random) -- insert an operator that does nothing, like one that is edited
        local own, idle = plan[random(2)], { { "length", "mask = 0" }, { "scraggle", "mask = 0" } }
        table.insert(own, 1 + random(#own), idle[random(2)])
      end,
      function(plan) -- swap two statements
        plan[1], plan[2] = plan[2], plan[1]
      end,
      function(plan, random) -- swap two operators that do not affect each other
        local own, at = plan[random(2)], {}
        for index, call in ipairs(own) do
          at[call[1]] = index
        end
        own[at.width], own[at.color] = own[at.color], own[at.width]
      end,
      function(plan, random)
        plan.lift = random(8) / 16
      end,
      function(plan, _, step)
        plan.head_options = (", { name = 'head%d' }"):format(step)
      end,
      function(plan, random) -- ask for more hair, which leaves the first strands as they were
        for _, call in ipairs(plan[random(2)]) do
          if call[1] == "grow" then call[2] = ("count = %d, points = 8"):format(80 + random(40)) end
        end
      end,
      function(plan, random) -- spell out a default
        local call = plan[random(2)][1]
        call[2] = call[2]:find("density") and call[2] or call[2] .. ", density = 1"
      end,
    }
    local path = project(text_of(plan_of()))
    local plain, session = run(path), open(path)
    local stroke = { path = { { 0, 0.17, 0 }, { 0.06, 0.15, 0.02 } }, radius = 0.06 }
    local id = plain.b:strand(3).id
    gesture(session, { node = "mesh/length#2", set = "add", value = 0.03, was = 0.01 })
    gesture(session, { node = "mesh/length#3", scale = "scale", value = 0.5, was = 0.9 })
    gesture(session, { node = "mesh/scraggle#2", bypass = true })
    gesture(session, { node = "mesh/color", set = "melanin", value = 0.1, was = 0.5 })
    gesture(
      session,
      { node = "mesh/length", paint = "mask", value = { path = { { 0, 0, 0.1 } }, radius = 0.08 } }
    )
    gesture(session, added("mesh/scraggle", "brush", { append = "strokes", value = stroke }))
    gesture(
      session,
      added(
        "mesh/grow#2",
        "edit",
        { append = "points", value = { id = id, offset = { 0, 0.02, 0 } } }
      )
    )
    local edited = run(path)
    assert.is_true(plain.a:diff(edited.a).max > 0.01 and plain.b:diff(edited.b).max > 0.01)
    for seed = 1, 60 do
      local plan, random = plan_of(), random_from(seed)
      for step = 1, 1 + random(6) do
        REWRITES[random(#REWRITES)](plan, random, step)
      end
      rewrite(path, text_of(plan))
      local scene, faults = run(path)
      assert.same({}, faults, text_of(plan))
      for _, name in ipairs { "a", "b" } do
        local hair = scene[name]:move { translate = { 0, -(plan.lift or 0), 0 } }
        assert(edited[name]:diff(hair).max < 1e-5, text_of(plan))
        local was, now = edited[name]:strand(1).attributes.color, hair:strand(1).attributes.color
        support.assert_close(was, now, plan.lift and 0.1 or 0) -- its noise stays in the world
      end
    end
  end)

  local GUIDES = "local head = tousle.mesh 'head.obj'\n"
    .. "local guides = head:scalp {}:guides { count = %d, points = 8, length = 0.1, seed = %d }\n"

  it("never goes to a like node when its own is gone, and comes back with that", function()
    local text = GUIDES:format(5, 0) .. "return guides%s:length { scale = 2 }"
    local path = project(text:format(":length { scale = 1 }"))
    local session = open(path)
    gesture(session, { node = "mesh/length", set = "add", value = 0.05 })
    rewrite(path, text:format(""), session)
    local scene, faults = run(path)
    assert.same({ replay.GONE }, faults)
    assert.near(0.2, scene:stats().length.max, 1e-6)
    gesture(session, { node = "mesh/length", set = "add", value = 0.01 })
    assert.near(0.21, run(path):stats().length.max, 1e-6)
    rewrite(path, text:format(":length { scale = 1 }"))
    assert.near(0.31, run(path):stats().length.max, 1e-6)
  end)

  it("goes to the node that it is made on, after a rewrite that moved no earlier edit", function()
    local text = GUIDES:format(5, 0) .. "return guides%s:length { scale = 2 }"
    for _, keeps_one in ipairs { true, false } do
      local path = project(text:format(""))
      local session = open(path)
      gesture(session, { node = "mesh/guides", set = "seed", value = 1, was = 0 })
      if not keeps_one then
        session.edits:discard { [session.edits.saved[1]] = true }
        session.edits:commit()
      end
      rewrite(path, text:format(":length { add = 0 }"), session)
      session.edits:tune(session.replay.by_address["mesh/length"], "add", "set", 0.05)
      session:settle() -- as while a slider is held
      session.edits:commit()
      assert.near(0.3, run(path):stats().length.max, 1e-6)
    end
  end)

  it("goes to another style's guides and density, and leaves its tuning behind", function()
    local text = "local scalp = tousle.mannequin():scalp { hairline = 'round' }\n"
      .. "return { hair = tousle.styles.%s(scalp, { count = 300 }).hair, %s }"
    local face = "%s = tousle.styles.%s(scalp, { count = 20 }).hair"
    local path = project(text:format("bob", face:format("brows", "eyebrows")))
    local session = open(path)
    local function guides_of(style)
      return session.replay:maker(session:style_call(style).guides).address
    end
    local cut = { tool = "cut", path = { { -1, 0.14, 0 }, { 1, 0.14, 0 } }, radius = 0.01 }
    cut.through = { 0, 0, 1 }
    local bald = { path = { { 0.09, 0.24, 0 } }, radius = 0.08, value = 0 }
    gesture(session, added(guides_of "bob", "brush", { append = "strokes", value = cut }))
    gesture(session, { node = "mannequin/bob.roll", bypass = true })
    gesture(session, { node = "mannequin/bob.grow", paint = "density", value = bald })
    gesture(session, added(guides_of "eyebrows", "length", { set = "scale", value = 3 }))
    for _, style in ipairs { "long", "box_braids" } do
      rewrite(path, text:format(style, face:format("beard", "beard")))
      local scene, faults = run(path)
      local plain = runner.run(path, nil, replay.new("", {}))
      assert.same({ replay.GONE, replay.GONE, replay.GONE }, faults) -- the bypass, and the eyebrows'
      assert.equal(plain.beard:hash(), scene.beard:hash())
      assert.is_true(scene.hair:stats().length.mean < 0.6 * plain.hair:stats().length.mean)
      local function near_paint(hair)
        local count = 0
        for index = 1, hair:count() do
          local gap = support.distance(hair:strand(index).points[1], bald.path[1])
          count = count + (gap < 0.04 and 1 or 0)
        end
        return count
      end
      assert.is_true(near_paint(scene.hair) < near_paint(plain.hair) / 4)
    end
  end)

  it("is listed as not applied while its strokes touch no hair", function()
    local text = GUIDES:format(20, 0) .. "return guides:length { scale = %g }"
    local path = project(text:format(1))
    local session, cut = open(path), { tool = "cut", path = { { 0, 0.19, 0 } }, radius = 0.06 }
    gesture(session, added("mesh/length", "brush", { append = "strokes", value = cut }))
    assert.is_nil(next(session.replay.faults))
    rewrite(path, text:format(0.2), session)
    assert.equal("its strokes touch no hair", session.replay.faults[session.edits.list[1]])
  end)

  it("can be attached to another node", function()
    local path = project(GUIDES:format(5, 0) .. "return guides:smooth {}")
    local session = open(path)
    gesture(session, added("mesh/smooth", "length", { set = "scale", value = 2 }))
    rewrite(path, GUIDES:format(5, 0) .. "return guides:straighten {}", session)
    assert.near(0.1, run(path):stats().length.max, 1e-6)
    session.edits:attach("mesh/smooth", session.replay.by_address["mesh/straighten"])
    session.edits:commit()
    rewrite(path, GUIDES:format(5, 0) .. "return guides:straighten { name = 'x' }")
    assert.near(0.2, run(path):stats().length.max, 1e-6)
  end)

  it("lets a script run that cannot without it, after its node is named", function()
    local text = "return tousle.mesh('head.obj', { %s }):scalp { faces = 'top' }:stats().area"
    local path = project("return tousle.mesh 'head.obj'")
    local stroke = { path = { { 0, 0.1, 0 } }, radius = 0.05 }
    local picks = { { set = "as", value = "top" }, { append = "strokes", value = stroke } }
    gesture(open(path), added("mesh", "pick", util.unpack(picks)))
    rewrite(path, text:format("name = 'head'"))
    assert.near(math.pi * 0.05 ^ 2, (run(path)), 0.003)
  end)

  it("sculpts the same lock among other guides, and leaves their hierarchy as it is", function()
    local text = GUIDES
      .. "local tree = guides:hierarchy { levels = 2 }\n"
      .. "return { tree = tree, hair = tree:grow { count = 1500, points = 4, neighbours = 1 } }"
    local path = project(text:format(400, 0))
    local sculpt = {
      { set = "id", value = 7 },
      { set = "level", value = 2 },
      { set = "tip", value = { 0.05, 0.05, 0.05 } },
    }
    gesture(open(path), added("mesh/hierarchy", "sculpt", util.unpack(sculpt)))
    local function sculpted(count, seed)
      rewrite(path, text:format(count, seed))
      local scene, faults = run(path)
      local plain = runner.run(path, nil, replay.new("", {}))
      assert.same({}, faults)
      assert.equal(#plain.tree:levels()[2], #scene.tree:levels()[2])
      return changed_ids(plain.hair, scene.hair, 0.003)
    end
    local before = sculpted(400, 0)
    for _, other in ipairs { { 640, 0 }, { 300, 0 }, { 400, 5 } } do
      local after, both = sculpted(other[1], other[2]), 0
      for id in pairs(before) do
        both = both + (after[id] and 1 or 0)
      end
      assert.is_true(both / #util.sorted_keys(util.merge(before, after)) > 0.6)
    end
  end)

  it("keeps to a strand's place, and says so if the strand is gone", function()
    local text = GUIDES .. "return guides"
    local path = project(text:format(300, 0))
    local plain = run(path)
    local last = plain:strand(300)
    local point = { id = last.id, offset = { 0, 0.02, 0.02 } }
    gesture(open(path), added("mesh/guides", "edit", { append = "points", value = point }))
    rewrite(path, text:format(200, 0))
    local _, faults, calls = run(path)
    assert.same({ "its strand is gone" }, faults)
    assert.are_not.equal(last.id, select(2, next(calls.lost)).value.id)
    local session = open(path)
    session.edits:replace(session.replay.lost)
    session.edits:commit()
    assert.same({}, (select(2, run(path))))
    session.edits:travel "undo"

    support.sphere(0.1, 20, true):save((path:gsub("groom.lua$", "other.obj")))
    rewrite(path, text:format(300, 0):gsub("head.obj", "other.obj") .. "")
    plain = runner.run(path, nil, replay.new("", {}))
    local moved = plain:select { ids = util.sorted_keys(changed_ids(plain, (run(path)), 1e-4)) }
    assert.equal(1, moved:count())
    assert.is_true(support.distance(last.points[1], moved:strand(1).points[1]) < 0.02)
  end)

  it("rides a head that is turned, and one that is replaced by a larger", function()
    local text = "local head = tousle.%s\nreturn tousle.styles.long(head, { count = 10 }).guides"
    local path = project(text:format("mannequin()"))
    tousle.mannequin():save((path:gsub("groom.lua$", "big.obj")))
    local session = open(path)
    local cut = {
      tool = "cut",
      path = { { -0.2, 0.1, 0 }, { 0.2, 0.1, 0 } },
      radius = 0.01,
      through = { 0, 0, 1 },
    }
    gesture(session, added("mannequin/long.drape", "brush", { append = "strokes", value = cut }))
    local margin = session.replay.by_address["mannequin/long.push_out"].written.margin
    gesture(
      session,
      { node = "mannequin/long.push_out", set = "margin", value = 0.002, was = margin }
    )
    local function lowest_cut(head, up)
      rewrite(path, text:format(head))
      local guides, faults = run(path)
      assert.same({}, faults)
      local tips = {}
      for index = 1, guides:count(), 10 do
        local points = guides:strand(index).points
        tips[#tips + 1] = up(points[#points])
      end
      table.sort(tips)
      return tips[math.floor(#tips / 2)]
    end
    local function height(point)
      return point[2]
    end
    assert.near(0.11, lowest_cut("mannequin()", height), 0.002)
    assert.near(0.11 * 1.25, lowest_cut("mesh('big.obj', { unit = 1.25 })", height), 0.004)
    local lean = math.rad(12)
    local tilted = lowest_cut("mannequin():move { rotate = { 0, 0, 12 } }", function(point)
      return point[2] * math.cos(lean) - point[1] * math.sin(lean)
    end)
    assert.near(0.11, tilted, 0.002)
  end)

  it("leaves out a muted stroke, and undoes in a later session, after other changes", function()
    local text = GUIDES:format(20, 0) .. "return guides%s"
    local path = project(text:format(":length { scale = 1 }"))
    local session, hashes = open(path), { run(path):hash() }
    local stroke = { tool = "scale", path = { { 0, 0.15, 0 } }, radius = 0.2 }
    gesture(session, added("mesh/length", "brush", { append = "strokes", value = stroke }))
    hashes[2] = run(path):hash()
    gesture(session, { node = "+brush", append = "strokes", value = stroke, muted = true })
    assert.equal(hashes[2], run(path):hash())
    gesture(session, { node = "mesh/length", set = "add", value = 0.01 })
    hashes[3] = run(path):hash()
    session.edits:travel "undo"
    rewrite(path, text:format(":length { name = 'named', scale = 1 }"))
    for _, step in ipairs {
      { "redo", 3 },
      { "undo", 2 },
      { "undo", 2 },
      { "undo", 1 },
      { "redo", 2 },
    } do
      session = open(path)
      session.edits:travel(step[1])
      session:settle()
      assert.same(
        { hashes[step[2]], hashes[step[2]] },
        { run(path):hash(), session.members[1].value:hash() }
      )
    end
    support.write((path:gsub("lua$", "undo")), '{"tousle_undo":1,"now":1,"steps":[[1,9]]}\n')
    assert.same({}, open(path).edits.undos)
  end)

  it("reaches the grabs and the fixes of one shot", function()
    local path = project(
      GUIDES:format(6, 0)
        .. [[
      local function fix(sim) return sim:offset { tip = { 0, 0.1, 0 }, mask = 0 } end
      local grabs = { center = { 0, 1, 0 }, radius = 0.01, during = 0 }
      local function shot(name)
        return { name = name, frames = { 0, 1 }, fixes = { Hair = fix }, grabs = grabs }
      end
      return tousle.sequence { rigs = { Hair = { guides = guides } }, shots = { shot "a", shot "b" } }]]
    )
    local session = open(path)
    gesture(session, { node = "shot a/Hair/offset", set = "mask", value = 1, was = 0 })
    gesture(session, added("shot a/Hair", "length", { set = "scale", value = 0.5 }))
    gesture(
      session,
      { node = "shot a", set = "grabs.1.center", value = { 0, 2, 0 }, was = { 0, 1, 0 } }
    )
    local sequence, faults = run(path)
    assert.same({ 2, 1 }, { sequence.shots[1].grabs.center[2], sequence.shots[2].grabs.center[2] })
    for _ = 1, 2 do
      local a, b = sequence:scene("a").Hair.guides, sequence:scene("b").Hair.guides
      local fixed = b:offset({ tip = { 0, 0.1, 0 } }):length { scale = 0.5 }
      assert.is_true(fixed:diff(a).max < 1e-6)
    end
    assert.same({}, faults)
    assert.is_nil(next(session.replay.faults))
  end)
end)
