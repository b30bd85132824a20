-- The examples that do a user's whole job.

local shots = require "support.shots"
local support = require "support"
local tousle = require "tousle"

describe("the groom TD's example", function()
  it(
    "delivers imported guides, takes a note where it is meant, and follows a larger head",
    function()
      local folder, head = support.folder(), tousle.mannequin()
      head:save(folder .. "/head.obj", { unit = "cm" })
      head:save(folder .. "/larger.obj", { unit = 0.01 / 1.1 })
      local guides = head:scalp({ hairline = "round" }):guides { count = 150, length = 0.18 }
      guides:comb({}):drape({ face = 0 }):save(folder .. "/guides.abc", { unit = "cm" })
      local function deliver(recipe, file, ...)
        local out = support.folder()
        local status, _, message = support.tousle(
          "export",
          "examples/groom_td.lua",
          "--recipe=" .. recipe,
          "--out=" .. out,
          "head=" .. folder .. "/head.obj",
          "guides=" .. folder .. "/guides.abc",
          "unit=cm",
          "count=1500",
          ...
        )
        assert.same({ 0, "" }, { status, message })
        return tousle.hair(out .. "/" .. file)
      end
      local approved, noted =
        deliver("alembic", "hair.abc"), deliver("usd", "hair.usda", "note=true")
      local report = approved:diff(noted, { tolerance = 1e-4 })
      assert.same({ 1500, 0, 0 }, { noted:count(), #report.added, #report.removed })
      assert.is_true(report.same > 100 and #report.changed > 100)
      local function over_the_eyes(hair)
        local count = 0
        for i = 1, hair:count() do
          for _, p in ipairs(hair:strand(i).points) do
            count = count + (p[3] > 0.085 and p[2] < 0.185 and 1 or 0)
          end
        end
        return count
      end
      assert.is_true(over_the_eyes(noted) < over_the_eyes(approved) / 20)
      local larger = deliver("alembic", "hair.abc", "new_head=" .. folder .. "/larger.obj")
      assert.equal(0, #approved:diff(larger).added)
      assert.near(1.1, larger:stats().length.total / approved:stats().length.total, 0.03)
    end
  )
end)

describe("the simulation artist's example", function()
  local function bake(folder, ...)
    local result, status, message = shots.bake(
      "examples/simulation_artist.lua",
      folder,
      "--no-pictures",
      "list=" .. folder .. ".csv",
      "guides=30",
      ...
    )
    assert.same({ 0, "" }, { status, message })
    return result
  end

  it("calms a shot without simulating it, and delivers the same hair in both files", function()
    local folder = support.folder() .. "/baked"
    support.write(
      folder .. ".csv",
      "shot,frames,clip,clip start,preroll\na,1001-1004,shake,989,2\n"
    )
    local function swing()
      local hair = tousle.hair(folder .. "/shots/a/Hair.hair.tousle")
      local delivered = tousle.hair(folder .. "/shots/a/alembic/Hair.hair.abc"):at(1004 / 24)
      assert.is_true(hair:at(1004 / 24):diff(delivered).max < 1e-5)
      local body = tousle.mesh(folder .. "/shots/a/Hair.hair.tousle")
      return delivered:diff(hair:rest():attach(body):at(1004 / 24)).mean
    end
    assert.equal(1, bake(folder, "count=300").simulated)
    local free = swing()
    assert.same({ a = "fixes changed" }, shots.reasons(bake(folder, "count=300", "calm=a")))
    assert.is_true(free > 0.005 and swing() < 0.75 * free)
  end)

  it("swings an artist's groom on an animator's cache", function()
    local head, folder = support.data("heads/sintel.obj"), support.folder() .. "/baked"
    local hair = support.data("hair/sintel_16points.tfx")
    local turn = tousle.keys { [1001 / 24] = { 0, 0, 0 }, [1004 / 24] = { 0, 30, 0 } }
    tousle.mesh(head):move({ rotate = turn }):save(folder .. ".abc", { frames = { 1001, 1004 } })
    support.write(folder .. ".csv", "shot,frames,clip,preroll\na,1001-1004,baked.abc,0\n")
    bake(folder, "character=" .. head, "hair=" .. hair)
    local rest, shot =
      tousle.hair(hair), tousle.hair(folder .. "/shots/a/alembic/Hair.hair.abc"):at(1004 / 24)
    assert.near(1, shot:stats().length.total / rest:stats().length.total, 0.03)
    local sine, cosine = math.sin(math.rad(30)), math.cos(math.rad(30))
    for index = 1, 11400, 97 do
      local root = rest:strand(index).points[1]
      local turned =
        { root[1] * cosine + root[3] * sine, root[2], root[3] * cosine - root[1] * sine }
      support.assert_close(turned, shot:strand(index).points[1], 1e-4)
    end
  end)
end)
