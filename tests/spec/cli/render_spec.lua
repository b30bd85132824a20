local support = require "support"
local tousle = require "tousle"

local SIZE = 64
-- From 10 m, so that the picture is 64 mm across and a pixel 1 mm.
local CAMERA =
  { position = { 0, 0, 10 }, target = { 0, 0, 0 }, fov = 2 * math.deg(math.atan(0.0032)) }

local function picture(scene, options)
  local path = support.folder() .. "/picture.png"
  options = options or {}
  options.size, options.camera, options.background = SIZE, options.camera or CAMERA, false
  tousle.render(scene, path, options)
  return tousle.image(path)
end

local function total(image, channel)
  local sum = 0
  for y = 1, SIZE do
    for x = 1, SIZE do
      local pixel = image:pixel(x, y)
      sum = sum + pixel[4] * (channel and pixel[channel] or 1)
    end
  end
  return sum
end

local function line(degrees, width, z)
  local x, y = 0.025 * math.cos(math.rad(degrees)), 0.025 * math.sin(math.rad(degrees))
  return tousle.hair({ { { -x, -y, z or 0 }, { x, y, z or 0 } } }):width { root = width }
end

local function wall(z)
  return tousle.mesh {
    points = { { -1, -1, z }, { 1, -1, z }, { 1, 1, z }, { -1, 1, z } },
    faces = { { 1, 2, 3, 4 } },
  }
end

describe("render", function()
  it("covers as many pixels as a strand's true area, at any angle and width", function()
    for _, width in ipairs { 2e-4, 3e-3 } do
      for _, degrees in ipairs { 0, 20, 45, 110 } do
        local area = 50 * width * 1000
        assert.near(area, total(picture(line(degrees, width))), 0.04 * area)
      end
    end
  end)

  it("puts nearer things in front", function()
    local red, blue =
      line(0, 0.004, 0.01):paint { attribute = "color", value = { 0.8, 0, 0 } },
      line(90, 0.004):paint { attribute = "color", value = { 0, 0, 0.8 } }
    local middle = picture({ blue, red }):pixel(32, 32)
    assert(middle[1] > 2 * middle[3])
    local half = total(picture({ red, blue, wall(0.005) }, { holdout = true }))
    assert.near(200, half, 8)
  end)

  it("lets hair shadow the skin", function()
    local function brightness(z)
      local lock = line(90, 1e-4, z):duplicate { count = 2000, radius = 0.006 }
      -- The key light is up and to the left, so the shadow falls to the right.
      return picture({ lock, wall(-0.02) }):pixel(46, 42)[1]
    end
    assert(brightness(0) < 0.85 * brightness(-0.05))
  end)

  it("frames the hair by itself, from any side", function()
    local hair = support
      .sphere(0.1, 16)
      :move({ translate = { 50, 3, 0 } })
      :scalp({})
      :guides({ count = 300, length = 0.1 })
      :width { root = 0.01 }
    for _, view in ipairs { "front", "left", "top", { 200, -30 } } do
      local image = picture(hair, { view = view, camera = true, quality = "draft" })
      assert(total(image) > 0.15 * SIZE ^ 2)
      for k = 1, SIZE do
        assert.equal(
          0,
          image:pixel(k, 1)[4]
            + image:pixel(1, k)[4]
            + image:pixel(k, SIZE)[4]
            + image:pixel(SIZE, k)[4]
        )
      end
    end
  end)

  it("numbers frames, and refuses what it cannot write", function()
    local folder = support.folder()
    local paths = tousle.render(
      line(0, 1e-3),
      folder .. "/f_###.png",
      { frames = { 9, 10 }, size = 8, quality = "draft" }
    )
    assert.same({ folder .. "/f_009.png", folder .. "/f_010.png" }, paths)
    assert.equal(8, tousle.image(paths[2]):stats().width)
    support.assert_fails(function()
      tousle.render(line(0, 1e-3), folder .. "/f.png", { frames = { 1, 2 } })
    end, "####")
    support.assert_fails(function()
      tousle.render(line(0, 1e-3), folder .. "/f.jpg")
    end, ".png")
  end)
end)

describe("a character's own colours", function()
  -- A TGA picture, red above blue, whose right half is transparent.
  local TGA = "\0\0\2\0\0\0\0\0\0\0\0\0\4\0\4\0\32\8"
    .. (("\255\0\0\255"):rep(2) .. ("\255\0\0\0"):rep(2)):rep(2)
    .. (("\0\0\255\255"):rep(2) .. ("\0\0\255\0"):rep(2)):rep(2)

  local function tile(library, texture)
    local folder = support.folder()
    support.write(folder .. "/my skin.tga", texture or TGA)
    support.write(folder .. "/my tile.mtl", library)
    return tousle.mesh(
      support.write(
        folder .. "/tile.obj",
        "mtllib my tile.mtl\nv -.032 -.032 0\nv .032 -.032 0\nv .032 .032 0\nv -.032 .032 0\n"
          .. "vt 2 0\nvt 3 0\nvt 3 1\nvt 2 1\nusemtl a\nf 1/1 2/2 3/3\nusemtl b\nf 1/1 3/3 4/4\n"
      )
    )
  end

  local function strongest(image, x, y)
    local pixel = image:pixel(x, y)
    return pixel[4] == 0 and "hole"
      or pixel[1] > 2 * pixel[3] and "red"
      or pixel[3] > 2 * pixel[1] and "blue"
      or "skin"
  end

  it("maps a repeating texture with its holes, from a library as Windows saves it", function()
    local map = "Kd 0 1 0\r\nmap_Kd C:\\art\\my skin.tga\r\n"
    local mesh = tile("\239\187\191newmtl a\r\n" .. map .. "newmtl b\r\n" .. map)
    local image = picture(mesh:move { translate = { 0, 0, 0.001 } })
    assert.same(
      { "red", "blue", "hole" },
      { strongest(image, 16, 16), strongest(image, 20, 52), strongest(image, 48, 16) }
    )
    assert.equal("skin", strongest(picture(mesh, { skin = { 0.3, 0.3, 0.3 } }), 48, 16))
  end)

  it("takes plain colours, unless there is only one", function()
    local image = picture(tile "newmtl a\nKd 0 0 1\nnewmtl b\nKd 1 0 0\n")
    assert.same({ "red", "blue" }, { strongest(image, 16, 16), strongest(image, 48, 48) })
    assert.equal("skin", strongest(picture(tile "newmtl a\nKd 0 0 1\n"), 48, 48))
  end)

  it("draws skin for a missing texture, and warns of a damaged one", function()
    assert.equal("skin", strongest(picture(tile "newmtl b\nmap_Kd lost.png\n"), 16, 16))
    local errors, heard = require "tousle.errors", nil
    local usual = errors.on_warning
    errors.on_warning = function(text)
      heard = text
    end
    local image = picture(tile("newmtl b\nmap_Kd my skin.tga\n", TGA:sub(1, 30)))
    errors.on_warning = usual
    assert.equal("skin", strongest(image, 16, 16))
    assert.matches("tile.obj: the texture of 'b'", heard)
  end)
end)
