-- Runs busted on Windows. The little that it asks of three C modules is answered from the core.

local core = require "tousle.core"

package.loaded.lfs = {
  attributes = function(path, name)
    local kind = core.stat(path)
    local facts = kind and { mode = kind == "folder" and "directory" or kind }
    return facts and (name and facts[name] or facts)
  end,
  currentdir = function()
    return core.real_path(".")
  end,
  chdir = function(path)
    return core.real_path(path) == core.real_path(".")
  end,
}
package.loaded.system = { gettime = core.clock, monotime = core.clock }
package.loaded["term.core"] = {
  isatty = function()
    return false
  end,
}

require("busted.runner") { standalone = false }
