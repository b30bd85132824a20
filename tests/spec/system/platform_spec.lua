-- What the platform layer promises on every system. tests/windows has what is peculiar to Windows.

local core = require "tousle.native"
local files = require "support.files"
local paths = require "tousle.paths"
local platform = require "tousle.system.platform"
local programs = require "support.programs"
local support = require "support"
local tousle = require "tousle"

local function script(text)
  return support.write(support.folder() .. "/job.lua", 'local tousle = require "tousle"\n' .. text)
end

local function strand(length)
  return tousle.hair { { { 0, 0, 0 }, { 0, length, 0 } } }
end

describe("a path", function()
  it("has a folder, a name and an extension", function()
    for path, expected in pairs {
      ["a.OBJ"] = { ".", "a.OBJ", "obj", false },
      ["/a"] = { "/", "a", "", true },
      ["/"] = { "/", "", "", true },
      ["v1.2/hair"] = { "v1.2", "hair", "", false },
      ["/my heads/été/"] = { "/my heads/été", "", "", true },
    } do
      assert.same(
        expected,
        { paths.folder(path), paths.base(path), paths.extension(path), paths.is_absolute(path) }
      )
    end
  end)

  it("may have spaces, any letters, and 600 characters", function()
    local folder = support.folder() .. ("/Tête à tête 髪型 🙂 and a long name"):rep(15)
    strand(0.25):save(folder .. "/é.abc")
    support.write(folder .. "/parts.lua", "return 2")
    local job = support.write(
      folder .. "/groom.lua",
      [[local tousle = require "tousle"
      tousle.hair("é.abc"):length({ scale = require "parts" }):save(tousle.arg "out")]]
    )
    local status, _, errors = support.tousle(job, "out=" .. folder .. "/ü/ß.usda")
    assert(status == 0, errors)
    assert.near(0.5, tousle.hair(folder .. "/ü/ß.usda"):stats().length.max, 1e-6)
    assert.same({ "groom.lua", "parts.lua", "é.abc", "ü/ß.usda" }, support.files_under(folder))
  end)

  it("is one of several in TOUSLE_PATH", function()
    local first, second = support.folder(), support.folder()
    support.write(support.make_folder(first .. "/presets") .. "/One.lua", "return { damping = 1 }")
    support.write(support.make_folder(second .. "/presets") .. "/Two.lua", "return { damping = 2 }")
    local job = script "print(tousle.presets.One.damping, tousle.presets.Two.damping)"
    local env = { TOUSLE_PATH = core.real_path(first) .. platform.list .. core.real_path(second) }
    assert.same({ 0, "1\t2\n", "" }, { support.run({ support.command, job }, { env = env }) })
  end)
end)

describe("a file", function()
  it("is replaced while it is being read, and the reader keeps the old one", function()
    local folder = support.folder()
    local path = folder .. "/a.tousle"
    strand(1):save(path)
    local before, reader = support.read(path), assert(io.open(path, "rb"))
    strand(2):save(path)
    assert.is_true(before == reader:read("*a"))
    reader:close()
    assert.equal("a.tousle", files.list(folder))
    assert.near(2, tousle.hair(path):stats().length.max, 1e-3)
  end)

  it("keeps every byte, in whatever mode a script opens it", function()
    local path, bytes = support.folder() .. "/a.txt", "a\nb\r\n\26\0c"
    for _, part in ipairs { { "w", bytes:sub(1, 3) }, { "a", bytes:sub(4) } } do
      local file = assert(io.open(path, part[1]))
      file:write(part[2])
      file:close()
    end
    assert.equal(#bytes, select(3, core.stat(path)))
    local job = script(("io.write(io.open(%q):read '*a', io.read '*a')"):format(path))
    assert.same(
      { 0, bytes:rep(2), "" },
      { support.run({ support.command, job }, { input = bytes }) }
    )
  end)

  it("that is a script may have Windows' line ends and mark", function()
    local text = "\239\187\191print [[a\r\nb]]\r\n\r\nerror 'here'\r\n"
    local _, output, errors = support.tousle(support.write(support.folder() .. "/a.lua", text))
    assert.equal("a\nb\n", output)
    assert.matches("a.lua:4: here", errors)
  end)
end)

describe("a lock", function()
  it("is one slot of its file, and is shared only if all ask for that", function()
    local path = support.folder() .. "/.lock"
    local alone, first = assert(core.lock(path, 2 ^ 47)), assert(core.lock(path, 1, true))
    local second = assert(core.lock(path, 1, true))
    assert.is_false(core.lock(path, 2 ^ 47, true))
    first:release()
    assert.is_false(core.lock(path, 1))
    second:release()
    assert(core.lock(path, 1)):release()
    assert.is_false(core.lock(path, 2 ^ 47))
    alone:release()
  end)
end)

describe("a process", function()
  it("gets its words as they were given", function()
    local job = script "for n = 1, 12 do io.write(tousle.arg('a' .. n, ''), '|') end"
    local letters, random =
      { '"', "\\", "\\", " ", "\t", "\n", "%", "^", "&", "*", "é", "a" }, files.random(3)
    for _ = 1, 3 do
      local words, expected = { support.command, job }, ""
      for n = 1, 12 do
        local word = ("."):rep(n % 7):gsub(".", function()
          return letters[1 + math.floor(random() * #letters)]
        end)
        words[#words + 1], expected = "a" .. n .. "=" .. word, expected .. word .. "|"
      end
      assert.same({ 0, expected, "" }, { support.run(words) })
    end
  end)

  it("ends with its parent, however that ends, and leaves its locks", function()
    local lock = support.folder() .. "/.lock"
    local core_is = "local core = require 'tousle.native'\n"
    local child = script(
      core_is
        .. ("local held = core.lock(%q, 1); print(); io.flush(); core.poll({}, 100)"):format(lock)
    )
    local parent = script(core_is .. ([[
      local child = core.spawn { core.program(), %q }
      print(child:receive()); io.flush(); core.poll({}, 100)]]):format(child))
    local program = programs.start { support.command, parent }
    repeat
    until program:ends_within(0.05) or program.chunks[1]
    assert.is_false(core.lock(lock, 1))
    assert.equal(programs.KILLED, (program:kill()))
    local deadline = core.clock() + 30
    while not core.lock(lock, 1) do
      assert(core.clock() < deadline, "the child lives on")
      core.poll({}, 0.02)
    end
  end)
end)
