local support = require "support"
local tousle = require "tousle"

local head = tousle.mannequin()
local centre = head:scalp({}):landmarks().center
local STRIPS, ROWS = 10, 9

---Strips that hang round the back of the head. `seed` shuffles the vertices and faces, and turns some over.
local function model(seed, columns, uv_of, triangles)
  local state, places, order = seed, {}, {}
  local function random(most)
    state = state * 16807 % 2147483647
    return state % most + 1
  end
  for index = 1, STRIPS * ROWS * columns do
    table.insert(order, random(index), index)
  end
  local mesh = { points = {}, faces = {}, uvs = uv_of and {} or nil }
  for strip = 0, STRIPS - 1 do
    for row = 0, ROWS - 1 do
      for column = 0, columns - 1 do
        local u, v, index = column / (columns - 1), row / (ROWS - 1), order[#places + 1]
        local angle, radius = 1.6 + 0.3 * strip + 0.25 * u, 0.09 + 0.07 * math.sqrt(v)
        places[#places + 1] = index
        mesh.points[index] = {
          centre[1] + radius * math.sin(angle),
          centre[2] + 0.05 - 0.25 * v,
          centre[3] + radius * math.cos(angle),
        }
        if uv_of then mesh.uvs[index] = uv_of(u, v, strip) end
        if row > 0 and column > 0 then
          local n = #places
          local a, b, c, d = places[n], places[n - 1], places[n - columns - 1], places[n - columns]
          if strip % 2 == 0 then
            b, d = d, b
          end
          for _, face in ipairs(triangles and { { a, b, d }, { c, d, b } } or { { a, b, c, d } }) do
            table.insert(mesh.faces, random(#mesh.faces + 1), face)
          end
        end
      end
    end
  end
  return tousle.mesh(mesh)
end

local function upright(u, v)
  return { u, 1 - v }
end

describe("modelled cards", function()
  local layouts = {
    upright = upright,
    ["upside down"] = function(u, v)
      return { u, v }
    end,
    sideways = function(u, v)
      return { 1 - v, 0.2 * u }
    end,
    ["each its own way"] = function(u, v, strip)
      return strip % 3 == 0 and { v, 0.1 * u } or { 0.1 * u, strip % 2 == 0 and v or 1 - v }
    end,
    missing = false,
  }
  for name, uv_of in pairs(layouts) do
    it("run from root to tip when their UVs are " .. name, function()
      for seed = 1, 4 do
        local columns = 2 + seed % 2
        local mesh = model(seed, columns, uv_of, seed > 2)
        local cards = mesh:cards { body = head }
        assert.equal(STRIPS, cards:count())
        assert.equal(mesh:stats().triangles, cards:stats().triangles)
        assert.near(mesh:stats().area, cards:stats().area, 1e-6)
        for index = 1, STRIPS do
          local rows = cards:card(index).rows
          assert.same({ ROWS, columns }, { #rows, #rows[1] })
          assert.near(centre[2] + 0.05, rows[1][1].position[2], uv_of and 1e-5 or 0.04)
          assert.near(centre[2] - 0.2, rows[ROWS][1].position[2], uv_of and 1e-5 or 0.04)
          assert.is_true(rows[1][1].strength < 0.01 and rows[ROWS][1].strength > 0.4)
        end
      end
    end)
  end

  local cards = model(1, 3, upright):cards { body = head }

  it("take bones, springs and sway, and follow a transfer", function()
    local sprung = cards:bones({ count = 24 }):springs {}
    local tip = sprung:card(1).rows[ROWS][1]
    assert.is_true(tip.bones[1] > 0 and #sprung:rig().chains > 1)
    local swung = cards:sway({ state = { linear_speed = 5 } }):at(1):card(1).rows
    assert.near(cards:card(1).rows[1][1].position[1], swung[1][1].position[1], 1e-4)
    assert.is_true(math.abs(swung[ROWS][1].position[1] - tip.position[1]) > 1e-4)
    local moved = sprung:transfer(head:move { translate = { 1, 0, 0 } })
    assert.near(tip.position[1] + 1, moved:card(1).rows[ROWS][1].position[1], 0.005)
  end)

  it("are decimated as strips, keeping their area", function()
    local low = cards:decimate { triangles = 160 }
    assert.near(150, low:stats().triangles, 10)
    assert.near(cards:stats().area, low:stats().area, 0.2 * cards:stats().area)
  end)

  it("take their material's texture, through OBJ and GLB", function()
    local folder = support.folder()
    local picture = tousle.atlas({ size = 128 }):map "color"
    picture:save(folder .. "/hair.png")
    model(1, 2, upright):save(folder .. "/bare.obj")
    local function write(texture)
      support.write(folder .. "/hair.mtl", "newmtl locks\nKd 1 1 1\nmap_Kd " .. texture .. "\n")
      local text = "mtllib hair.mtl\nusemtl locks\n" .. support.read(folder .. "/bare.obj")
      return tousle.mesh(support.write(folder .. "/hair.obj", text))
    end
    local read = write("hair.png"):cards {}
    read:save(folder .. "/hair.glb")
    for _, own in ipairs { read, tousle.mesh(folder .. "/hair.glb"):cards {} } do
      for _, at in ipairs { { 8, 20 }, { 15, 60 }, { 40, 100 }, { 70, 30 } } do
        assert.near(
          picture:pixel(at[1], at[2])[4],
          own:atlas():map("color"):pixel(at[1], at[2])[4],
          0.01
        )
      end
    end
    local warnings = support.warnings(function()
      write("lost.png"):cards({}):count()
    end)
    assert.matches("'lost.png' is missing", warnings)
  end)

  it("refuse a texture without UVs", function()
    assert.error_matches(function()
      model(1, 2):cards({ atlas = tousle.atlas { size = 128 } }):count()
    end, "has no UVs")
  end)

  for file, names in pairs {
    ["rocketbox_female09.fbx"] = { "f009_opacity", "f009_head", sides = 2 },
    ["quaternius_dress.fbx"] = { "Hair", unit = 0.0037 },
  } do
    it("are read, rigged and simplified from " .. file, function()
      local path = support.data("people/" .. file)
      if not path then return end
      local person = tousle.mesh(path, { unit = names.unit })
      local hair, body = person:part(names[1]), names[2] and person:part(names[2]) or person
      support.warnings(function()
        local own = hair:cards { body = body }
        assert.near(hair:stats().area / (names.sides or 1), own:stats().area, 1e-5)
        local budget = math.floor(own:stats().triangles / 2)
        local low = own:bones({}):decimate { triangles = budget }
        assert.near(0.9 * budget, low:stats().triangles, 0.1 * budget)
        assert.near(own:stats().area, low:stats().area, 0.1 * own:stats().area)
        local moved = low:transfer(body:move { translate = { 1, 0, 0 } })
        if names[2] then
          assert.near(low:stats().area, moved:stats().area, 0.05 * low:stats().area)
        end
        assert.near(low:stats().bounds.min[1] + 1, moved:stats().bounds.min[1], 0.01)
      end)
    end)
  end
end)
