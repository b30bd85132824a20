-- A small shot of each kind, followed by its manifest in plain text, as player.c takes it.

local archive = require "tousle.io.archive"
local core = require "tousle.native"
local tousle = require "tousle"

local head = tousle.mesh {
  points = { { -0.05, 0, 0.05 }, { 0.05, 0, 0.05 }, { 0, 0, -0.05 }, { 0, -0.08, 0 } },
  faces = { { 1, 2, 3 }, { 2, 1, 4 }, { 3, 2, 4 }, { 1, 3, 4 } },
}
local body = head:move { rotate = tousle.keys { [0] = { 0, 0, 0 }, [0.1] = { 0, 40, 20 } } }
local guides = head:scalp({}):guides { count = 3, points = 3, length = 0.05 }
local hair, moving = guides:grow { count = 5, points = 4 }, guides:attach(body)
local colliders = {
  body,
  { center = tousle.keys { [0] = { 0, 0.04, 0 }, [0.1] = { 0, 0.03, 0 } }, radius = 0.02 },
  { from = { 0, 0, 0.06 }, to = { 0.05, 0, 0.06 }, radius = 0.01 },
  { point = { 0, -0.09, 0 } },
}

for name, shot in pairs {
  attached = hair:attach(body),
  chained = hair:follow(moving, { colliders = colliders }),
  skinned = hair:follow(moving, { method = "skin" }),
  overlaid = hair:follow(moving):overlay { body = colliders[2] },
  dense = hair:attach(body):smooth {},
} do
  local path = ("%s/player/%s.tousle"):format(tousle.arg("out", ""), name)
  shot:save(path, { frames = { 1, 2 } })
  local manifest = core.archive_manifest(select(3, archive.open { path = path, label = path }))
  local file = assert(io.open(path, "ab"))
  file:write(manifest)
  file:close()
end
