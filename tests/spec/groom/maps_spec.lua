local measured = require "support.measured"
local samples = require "support.samples"
local support = require "support"
local tousle = require "tousle"

describe("PNG", function()
  it("reads every colour type, depth and interlacing as other readers do", function()
    local count = measured.each(function(facts)
      return facts.kind == "image"
    end, function(path, facts)
      local image = tousle.image(path)
      local size, sums = image:stats(), { 0, 0, 0, 0 }
      assert.are.same({ facts.width, facts.height }, { size.width, size.height })
      local data = require("tousle.graph").data(image._node)
      local pixel = require("tousle.native").image_pixel
      for y = 1, size.height do
        for x = 1, size.width do
          local red, green, blue, alpha = pixel(data, x, y)
          sums[1], sums[2], sums[3], sums[4] =
            sums[1] + red, sums[2] + green, sums[3] + blue, sums[4] + alpha
        end
      end
      for channel = 1, 4 do
        assert.is_near(facts.mean_rgba[channel], sums[channel] / size.width / size.height, 1e-5)
        assert.is_near(facts.top_left_rgba[channel], image:pixel(1, 1)[channel], 1e-5)
        assert.is_near(facts.bottom_left_rgba[channel], image:pixel(1, size.height)[channel], 1e-5)
      end
    end)
    assert.are.equal(22, count)
  end)

  it("refuses every truncation", function()
    measured.assert_cuts_fail(
      "cut.png",
      support.read(support.data("images/basi3p02.png")),
      function(path)
        tousle.image(path):evaluate()
      end
    )
  end)
end)

describe("UDIM", function()
  local function crc(bytes)
    local sum = {}
    for bit = 1, 32 do
      sum[bit] = true
    end
    local taps = { 6, 9, 10, 16, 20, 21, 22, 24, 25, 27, 28, 30, 31, 32 }
    for index = 0, 8 * #bytes - 1 do
      local byte = bytes:byte(math.floor(index / 8) + 1)
      local carry = table.remove(sum, 1) ~= (math.floor(byte / 2 ^ (index % 8)) % 2 == 1)
      sum[32] = false
      for _, tap in ipairs(carry and taps or {}) do
        sum[tap] = not sum[tap]
      end
    end
    local value = 0
    for bit = 32, 1, -1 do
      value = 2 * value + (sum[bit] and 0 or 1)
    end
    return value
  end

  -- One grey pixel, stored without compression.
  local function grey(level)
    local function chunk(body)
      return samples.pack("u32", #body - 4, true) .. body .. samples.pack("u32", crc(body), true)
    end
    return "\137PNG\r\n\26\n"
      .. chunk("IHDR" .. samples.pack("u32", { 1, 1 }, true) .. "\8\0\0\0\0")
      .. chunk(
        "IDAT\120\1\1\2\0\253\255\0"
          .. string.char(level)
          .. samples.pack("u16", { level + 2, level + 1 }, true)
      )
      .. chunk("IEND")
  end

  it("reads each root from its own tile, and a default where one is missing", function()
    local folder, levels = support.folder(), { [1001] = 51, [1002] = 102, [1013] = 255 }
    for tile, level in pairs(levels) do
      support.write(("%s/Densité_%d.PNG"):format(folder, tile), grey(level))
    end
    local wide = tousle.mesh {
      points = { { 0, 0, 0 }, { 3, 0, 0 }, { 3, 0, -2 }, { 0, 0, -2 } },
      faces = { { 1, 2, 3, 4 } },
      uvs = { { 0, 0 }, { 3, 0 }, { 3, 2 }, { 0, 2 } },
    }
    local map = tousle.field.map(folder .. "/Densité_<UDIM>.png", { default = 0.7 })
    local hair, seen =
      wide:scalp():guides { count = 60 }:paint { attribute = "read", value = map }, {}
    for i = 1, 60 do
      local root = hair:strand(i)
      local tile = 1001 + math.floor(root.points[1][1]) + 10 * math.floor(-root.points[1][3])
      assert.is_near(levels[tile] and levels[tile] / 255 or 0.7, root.attributes.read, 1e-6)
      seen[tile] = true
    end
    assert.is_true(seen[1001] and seen[1002] and seen[1013] and seen[1012])
  end)

  it("says when no tile exists", function()
    support.assert_fails(function()
      tousle.field.map(support.folder() .. "/none.<UDIM>.png")
    end, "none.<UDIM>.png", "check the path")
  end)
end)
