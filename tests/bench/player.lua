-- The rows for .tousle shots: 100,000 hairs that follow simulated guides for 120 frames, on a real
-- character if TOUSLE_DATA is set. With USD=PREFIX, after `make usd-plugin`, the plug-in is timed too.

local core = require "tousle.native"
local support = require "support"
local tousle = require "tousle"

local BUILD, USD = os.getenv("TOUSLE_BUILD") or "build", os.getenv("USD")
local HUMAN = (os.getenv("TOUSLE_DATA") or "") .. "/characters/mesh2motion_human.glb"
local PATH, FRAMES = BUILD .. "/bench/shot.tousle", { frames = { 1, 120 } }

local made

local function shot()
  if made then return made end
  local real = core.stat(HUMAN)
  local character = real and tousle.mesh(HUMAN) or tousle.mannequin()
  local body = character:play { real and "Sprint_Loop" or "walk", loop = true }
  local groom = tousle.styles.long(character:scalp { hairline = "round" }, { count = 100000 })
  made = groom.hair:follow(groom.guides:attach(body):simulate { preroll = 1 }):save(PATH, FRAMES)
  return made
end

local function size_of(path)
  return select(3, core.stat(path))
end

local function beside_plugin()
  if not USD then return "set USD to time the plug-in" end
  local command = "%s/bin/python tests/bench/jobs/usd_frame.py %s %s"
  local _, printed, complaint =
    support.shell(command:format(support.quote(USD), support.quote(BUILD), support.quote(PATH)))
  local player, plugin = printed:match("(%S+) (%S+)")
  assert(plugin, complaint)
  return ("the USD plug-in takes %.0f ms beside the library's %.0f: %.2fx, of at most 1.5x"):format(
    1000 * plugin,
    1000 * player,
    plugin / player
  )
end

local played, frame = nil, 12

local function prepare_frame()
  shot()
  played, frame = played or tousle.hair(PATH), frame + 1
  played:at(1 / 24):evaluate()
  return function()
    played:at(frame / 24):evaluate()
  end, function()
    assert(played:at(frame / 24):hash() == shot():at(frame / 24):hash())
    return beside_plugin()
  end
end

-- Each frame adds the same to an Alembic file, so the whole, of many gigabytes, is not written.
local function alembic_size(velocities)
  local path, sizes = BUILD .. "/bench/shot.abc", {}
  for last = 3, 4 do -- the velocities of just two frames would be equal, and stored once
    shot():save(path, { frames = { 1, last }, velocities = velocities })
    sizes[last] = size_of(path)
  end
  os.remove(path)
  return sizes[3] + 117 * (sizes[4] - sizes[3])
end

local function prepare_save()
  shot()
  return function()
    shot():save(PATH, FRAMES)
  end, function()
    local ours, full, bare = size_of(PATH), alembic_size(true), alembic_size(false)
    return ("%.0f MB: %.2f%% of its Alembic's %.1f GB, of at most 2%%; %.2f%% without velocities"):format(
      ours / 1e6,
      100 * ours / full,
      full / 1e9,
      100 * ours / bare
    )
  end
end

return {
  { name = "player", prepare = prepare_frame },
  { name = "player-size", prepare = prepare_save, repeats = 1 },
}
