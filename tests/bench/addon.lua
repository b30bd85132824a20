-- The row for the Blender add-on: a frame of 100,000 hairs that follow simulated guides. It runs the
-- Blender that BLENDER names, or the one in the folder DEBIAN that `make check-hosts` sets up.

local core = require "tousle.native"
local support = require "support"
local tousle = require "tousle"

local BUILD = os.getenv("TOUSLE_BUILD") or "build"
local DEBIAN = os.getenv("DEBIAN") or "/var/tmp/tousle-sid"
local PATH = BUILD .. "/bench/addon.tousle"

local function in_blender()
  local named, quote = os.getenv("BLENDER"), support.quote
  if not (named or core.stat(DEBIAN .. "/usr/bin/blender")) then
    return "set BLENDER or DEBIAN to time the add-on"
  end
  local inside = ('DEBIAN=%s CHECKOUT="$PWD" BUILD=%s tests/hosts/bin/inside '):format(
    quote(DEBIAN),
    quote(BUILD)
  )
  local _, printed, complaint = support.shell(
    ("%senv BLENDER_USER_RESOURCES=%s %s -b --factory-startup -P tests/bench/jobs/addon_frame.py -- %s %s"):format(
      named and "" or inside,
      quote(BUILD .. "/bench/blender"),
      quote(named or "blender"),
      quote(BUILD .. "/tousle-blender.zip"),
      quote(PATH)
    )
  )
  local version, player, addon = printed:match("timed (%S+) (%S+) (%S+)")
  assert(addon, printed .. complaint)
  return ("Blender %s takes %.0f ms beside the player's %.0f: %.2fx, of at most 1.5x"):format(
    version,
    1000 * addon,
    1000 * player,
    addon / player
  )
end

local played, frame = nil, 1

local function prepare()
  if not played then
    local head = tousle.mannequin()
    local groom = tousle.styles.long(head, { count = 100000 })
    local guides = groom.guides:attach(head:play "turn"):simulate {}
    groom.hair:follow(guides):save(PATH, { frames = { 1, 24 } })
    played = tousle.hair(PATH)
    played:at(1 / 24):evaluate()
  end
  frame = frame + 1
  return function()
    played:at(frame / 24):evaluate()
  end, in_blender
end

return { { name = "addon", prepare = prepare, repeats = 3 } }
