-- Bakes on the real Slurm that slurm.sh starts.

local shots = require "support.shots"
local support = require "support"

local bake = shots.bake

local function counts(result)
  return { result.simulated, result.reused, result.failed }
end

local function output(command)
  return (select(2, support.shell(command)))
end

local function drain()
  assert.equal(
    0,
    (support.shell([[timeout 120 sh -c 'while [ -n "$(squeue -h)" ]; do sleep 0.2; done']]))
  )
end

describe("bake --slurm", function()
  it(
    "reports a failing shot, resubmits only that, and ends with the bytes of a local bake",
    function()
      local script, folder = shots.script()
      local out = folder .. "/farm 100%j"
      local result, status = bake(script, out, "--slurm", "count=5", "chained=3", "broken=2")
      assert.same({ 1, 3, 0, 2 }, { status, result.simulated, result.reused, result.failed })
      assert.matches("strands", result.cells[2].error)
      assert.equal("continues from s02, which failed", result.cells[3].error)
      assert.truthy(
        support.read(out .. "/review.html"):find("continues from s02, which failed", 1, true)
      )
      assert.matches("s02 Hair: ", output("cat " .. support.quote(out) .. "/farm/*.log"))

      result, status =
        bake(script, out, "--slurm", "count=5", "chained=3", "--sbatch=--comment=my own")
      assert.same({ 0, 2, 3, 0 }, { status, result.simulated, result.reused, result.failed })
      assert.equal(3, #result.slurm.arrays) -- s02; s03 and the sheet of s02; the sheet of s03
      assert.matches("Comment=my own", output("scontrol show job " .. result.slurm.arrays[1]))
      bake(script, out, "--prune", "count=5", "chained=3")
      bake(script, folder .. "/local", "count=5", "chained=3")
      assert.equal(shots.listing(folder .. "/local"), shots.listing(out))
      assert.same({}, bake(script, out, "--slurm", "count=5", "chained=3").slurm.arrays)
    end
  )

  it("detaches, submits nothing twice, and keeps names as text", function()
    local script, folder = shots.hostile()
    local out = folder .. "/it's $(touch pwned)"
    local first = bake(script, out, "--slurm", "--detach", "--no-pictures", "--sbatch=--hold")
    assert.equal(3, #first.slurm.arrays) -- six cells in threes, and the review
    local second = bake(script, out, "--slurm", "--detach", "--no-pictures")
    assert.same({ arrays = {}, already_queued = 6 }, second.slurm)
    output("scontrol release " .. table.concat(first.slurm.arrays, ","))
    drain()
    bake(script, folder .. "/local", "--no-pictures")
    assert.equal(shots.listing(folder .. "/local"), shots.listing(out))
    assert.is_nil(io.open("pwned"))
  end)

  it("reports a job that was cancelled, and an option that sbatch refuses", function()
    local script, folder = shots.script()
    local cancel = [[until [ -n "$(squeue -h)" ]; do sleep 0.2; done; scancel --partition=main]]
    local canceller = assert(io.popen("timeout 60 sh -c " .. support.quote(cancel)))
    local result =
      bake(script, folder .. "/out", "--slurm", "--no-pictures", "count=1", "--sbatch=--hold")
    canceller:close()
    assert.same({ 0, 0, 1 }, counts(result))
    assert.matches("its job ended with nothing to show; see .*%.log", result.cells[1].error)
    local status, _, errors = support.tousle(
      "bake",
      script,
      "--out",
      folder .. "/out",
      "--slurm",
      "--sbatch=--partition=none"
    )
    assert.equal(1, status)
    assert.matches("^%-%-slurm: [^\n]*[Ii]nvalid partition[^\n]*\n$", errors)
  end)
end)
