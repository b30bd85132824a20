-- A mesh is welded, oriented and cut into pieces once, whatever state its file left it in.

local support = require "support"
local tousle = require "tousle"
local untidy = require "support.untidy"

local RADIUS = 0.1

local function ball()
  local parts = support.sphere_parts(RADIUS, 32)
  return { points = parts.points, faces = parts.faces }
end

local function each_strand(hair, visit)
  for i = 1, hair:count() do
    visit(hair:strand(i).points)
  end
end

local function from_middle(point)
  return support.distance(point, { 0, 0, 0 })
end

for _, name in ipairs(untidy.names) do
  describe("a ball with " .. name, function()
    local mesh = tousle.mesh(untidy[name](ball(), untidy.random(7)))

    it("has one skin, from which hair grows straight out", function()
      assert.near(1, mesh:scalp({}):stats().area / (4 * math.pi * RADIUS ^ 2), 0.02)
      each_strand(mesh:scalp({}):guides { count = 200, points = 2, length = 0.05 }, function(points)
        assert.near(RADIUS + 0.05, from_middle(points[2]), 0.0012)
      end)
    end)

    it("has hair draped over it, and pushed out of it", function()
      local draped = mesh:scalp({}):guides({ count = 60, points = 12, length = 0.2 }):drape {}
      local buried = tousle.hair { { { 0, RADIUS, 0 }, { 0.03, 0.07, 0 }, { 0, 0.02, 0.06 } } }
      for _, hair in ipairs { draped, buried:push_out { body = mesh } } do
        each_strand(hair, function(points)
          for _, point in ipairs(points) do
            assert.is_true(from_middle(point) > 0.98 * RADIUS)
          end
        end)
      end
    end)

    it("keeps its own vertices and faces, and carries hair when it moves", function()
      local parts = untidy[name](ball(), untidy.random(7))
      assert.same({ #parts.points, #parts.faces }, { mesh:stats().positions, mesh:stats().faces })
      local hair = mesh:scalp({}):guides { count = 50, points = 2, length = 0.05 }
      each_strand(hair:attach(mesh:move { rotate = { 90, 0, 0 } }), function(points)
        assert.near(RADIUS + 0.05, from_middle(points[2]), 0.0012)
      end)
    end)
  end)
end

describe("a prepared body", function()
  it("leaves a bowl facing the way it was drawn", function()
    local bowl = untidy["inward faces"](support.sphere_parts(RADIUS, 32, true))
    local hair = tousle.mesh(bowl):scalp({}):guides { count = 50, points = 2, length = 0.05 }
    each_strand(hair, function(points)
      assert.near(RADIUS - 0.05, from_middle(points[2]), 0.002)
    end)
  end)

  it("grows hair on a cap that copies faces of the head", function()
    local path = support.folder() .. "/capped.obj"
    support.write(path, "v 0 0 0\nv 0 0 1\nv 1 0 0\no head\nf 1 2 3\no cap\nf 1 2 3\n")
    for _, faces in ipairs { "cap", "head", { "cap", "head" } } do
      assert.near(0.5, tousle.mesh(path):scalp({ faces = faces }):stats().area, 1e-6)
    end
  end)
end)

describe("draped hair", function()
  it("hangs from a pocket that it is caught in", function()
    local cup = untidy["inward faces"](support.sphere_parts(0.02, 16, true))
    for _, point in ipairs(cup.points) do
      point[1], point[2] = -point[1], -point[2]
    end
    local strand = support.curve(30, function(t)
      return { 0.001, 0.01 - 0.3 * t, 0.002 }
    end)
    local points =
      tousle.hair({ strand }):drape({ over = tousle.mesh(cup), volume = 0 }):strand(1).points
    assert.is_true(points[30][2] < -0.2)
  end)
end)
