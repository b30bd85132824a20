local support = require "support"

describe("running out of memory", function()
  it("at any one allocation is reported, and leaks nothing", function()
    local status, output, complaint = support.tousle("tests/checks/allocations.lua")
    assert(status == 0, complaint)
    assert.is_true(tonumber(output:match("in (%d+) kernels")) > 80)
  end)

  local GROOM = [[
    local tousle = require "tousle"
    local head = tousle.mesh {
      points = { { 0, 0, 0 }, { 1, 0, 0 }, { 1, 0, -1 }, { 0, 0, -1 } },
      faces = { { 1, 2, 3, 4 } },
    }
    local guides = head:scalp({}):guides { count = 100 }
  ]]
  local JOBS = {
    ["one huge result"] = "return guides:grow { count = 2e7 }",
    ["many results that each fit"] = [[
      local hair, kept = guides:grow { count = 20000, points = 128 }, {}
      for index = 1, 30 do kept[index] = hair:length { scale = index } end
      return hair:merge(kept)]],
    ["a simulation"] = "return guides:grow({ count = 60000, points = 64 }):simulate({}):at(1)",
    ["a picture"] = "tousle.render(guides, tousle.arg('out'), { size = 8192 })",
    ["Lua's own tables"] = "local t = {} for i = 1, 1e9 do t[i] = ('x'):rep(1e6) .. i end",
  }

  for name, job in pairs(JOBS) do
    it("under ulimit -v, on " .. name .. ", ends in one line that says so", function()
      support.needs_posix("ulimit")
      local folder = support.folder()
      local script = support.write(folder .. "/job.lua", GROOM .. "tousle.arg('out')\n" .. job)
      local status, _, complaint = support.shell(
        ("ulimit -v 400000; %s --threads 4 %s out=%s/out.png"):format(
          support.command,
          script,
          folder
        )
      )
      assert.equal(1, status)
      assert.matches("^[^\n]*memory[^\n]*\n$", complaint)
      assert.same({ "job.lua" }, support.names(folder))
    end)
  end

  -- A control group kills a process for the pages that it holds, and no allocation fails first.
  it("keeps the process within a limit on resident memory, as results come and go", function()
    support.needs_posix("/proc")
    local script = support.write(support.folder() .. "/job.lua", GROOM .. [[
      tousle.configure { memory = 100e6, cache = 0 }
      for _, points in ipairs { 20, 35, 60, 100, 170 } do
        guides:grow({ count = 20000, points = points }):evaluate()
        collectgarbage()
      end
      print(pcall(function() guides:grow({ count = 20000, points = 1000 }):evaluate() end))
      print(io.open("/proc/self/status"):read("*a"):match("VmHWM:%s*(%d+)"))]])
    local status, output, complaint = support.tousle(script)
    assert(status == 0, complaint)
    assert.matches("false\t.*job.lua:%d+: grow: needs 0.%d+ GB more memory", output)
    assert.is_true(1024 * tonumber(output:match("(%d+)\n$")) < 100e6 / 0.9 + 15e6)
  end)
end)
