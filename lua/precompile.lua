-- Run by `make`: writes the library's bytecode to `out` (tousle/cli/precompiled.lua).

local tousle = require "tousle"

require("tousle.library").require_all("cli/commands")
require("tousle.cli.precompiled").write(tousle.arg("out", ""), tousle.arg("staging", ""))
