-- What the review finds in the hair that is delivered.

local scenes = require "support.scenes"
local shots = require "support.shots"
local support = require "support"
local tousle = require "tousle"

local PLAIN = "--no-pictures"

local function by_shot(result)
  local cells = {}
  for _, cell in ipairs(result.cells) do
    cells[cell.shot] = cell
  end
  return cells
end

local function broken(cell)
  local names = {}
  for index, flag in ipairs(cell.flags) do
    names[index] = flag:match("^%S+")
  end
  return table.concat(names, " ")
end

describe("the review", function()
  it("judges the dense hair's depth in every collider, its length and its pops", function()
    local script, folder = shots.script [[
      local hair = guides:duplicate { count = 50, radius = 0.002 }
      local function pulse(t) return math.abs(t * 24 - 3) < 0.5 and 1 or 0 end
      local function finish(dense, shot)
        if shot.shot == "long" then return dense:offset { tip = { 0, 0.012, 0.005 } } end
        if shot.shot == "jumpy" then return dense:sculpt { tip = { 0.06, -0.02, 0 }, mask = pulse } end
        if shot.shot == "good" then return dense end
        return hair:attach(box) -- which ignores the roof that the guides bend under
      end
      local roof = { box, { point = { 0, 0.1, 0 }, normal = { 0, -1, 0 } } }
      local list = {}
      for index, name in ipairs { "good", "long", "jumpy", "deep", "excused" } do
        list[index] = { name = name, frames = { 1, 5 }, body = box, colliders = index > 3 and roof or nil }
      end
      list[5].expect = { hair_penetration = 0.03, hair_penetration_share = false }
      return tousle.sequence { rigs = { Hair = { guides = guides, hair = hair, finish = finish } },
        shots = list, checked_hairs = tousle.arg("checked", 5000), deliver = {} }
    ]]
    local result, status = shots.bake(script, folder, PLAIN, "--strict")
    local cells = by_shot(result)
    for shot, names in pairs {
      good = "",
      long = "hair_stretch",
      jumpy = "hair_pops",
      deep = "hair_penetration hair_penetration_share",
      excused = "",
    } do
      assert.equal(names, cells[shot].error or broken(cells[shot]), shot)
    end
    assert.same({ 1, 3 }, { status, result.flagged })
    assert.near(0.1, cells.long.measures.hair_stretch.amount, 0.02) -- its tip is a tenth further out
    assert.same(
      { 1, 3 },
      { cells.jumpy.measures.hair_pops.amount, cells.jumpy.measures.hair_pops.over }
    )
    assert.near(0.02, cells.deep.measures.hair_penetration.amount, 0.002) -- 12 cm, under a roof at 10
    assert.same({ checked = 300, all = 300 }, cells.good.hairs)

    local again = by_shot(shots.bake(script, folder, PLAIN, "--shots=deep", "checked=100")).deep
    assert.same({ "reused", "limits changed" }, { again.status, again.why })
    assert.near(100, again.hairs.checked, 30)
    local page = support.read(folder .. "/review.html")
    assert.truthy(page:find(again.hairs.checked .. " of 300 hairs measured", 1, true))
    assert.truthy(page:find('aria-label="hair_penetration by frame"', 1, true))
  end)

  it("sees hair over the eyes through a camera from a file, on the shot's clock", function()
    local script, folder = shots.script [[
      local head = tousle.mannequin()
      local skull = head:scalp({ hairline = "round" }):landmarks()
      local fringe = {} -- a curtain that hangs well before the face
      for i = 1, 8 do
        local x, y, z = 0.016 * (i - 4.5), skull.center[2] + skull.radius, skull.center[3]
        fringe[i] = { { x, y, z }, { x, y, z + 0.2 }, { x, y - 0.1, z + 0.2 }, { x, y - 0.2, z + 0.2 } }
      end
      local curtain = tousle.hair(fringe)
      local function still(_, shot) return shot.goal end
      return tousle.sequence {
        rigs = { Hair = { guides = curtain, hair = curtain:width { root = 0.03, tip = 0.03 } } },
        expect = { penetration = false }, size = 32, blur = { samples = 2 }, deliver = {},
        shots = { { name = "a", frames = { 101, 103 }, body = head, camera = "camera.gltf", fixes = { Hair = still } } },
      }
    ]]
    local centre = tousle.mannequin():scalp({ hairline = "round" }):landmarks().center
    local y = centre[2] - 0.02
    local it =
      scenes.gltf { nodes = { { camera = 0 } }, cameras = { { perspective = { yfov = 0.4 } } } }
    -- It looks past the head, then straight at it, and then is so close that the hair is behind it.
    it.animate("Move", {
      {
        0,
        "translation",
        { 0, 1 / 24, 2 / 24 },
        { { 2, y, 2 }, { 0, y, 2 }, { 0, y, centre[3] + 0.18 } },
      },
    })
    support.write(script, (support.read(script):gsub("camera%.gltf", it.file())))
    local result = shots.bake(script, folder, "--playblast")
    local eyes = result.cells[1].measures.eyes
    assert.same({ "eyes", 102, 1 }, { broken(result.cells[1]), eyes.frame, eyes.over })
    local function middle(frame)
      return tousle.image(("%s/shots/a/playblast/%04d.png"):format(folder, frame)):pixel(16, 16)
    end
    assert.is_true(middle(101)[3] > middle(101)[1]) -- the background is bluish, and hair is brown
    assert.is_true(middle(102)[3] < middle(102)[1])
  end)

  it("names a camera's file that is not there, and bakes the other shots", function()
    local script, folder = shots.script [[
      return tousle.sequence { rigs = { Hair = { guides = guides, hair = guides } }, body = box, shots = {
        { name = "a", frames = { 1, 2 }, camera = "lost.abc" }, { name = "b", frames = { 1, 2 } } } }
    ]]
    local result = shots.bake(script, folder, PLAIN)
    assert.matches("lost.abc", result.cells[1].error)
    assert.same({ 1, 1 }, { result.failed, result.simulated })
  end)

  it("shows the measures that version 1.0.0 recorded", function()
    local folder = support.copy("tests/fixtures/1.0.0", support.folder())
    local out = "--out=" .. folder .. "/baked"
    assert.equal(0, (support.tousle("bake", folder .. "/shots.lua", out, "--job=review")))
    local page = support.read(folder .. "/baked/review.html")
    assert.equal(2, select(2, page:gsub('aria%-label="stretch by frame"', "")))
    assert.is_nil(page:find("not baked", 1, true))
  end)
end)

describe("motion blur", function()
  it("spreads an edge over the way that it goes while the shutter is open", function()
    local square = tousle.mesh {
      points = { { -2, -1, 0 }, { 0, -1, 0 }, { 0, 1, 0 }, { -2, 1, 0 } },
      faces = { { 1, 2, 3, 4 } },
    }
    local moving =
      square:move { translate = tousle.keys { [-1] = { -1, 0, 0 }, [1] = { 1, 0, 0 } } }
    local path = support.folder() .. "/blurred.png"
    tousle.render(moving, path, {
      frames = { 0, 0 },
      fps = 1,
      blur = { shutter = 1, samples = 16 },
      size = { 40, 40 },
      background = false,
      camera = { position = { 0, 0, 10 }, target = { 0, 0, 0 }, fov = 2 * math.deg(math.atan(0.1)) },
    })
    for column = 2, 40, 4 do
      local x = (column - 0.5) / 20 - 1
      assert.near(math.max(0, math.min(0.5 - x, 1)), tousle.image(path):pixel(column, 20)[4], 0.04)
    end
  end)
end)
