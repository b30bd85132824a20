-- Hair on a character that is scaled while it plays.

local support = require "support"
local surfaces = require "support.surfaces"
local tousle = require "tousle"

local PARTS = support.sphere_parts(0.1, 24)

-- The ball, playing a sequence of files in which `change` is complete after one second.
local function playing(change)
  local folder = support.folder()
  tousle.mesh(PARTS):save(folder .. "/ball.0000.obj")
  tousle.mesh(surfaces.mapped(PARTS, change)):save(folder .. "/ball.0001.obj")
  local rest = tousle.mesh(folder .. "/ball.0000.obj")
  return rest, rest:play(folder .. "/ball.####.obj", { fps = 1 })
end

local function groom(rest)
  local guides = rest:scalp({}):guides({ count = 60, length = 0.08, points = 12 }):comb {}
  return guides, guides:grow({ count = 150, points = 40 }):curl { radius = 0.004, pitch = 0.03 }
end

describe("a character that is scaled", function()
  for _, scale in ipairs { 0.4, 1.05, 3 } do
    local function change(x, y, z)
      return { 1 + scale * z, scale * y, -scale * x }
    end

    it(("takes its hair to %g times the size, widths included"):format(scale), function()
      local rest, body = playing(change)
      local guides, hair = groom(rest)
      for _, posed in ipairs { hair:attach(body), hair:follow(guides:attach(body)) } do
        posed = posed:at(1)
        for i = 1, 150, 7 do
          local was, now = hair:strand(i), posed:strand(i)
          assert.near(scale * was.widths[1], now.widths[1], 1e-8)
          for k, p in ipairs(was.points) do
            support.assert_close(change(p[1], p[2], p[3]), now.points[k], 1e-4)
          end
        end
      end
    end)
  end

  it("can be saved, although its widths change", function()
    local rest, body = playing(function(x, y, z)
      return { 2 * x, 2 * y, 2 * z }
    end)
    local guides = groom(rest)
    for _, format in ipairs { "abc", "tousle", "usda" } do
      local path = support.folder() .. "/hair." .. format
      guides:attach(body):save(path, { frames = { 0, 2 }, fps = 2 })
      local last = tousle.hair(path):at(1)
      assert.near(0.16, last:stats().length.mean, 1e-4)
      assert.near(2 * guides:strand(1).widths[1], last:strand(1).widths[1], 1e-8)
    end
  end)

  it("is not one whose skin only stretches", function()
    for _, change in ipairs {
      function(x, y, z)
        return { 1.3 * x, y, z }
      end,
      function(x, y, z)
        return { x, y + math.min(y + 0.03, 0), z }
      end,
    } do
      local rest, body = playing(change)
      assert.near(0.08, groom(rest):attach(body):at(1):stats().length.mean, 1e-5)
    end
  end)
end)
