local csv = require "tousle.io.csv"
local names = require "tousle.shots.names"
local support = require "support"
local tousle = require "tousle"
local util = require "tousle.util"

local floor = support.plane(1)
local guides = tousle.hair {
  support.curve(6, function(t)
    return { 0.4, 0.1 * t, -0.4 + 0.05 * t * t }
  end),
  support.curve(6, function(t)
    return { 0.5, 0.1 * t, -0.4 + 0.05 * t * t }
  end),
}
local sway = floor:move {
  rotate = function(t)
    return { 0, 20 * math.sin(8 * t), 0 }
  end,
}

local function sequence(shots, more)
  return tousle.sequence(util.merge({
    rigs = {
      { name = "Hair", guides = guides },
      { name = "Pelt", guides = guides, preset = "tight" },
      { name = "Collar", guides = guides, enabled = false },
    },
    bodies = { sway = sway, still = floor },
    winds = { breeze = { velocity = { 1, 0, 0 } } },
    shots = shots,
  }, more))
end

local function numbered(count)
  local shots = {}
  for n = 1, count do
    shots[n] = { name = "s" .. n, frames = { 1, 4 }, body = sway }
  end
  return sequence(shots)
end

local function row(made, rig)
  return table.concat(
    util.map(made.shots, function(shot)
      return made:label(made.rigs[rig], shot) or "-"
    end),
    " "
  )
end

describe("sequence", function()
  it("sets ranges of shots together", function()
    local made = numbered(5)
    made
      :set("s2..s4", { presets = { hair = "loose" } })
      :set({ "S4", "s5" }, { presets = { Pelt = "off" } })
    made:set("..s1", { presets = { Pelt = { damping = 3 } } })
    assert.equal("Medium Loose Loose Loose Medium", row(made, 1))
    assert.equal("Tight* Tight Tight - -", row(made, 2))
    assert.equal("- - - - -", row(made, 3))
    assert.equal(4, #numbered(12):select("s1*"))
    assert.equal(3, #numbered(12):select("s3, s11.."))
  end)

  it("gives each cell what simulate gives for the same options", function()
    local grabs = { center = { 0.4, 0.1, -0.35 }, radius = 0.03, during = { 0.2, 0.3 } }
    local shot = { name = "a", frames = { 5, 8 }, handles = 2, body = "sway", wind = "breeze" }
    shot.preroll, shot.grabs, shot.teleports = 0.1, grabs, { 0.27 }
    shot.presets = { Pelt = { damping = 3 } }
    local direct = guides:attach(sway):simulate {
      preset = "Tight",
      damping = 3,
      start = 3 / 24,
      preroll = 0.1,
      wind = { velocity = { 1, 0, 0 } },
      grabs = grabs,
      teleports = { 0.27 },
    }
    local scene = sequence({ shot }):scene("a")
    assert.equal(direct:at(10 / 24):hash(), scene.Pelt.guides:at(10 / 24):hash())
    assert.is_nil(scene.Collar)
  end)

  it(
    "starts a clip with a shot that it would not reach, and carries it on through a cut",
    function()
      local head = tousle.mannequin()
      local made = tousle.sequence {
        rigs = { Hair = { guides = guides:attach(head) } },
        body = "turn",
        shots = {
          { name = "own", frames = { 13, 24 } },
          { name = "late", frames = { 1001, 1012 } },
          { name = "next", frames = { 1001, 1012 }, continues = true },
          { name = "cued", frames = { 1001, 1012 }, clip_start = 911, loop = true },
        },
      }
      for name, case in pairs {
        own = { 18, 18 },
        late = { 1007, 6 },
        next = { 1007, 18 },
        cued = { 1001, 18 },
      } do
        local expected = head:play("turn"):joint("head").rotate(case[2] / 24)[2]
        assert.is_true(math.abs(expected) > 5)
        assert.near(
          expected,
          made:scene(name).Hair.body:joint("head").rotate(case[1] / 24)[2],
          1e-3
        )
      end
      made:set("late", { body = head:play "turn" })
      local warnings = support.warnings(function()
        made:scene("late")
      end)
      assert.matches("the body stands still", warnings)
    end
  )

  it("finishes the dense hair, and counts a changed finish as a changed delivery", function()
    local function made(scale)
      local rig = { guides = guides, hair = guides }
      function rig.finish(hair)
        return hair:length { scale = scale }
      end
      return sequence({ { name = "a", frames = { 1, 2 }, body = sway } }, { rigs = { rig = rig } })
    end
    local function look(one)
      return require("tousle.graph.task").finish(function()
        return require("tousle.shots.products").look(
          require("tousle.shots.cell").new(one, one.rig_index:get("rig"), one.shots[1])
        )
      end)
    end
    assert.near(
      0.5,
      made(0.5):scene("a").rig.hair:stats().length.total / guides:stats().length.total,
      0.01
    )
    assert.equal(look(made(0.5)), look(made(0.5)))
    assert.not_equal(look(made(0.5)), look(made(0.6)))
  end)

  it("carries a view along with hair that travels far, and holds it otherwise", function()
    local options = { frame = "hair", camera = {} }
    for speed, travel in pairs { [3] = 3, [0.01] = 0 } do
      local body =
        floor:move { translate = tousle.keys { [0] = { 0, 0, 0 }, [1] = { speed, 0, 0 } } }
      local nodes = { guides:attach(body)._node }
      require("tousle.graph.task").finish(function()
        local framing = require("tousle.render.camera").track(
          nodes,
          nodes,
          { 0, 0.5, 1 },
          options,
          {}
        )
        assert.near(travel, framing(1)[1].min[1] - framing(0)[1].min[1], 1e-5)
      end)
    end
  end)

  it("leaves out a rig whose character is not in the shot", function()
    local made = tousle.sequence {
      rigs = {
        A = { guides = guides, character = "Crow" },
        B = { guides = guides, character = "Queen" },
      },
      shots = { { name = "a", frames = { 1, 2 }, body = { queen = sway } } },
    }
    assert.same({ "B" }, util.sorted_keys(made:scene("a")))
  end)

  it("carries a mesh on its guides", function()
    local patch = tousle.mesh {
      points = {
        { 0.4, 0.02, -0.39 },
        { 0.5, 0.02, -0.39 },
        { 0.5, 0.1, -0.35 },
        { 0.4, 0.1, -0.35 },
      },
      faces = { { 1, 2, 3, 4 } },
    }
    local turn = { rotate = { 20, 50, 0 }, translate = { 3, 1, 0 } }
    local carried, moved =
      patch:follow(guides:attach(floor:move(turn))):stats(), patch:move(turn):stats()
    support.assert_close(moved.bounds.min, carried.bounds.min, 1e-5)
    support.assert_close(moved.bounds.max, carried.bounds.max, 1e-5)
    local scene = tousle
      .sequence({
        rigs = { Collar = { guides = guides, mesh = patch, preset = false } },
        shots = {
          { name = "a", frames = { 1, 6 }, body = floor, wind = { velocity = { 0, 0, 9 } } },
        },
      })
      :scene("a", { guides = true }).Collar
    local tips = scene.guides:at(0.25):stats().bounds.max[3]
    assert.is_true(tips > -0.34)
    assert.near(tips, scene.mesh:at(0.25):stats().bounds.max[3], 1e-4)
  end)

  it("names the shot and the cause of a mistake", function()
    for expected, shot in pairs {
      ["b: no preset named 'Lose'; did you mean 'Loose'?"] = { presets = { Hair = "Lose" } },
      ["b: no rig named 'Pelts'; did you mean 'Pelt'?"] = { presets = { Pelts = "Loose" } },
      ["b: no body named 'swey'; did you mean 'sway'?"] = { body = "swey" },
      ["b: can continue only from an earlier shot"] = { continues = "b" },
      ["b: no option 'camera.fow'"] = { camera = { fow = 20 } },
      ["b: 'fixes.Hair' must be a function"] = { fixes = { Hair = 3 } },
      ["b: no option 'expect.strech'"] = { expect = { strech = 1 } },
      ["b: a shot may have up to 100,000 frames"] = { frames = { 1, 1e6 } },
      ["there are two shots named 'A'"] = { name = "A" },
    } do
      support.assert_fails(function()
        sequence {
          { name = "a", frames = { 1, 2 } },
          util.merge({ name = "b", frames = { 1, 2 } }, shot),
        }
      end, "sequence_spec.lua:", expected)
    end
  end)

  it("gives every name a safe file name of its own", function()
    local pieces, owners = { "..", "/", ".", "-", " ", "a", "$(", "\n", "\195\169", "#", "_" }, {}
    math.randomseed(4)
    for _ = 1, 2000 do
      local name = ""
      for _ = 1, math.random(6) do
        name = name .. pieces[math.random(#pieces)]
      end
      local stem = names.stem(name)
      assert.truthy(stem:find("^[%w_][%w_.-]*$") and not stem:find("..", 1, true), stem)
      assert.equal(name, owners[stem] or name)
      owners[stem] = name
    end
  end)
end)

describe("a CSV shot list", function()
  local CLEAN = "shot,first,last,handles,body,wind,continues,teleports,Hair,Pelt,notes\n"
    .. 'caf\195\169,1001,1004,2,sway,,,,Loose,,"one, two"\n'
    .. "s2,1005,1008,,still,breeze,caf\195\169,1006 1007,,off,\n"

  local function read(text)
    return sequence(support.write(support.folder() .. "/shots.csv", text))
  end

  local function facts(made)
    return {
      row(made, 1),
      row(made, 2),
      util.map(made.shots, function(shot)
        local from = shot.continues and shot.continues.name
        return {
          shot.name,
          shot.frames,
          shot.handles,
          shot.body == sway,
          shot.wind or false,
          from or false,
          shot.teleports or false,
        }
      end),
    }
  end

  it("reads like the same shots in Lua", function()
    local written = sequence {
      {
        name = "caf\195\169",
        frames = { 1001, 1004 },
        handles = 2,
        body = sway,
        presets = { Hair = "Loose" },
      },
      {
        name = "s2",
        frames = { 1005, 1008 },
        body = floor,
        wind = { velocity = { 1, 0, 0 } },
        continues = true,
        teleports = { 1006 / 24, 1007 / 24 },
        presets = { Pelt = "off" },
      },
    }
    assert.same(facts(written), facts(read(CLEAN)))
  end)

  local latin = CLEAN:gsub("\195\169", "\233")
  for name, text in pairs {
    semicolons = CLEAN:gsub(",", ";"),
    tabs = CLEAN:gsub(",", "\t"),
    ["a BOM and CRLF"] = "\239\187\191" .. CLEAN:gsub("\n", "\r\n"),
    ["a title"] = "sep=,\nShots; reel 2,,,\n\n" .. CLEAN,
    ["empty rows"] = CLEAN:gsub("\n", "\n,,,\n\n"),
    ["other letter case"] = CLEAN:gsub("Loose", " loose ")
      :gsub("shot,first", "Shot Name,First Frame")
      :gsub("Hair", "HAIR"),
    ["formatted numbers"] = CLEAN:gsub("1001", '"1,001"'):gsub("1004", "1004.00"),
    ["a total"] = CLEAN .. "Total,2006,2012\n",
    ["Windows-1252"] = latin,
    ["UTF-16, high byte first and with no mark"] = latin:gsub(".", "\0%0"),
    ["UTF-16, with half a pair and cut short"] = "\255\254\0\216" .. latin:gsub(".", "%0\0") .. "x",
    ["UTF-16"] = "\255\254" .. latin:gsub(".", "%0\0"),
  } do
    it("reads the same with " .. name, function()
      assert.same(facts(read(CLEAN)), facts(read(text)))
    end)
  end

  it("names the row of a mistake", function()
    for expected, text in pairs {
      ["row 5: no preset named 'Wobbly'"] = "Title\n\n" .. CLEAN:gsub("off", "Wobbly"),
      ["row 2: no rig or setting named 'Pelts'; did you mean 'Pelt'?"] = "\n"
        .. CLEAN:gsub("Pelt", "Pelts"),
      ["row 3: 'last' must be a whole number"] = CLEAN:gsub("1008", "1008.5"),
      ["row 3: 'frames' ends before it starts"] = CLEAN:gsub("1008", "8"),
      ["row 3: has no shot name"] = CLEAN:gsub("s2", ""),
      ["row 2: has a quote that never closes"] = CLEAN:gsub('two"', "two"),
      ["row 3: column 12 holds"] = CLEAN:gsub("off,", "off,,extra"),
      ["has no header"] = "a,b\n1,2\n",
      ["is a workbook"] = "PK\3\4",
    } do
      support.assert_fails(function()
        read(text)
      end, "shots.csv: " .. expected)
    end
  end)

  it("reads back any quoted cells", function()
    local pieces = { '"', ",", ";", "\n", "a", "b c" }
    math.randomseed(6)
    for _ = 1, 200 do
      local cells = util.map({ 1, 2, 3 }, function()
        return "<" .. pieces[math.random(#pieces)] .. pieces[math.random(#pieces)] .. ">"
      end)
      local line = table.concat(
        util.map(cells, function(cell)
          return '"' .. cell:gsub('"', '""') .. '"'
        end),
        ","
      )
      assert.same(cells, (select(2, csv.rows(line, ",")())))
    end
  end)
end)
