-- Timing other processes, for the benchmark.

local support = require "support"

local timing = { RELEASE = os.getenv "TOUSLE_1_0" }

-- Processor and wall seconds, the first line printed, and standard error. A job that times only a
-- part of itself prints its own "took USER SYSTEM WALL".
function timing.of(command, ...)
  local line = "TIMEFORMAT='took %U %S %R'; time env -u TOUSLE_BUILD " .. command:format(...)
  local status, printed, complaint = support.shell("bash -c " .. support.quote(line))
  assert(status == 0, complaint)
  local user, system, wall = (printed .. complaint):match("took (%S+) (%S+) (%S+)")
  return tonumber(user) + tonumber(system), tonumber(wall), printed:match("[^\n]*"), complaint
end

function timing.beside(name, theirs, ours, target)
  local ratio = theirs / ours
  local text = "%s takes %.0f ms: %.1fx, for a target of %dx%s"
  return text:format(name, 1000 * theirs, ratio, target, ratio < target and "!" or "")
end

return timing
