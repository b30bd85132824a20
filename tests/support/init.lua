-- Fixtures and checks that the specs share.

local batch = require "tousle.io.batch"
local core = require "tousle.native"
local platform = require "tousle.system.platform"
local programs = require "support.programs"
local tousle = require "tousle"

local support = {}

support.command = (os.getenv("TOUSLE_BUILD") or "build") .. "/tousle" .. platform.program
support.windows = platform.name == "windows"
support.luajit = _VERSION == "Lua 5.1"

-- Only a running test has the `pending` that ends it; the module's one declares another test.
local skip = error
if package.loaded.busted then
  require("busted").subscribe({ "test", "start" }, function(test)
    skip = test.env and test.env.pending or error
    return nil, true
  end)
end

-- Skips the calling test on Windows, saying what it needs.
function support.needs_posix(what)
  if support.windows then skip("needs " .. what) end
end

-- Runs a program. Returns its status, standard output and standard error.
function support.run(words, options)
  return programs.start(words, options):finish()
end

-- The same for the tousle command.
function support.tousle(...)
  return support.run { support.command, ... }
end

function support.quote(word)
  return "'" .. word:gsub("'", "'\\''") .. "'"
end

-- The same for a POSIX shell's command, in tests that are not run on Windows.
function support.shell(command)
  support.needs_posix("a POSIX shell")
  local errors = os.tmpname()
  local pipe = assert(io.popen(('( %s ) 2>%s; echo "#$?"'):format(command, errors)))
  local output, status = pipe:read("*a"):match("^(.*)#(%d+)\n$")
  pipe:close()
  local text = support.read(errors)
  os.remove(errors)
  return tonumber(status), output, text
end

function support.read(path)
  local file = assert(io.open(path, "rb"))
  local text = file:read("*a")
  file:close()
  return text
end

function support.write(path, text)
  local file = assert(io.open(path, "wb"))
  file:write(text)
  file:close()
  return path
end

-- Makes a folder, and those above it.
function support.make_folder(path)
  assert(core.write_text({ path = path .. "/.new", text = "" }):finish())
  assert(os.remove(path .. "/.new"))
  return path
end

-- The names in a folder, hidden ones too, in order.
function support.names(folder)
  local names = core.list(folder)
  for _, name in ipairs(core.list(folder, true)) do
    names[#names + 1] = name
  end
  table.sort(names)
  return names
end

-- The paths of all the files under a folder, from that folder.
function support.files_under(folder, found, prefix)
  found, prefix = found or {}, prefix or ""
  for _, name in ipairs(support.names(folder)) do
    if core.stat(folder .. "/" .. name) == "folder" then
      support.files_under(folder .. "/" .. name, found, prefix .. name .. "/")
    else
      found[#found + 1] = prefix .. name
    end
  end
  return found
end

-- Copies what one folder holds into another.
function support.copy(from, to)
  for _, name in ipairs(support.files_under(from)) do
    support.make_folder((to .. "/" .. name):match("^(.*)/"))
    support.write(to .. "/" .. name, support.read(from .. "/" .. name))
  end
  return to
end

local folders, scratch = 0, nil

-- A new empty folder, under one that is emptied once for each run.
function support.folder()
  if not scratch then
    scratch = ("%s/scratch/%s"):format(
      os.getenv("TOUSLE_BUILD") or "build",
      os.getenv("TOUSLE_SUITE") or "all"
    )
    batch.remove(scratch)
  end
  folders = folders + 1
  return support.make_folder(scratch .. "/" .. folders)
end

-- The path of a file in the folder of real test data, which is not part of the project. Without
-- it the calling test is skipped, or fails under CI.
function support.data(name)
  local path = (os.getenv("TOUSLE_DATA") or "../shared/data") .. "/" .. name
  if core.stat(path) then return path end
  assert(os.getenv("CI") ~= "true", "the test data is missing: " .. path)
  skip("needs the test data; set TOUSLE_DATA")
end

function support.distance(a, b)
  return math.sqrt((a[1] - b[1]) ^ 2 + (a[2] - b[2]) ^ 2 + (a[3] - b[3]) ^ 2)
end

function support.dot(a, b)
  return a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
end

function support.length(points)
  local total = 0
  for k = 2, #points do
    total = total + support.distance(points[k - 1], points[k])
  end
  return total
end

function support.assert_close(expected, actual, tolerance)
  local gap = support.distance(expected, actual)
  local text = "(%.7g, %.7g, %.7g)"
  assert(
    gap <= tolerance,
    ("expected " .. text .. ", got " .. text .. ": %.3g apart"):format(
      expected[1],
      expected[2],
      expected[3],
      actual[1],
      actual[2],
      actual[3],
      gap
    )
  )
end

-- Asserts that `work` fails with one line that holds each of the given texts.
function support.assert_fails(work, ...)
  local ok, message = pcall(work)
  assert(not ok, "expected an error")
  assert(not message:find("\n"), "the error is more than one line: " .. message)
  for _, text in ipairs { ... } do
    assert(message:find(text, 1, true), ("expected '%s' in: %s"):format(text, message))
  end
end

-- A PNG one pixel high, of 16-bit greys, in one uncompressed block.
function support.grey_png(path, levels)
  local function number(value, bytes)
    return bytes == 0 and ""
      or number(math.floor(value / 256), bytes - 1) .. string.char(value % 256)
  end
  local function xor(a, b)
    local result, bit = 0, 1
    while a + b > 0 do
      result, a, b, bit = result + (a + b) % 2 * bit, math.floor(a / 2), math.floor(b / 2), 2 * bit
    end
    return result
  end
  local function chunk(body)
    local crc = 0xffffffff
    for index = 1, #body do
      crc = xor(crc, body:byte(index))
      for _ = 1, 8 do
        crc = xor(math.floor(crc / 2), crc % 2 * 0xedb88320)
      end
    end
    return number(#body - 4, 4) .. body .. number(0xffffffff - crc, 4)
  end
  local row, low, high = "\0", 1, 0
  for _, level in ipairs(levels) do
    row = row .. number(math.floor(level * 65535 + 0.5), 2)
  end
  for index = 1, #row do
    low = (low + row:byte(index)) % 65521
    high = (high + low) % 65521
  end
  local block = "\120\1\1" .. number(#row, 2):reverse() .. number(65535 - #row, 2):reverse() .. row
  return support.write(
    path,
    "\137PNG\r\n\26\n"
      .. chunk("IHDR" .. number(#levels, 4) .. number(1, 4) .. "\16\0\0\0\0")
      .. chunk("IDAT" .. block .. number(high, 2) .. number(low, 2))
      .. chunk("IEND")
  )
end

-- Runs `work`, and returns the warnings that it gave as one text.
function support.warnings(work)
  local errors, heard = require "tousle.errors", {}
  local before = errors.on_warning
  errors.on_warning = function(text)
    heard[#heard + 1] = text
  end
  local ok, message = pcall(work)
  errors.on_warning = before
  assert(ok, message)
  return table.concat(heard, "\n")
end

function support.roots(hair)
  local roots = {}
  for i = 1, hair:count() do
    roots[i] = hair:strand(i).points[1]
  end
  return roots
end

-- The least distance between two roots, over that of hexagonal packing with `area` for each.
function support.relative_radius(hair, area)
  local roots, least = support.roots(hair), math.huge
  table.sort(roots, function(a, b)
    return a[1] < b[1]
  end)
  for i, root in ipairs(roots) do
    local j = i + 1
    while roots[j] and roots[j][1] - root[1] < least do
      least, j = math.min(least, support.distance(root, roots[j])), j + 1
    end
  end
  return least / math.sqrt(2 * area / math.sqrt(3))
end

-- `count` points of a curve given as a function of 0..1.
function support.curve(count, at)
  local points = {}
  for k = 1, count do
    points[k] = at((k - 1) / (count - 1))
  end
  return points
end

-- A ball about the origin with Y as its axis, or only its upper half.
function support.sphere_parts(radius, segments, upper_half)
  local points, faces, uvs = {}, {}, {}
  local rings = math.floor(segments / (upper_half and 4 or 2))
  for ring = 0, rings do
    local down = 2 * math.pi * ring / segments
    local across = 2 * ring == segments and 0 or radius * math.sin(down)
    for step = 0, segments do
      local around = 2 * math.pi * (step % segments) / segments
      points[#points + 1] =
        { across * math.sin(around), radius * math.cos(down), across * math.cos(around) }
      uvs[#points] = { step / segments, 1 - ring / rings }
      local last, row = #points, segments + 1
      if ring > 0 and step > 0 then
        faces[#faces + 1] = { last - row - 1, last - 1, last, last - row }
        if ring == 1 then
          table.remove(faces[#faces])
        elseif across == 0 then
          table.remove(faces[#faces], 2)
        end
      end
    end
  end
  return { points = points, faces = faces, uvs = uvs }
end

function support.sphere(radius, segments, upper_half)
  return tousle.mesh(support.sphere_parts(radius, segments, upper_half))
end

-- A level square from the origin to (size, 0, -size), facing up, with U along X.
function support.plane(size)
  return tousle.mesh {
    points = { { 0, 0, 0 }, { size, 0, 0 }, { size, 0, -size }, { 0, 0, -size } },
    faces = { { 1, 2, 3, 4 } },
    uvs = { { 0, 0 }, { 1, 0 }, { 1, 1 }, { 0, 1 } },
  }
end

return support
