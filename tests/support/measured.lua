-- Checks against the real files in the test data, and against files that are cut short.

local json = require "dkjson"
local support = require "support"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local measured = {}

local files

-- Calls `check(path, facts, name)` for each real file whose facts and name `wanted` accepts.
function measured.each(wanted, check)
  files = files or json.decode(support.read(support.data("expected.json")), 1, nil, nil).files
  local count = 0
  for _, name in ipairs(util.sorted_keys(files)) do
    if wanted(files[name], name) then
      local ok, message = pcall(check, support.data(name), files[name], name)
      assert(ok, ("%s: %s"):format(name, type(message) == "table" and message.message or message))
      count = count + 1
    end
  end
  return count
end

-- The tolerance is a fraction of the box's diagonal.
function measured.assert_bounds(expected, value, tolerance)
  local bounds, size = value:stats().bounds, support.distance(expected.min, expected.max)
  support.assert_close(expected.min, bounds.min, size * (tolerance or 1e-5))
  support.assert_close(expected.max, bounds.max, size * (tolerance or 1e-5))
end

-- Writes a file into a new folder.
function measured.file(name, bytes)
  return support.write(support.folder() .. "/" .. name, bytes)
end

-- Every start of a file, up to `spare` bytes from its end, fails in one line that names it.
function measured.assert_cuts_fail(name, bytes, read, spare, stride)
  local path = measured.file(name, bytes)
  read(path)
  for size = 0, #bytes - 1 - (spare or 0), stride or 1 do
    os.remove(path) -- some file systems flush a file that is overwritten
    support.write(path, bytes:sub(1, size))
    local await = task.await
    task.await = task.now -- thousands of threads would take a busy machine minutes to start
    local ok, message = pcall(read, path)
    task.await = await
    assert(not ok, ("%s was read with %d of its %d bytes"):format(name, size, #bytes))
    assert(message:find(name, 1, true) and not message:find("\n"), message)
  end
end

-- A mesh's vertices, vertex UVs and faces, as an OBJ file of it gives them.
function measured.contents(mesh)
  local path, found = support.folder() .. "/mesh.obj", { v = {}, vt = {}, f = {} }
  mesh:save(path)
  for kind, rest in support.read(path):gmatch("%f[^%z\n](%a+) ([^\n]*)") do
    local numbers = {}
    for word in rest:gmatch("([^%s/]+)%S*") do
      numbers[#numbers + 1] = tonumber(word)
    end
    table.insert(found[kind] or {}, numbers)
  end
  return found.v, found.vt, found.f
end

-- The volume inside a closed mesh, which is negative if its faces point inwards.
function measured.volume(mesh)
  local points, _, faces = measured.contents(mesh)
  local total = 0
  for _, face in ipairs(faces) do
    for k = 3, #face do
      local a, b, c = points[face[1]], points[face[k - 1]], points[face[k]]
      local cross =
        { b[2] * c[3] - b[3] * c[2], b[3] * c[1] - b[1] * c[3], b[1] * c[2] - b[2] * c[1] }
      total = total + support.dot(a, cross) / 6
    end
  end
  return total
end

return measured
