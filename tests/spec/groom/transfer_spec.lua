local support = require "support"
local surfaces = require "support.surfaces"
local tousle = require "tousle"

local function groom(mesh, count)
  return mesh:scalp({}):guides({ count = count or 400, points = 8, length = 0.05 }):comb {}
end

-- The furthest that any root, and any point, is from where `expected` puts the original.
local function misses(before, after, expected)
  local roots, points = 0, 0
  assert.equal(before:count(), after:count())
  for i = 1, before:count() do
    local a, b = before:strand(i), after:strand(i)
    assert(a.id == b.id and a.widths[1] == b.widths[1])
    for k, p in ipairs(a.points) do
      local miss = support.distance(expected and expected(p[1], p[2], p[3]) or p, b.points[k])
      roots, points = math.max(roots, k == 1 and miss or 0), math.max(points, miss)
    end
  end
  return roots, points
end

-- The same surface with its vertices shuffled, its diagonals flipped and some of its seams split.
local function renumbered(parts)
  local points, numbers, faces = {}, {}, {}
  for v, point in ipairs(parts.points) do
    numbers[v] = v * 1000003 % #parts.points + 1
    points[numbers[v]] = point
  end
  for f, face in ipairs(parts.faces) do
    local own = {}
    for k in ipairs(face) do
      own[k] = numbers[face[k % #face + 1]]
      if f % 7 == 0 then
        points[#points + 1] = points[own[k]]
        own[k] = #points
      end
    end
    faces[#parts.faces + 1 - f] = own
  end
  return tousle.mesh { points = points, faces = faces }
end

describe("transfer", function()
  it("moves roots under 0.1 mm onto a renumbered mesh, which attach refuses", function()
    local parts = surfaces.limit(surfaces.cube(0.11), 5)
    local hair, other = groom(tousle.mesh(parts), 2000), renumbered(parts)
    support.assert_fails(function()
      hair:attach(other):at(0):evaluate()
    end, "6146 vertices", "topology", "transfer")
    local moved = hair:transfer(other)
    assert.is_true(misses(hair, moved) < 1e-4)
    assert.equal(2000, moved:attach(other:move { rotate = { 0, 9, 0 } }):count())
  end)

  it("moves no root of a hairline on a renumbered head", function()
    local head = surfaces.head("ict")
    local hair =
      head:scalp({ hairline = "round" }):guides { count = 3000, points = 2, length = 0.002 }
    local roots = misses(hair, hair:transfer(renumbered((surfaces.parts(head)))))
    assert.is_true(roots < 1e-4)
  end)

  for _, by in ipairs { "uv", "closest" } do
    it("keeps the right still when the left rises, with mirrored UVs, by " .. by, function()
      local parts = support.sphere_parts(0.1, 48, true)
      for _, uv in ipairs(parts.uvs) do
        uv[1] = math.abs(2 * uv[1] - 1)
      end
      local function raise(x, y, z)
        return { x, y + 2 * math.max(x, 0) ^ 2, z }
      end
      local hair = groom(tousle.mesh(parts), 1000)
      local raised = tousle.mesh(surfaces.mapped(parts, raise))
      local moved = hair:transfer { raised, by = by }
      for i = 1, hair:count() do
        local was, now = hair:strand(i).points[1], moved:strand(i).points[1]
        if was[1] < 0 then support.assert_close(was, now, 1e-6) end
        if by == "uv" then support.assert_close(raise(was[1], was[2], was[3]), now, 1e-4) end
        if was[1] > 0.05 then assert.is_true(now[2] > was[2]) end
      end
      assert.near(0, surfaces.gap(moved, raised), 1e-5)
    end)
  end

  it("scales and moves whole strands with a body of another size and place", function()
    local parts = support.sphere_parts(0.1, 32)
    local function place(x, y, z)
      return { 1.5 * x + 1000, 1.5 * y - 2, 1.5 * z }
    end
    local hair = groom(tousle.mesh(parts)):push_out {}
    local other = tousle.mesh(surfaces.mapped(parts, place))
    for _, by in ipairs { "closest", "uv" } do
      local roots, points = misses(hair, hair:transfer { other, by = by }, place)
      assert.is_true(roots < 1e-5 and points < 1e-4)
    end
  end)

  it("follows the vertices of a resculpt, however it is turned and its faces are cut", function()
    local parts = surfaces.limit(surfaces.cube(0.11), 3)
    local function sculpt(x, y, z)
      x, y = x * (1.2 + 3 * y), y + 0.3 * z
      return { 2 - 0.8 * x - 0.6 * z, y, 0.6 * x - 0.8 * z }
    end
    local hair, other = groom(tousle.mesh(parts)), surfaces.mapped(parts, sculpt)
    local faces = {}
    for f, face in ipairs(other.faces) do
      faces[#other.faces + 1 - f] = { face[2], face[3], face[4], face[1] }
    end
    for _, onto in ipairs { other, { points = other.points, faces = faces } } do
      local roots, points = misses(hair, hair:transfer(tousle.mesh(onto)), sculpt)
      assert.is_true(roots < 0.001 and points < 0.025)
    end
  end)

  it("leaves alone what already fits", function()
    local parts = support.sphere_parts(0.1, 32)
    local head = tousle.mesh(parts)
    local hair = groom(head):push_out {}
    assert.equal(0, select(2, misses(hair, hair:transfer(tousle.mesh(parts)))))
    for _, lift in ipairs { 0.0005, 0.003 } do
      local worn = groom(support.sphere(0.1 + lift, 32, true)):push_out {}
      assert.is_true(select(2, misses(worn, worn:transfer(head))) < 1.5 * lift)
    end
  end)

  it("turns a groom with a turned head", function()
    local head = tousle.mannequin()
    local hair = tousle.styles.bob(head, { count = 300 }).hair
    local sine, cosine = math.sin(math.rad(15)), math.cos(math.rad(15))
    local _, points = misses(
      hair,
      hair:transfer(head:move { rotate = { 0, 15, 0 }, translate = { 1, 0, 0 } }),
      function(x, y, z)
        return { 1 + cosine * x + sine * z, y, cosine * z - sine * x }
      end
    )
    assert.is_true(points < 1e-3)
  end)

  for _, name in ipairs { "sintel", "ict", "lee", "makehuman" } do
    it("fits long hair from the mannequin to " .. name .. ", and back", function()
      local mannequin, head = tousle.mannequin(), surfaces.head(name)
      local groomed = tousle.styles.long(mannequin, { count = 1500 })
      local moved = groomed.hair:transfer(head)
      tousle.expect(moved, { root_gap = 1e-5, inside = 0.001 })
      local function radius(mesh)
        return mesh:scalp({ hairline = "round" }):landmarks().radius
      end
      local length = groomed.hair:stats().length.mean * radius(head) / radius(mannequin)
      assert.near(1, moved:stats().length.mean / length, 0.05)
      local back = moved:transfer(mannequin)
      tousle.expect(back, { root_gap = 1e-5, inside = 0.001 })
      assert.is_true(misses(groomed.hair, back) < 0.01)
      -- The result is a groom like any other: its guides grow hair on the new head.
      tousle.expect(
        groomed.guides:transfer(head):grow { count = 200 },
        { root_gap = 1e-5, body = head }
      )
    end)
  end

  it("slides hair over a shoulder that was not there, at its full length", function()
    local parts, strands = support.sphere_parts(0.1, 32), {}
    for i = 1, 9 do
      strands[i] = support.curve(60, function(t)
        return { 0.1 + 0.01 * math.min(20 * t, 1), -0.5 * t, 0.001 * i }
      end)
    end
    local hair, head, count = tousle.hair(strands), tousle.mesh(parts), #parts.points
    local shoulder = support.sphere_parts(0.1, 32)
    for v, p in ipairs(shoulder.points) do
      parts.points[count + v] = { p[1] + 0.06, p[2] - 0.33, p[3] }
    end
    for _, face in ipairs(shoulder.faces) do
      for k in ipairs(face) do
        face[k] = face[k] + count
      end
      table.insert(parts.faces, face)
    end
    local body = tousle.mesh { points = parts.points, faces = parts.faces }
    local moved = hair:transfer { body, from = head }
    tousle.expect(moved, { inside = 0 })
    assert.near(hair:stats().length.mean, moved:stats().length.mean, 0.003)
    assert.is_true(moved:strand(1).points[60][1] > 0.155)
  end)

  it("names what is missing", function()
    local ball, plain = support.sphere(0.1, 16), tousle.mesh(surfaces.cube(0.1))
    support.assert_fails(function()
      groom(ball):transfer({ plain, by = "uv" }):evaluate()
    end, "new mesh has no UVs")
    support.assert_fails(function()
      tousle.hair({ { { 0, 0, 0 }, { 0, 1, 0 } } }):transfer(ball)
    end, "from =")
    support.assert_fails(function()
      groom(ball):transfer(groom(ball))
    end, "a mesh or a scalp")
    assert.equal(0, groom(ball, 0):transfer(plain):count())
  end)
end)
