local host = require "tousle.host"

---@type tousle.Command
return {
  summary = "Groom and simulate for another program, which sends its requests as lines of JSON.",
  declare = function() end,
  run = function()
    host.serve(io.stdin, io.stdout)
  end,
}
