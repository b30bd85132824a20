-- Run by `make`: writes the library's bytecode to `out` (tousle/system/precompiled.lua).

local tousle = require "tousle"

require("tousle.script.library").require_all("cli/commands")
require("tousle.system.precompiled").write(tousle.arg("out", ""), tousle.arg("staging", ""))
