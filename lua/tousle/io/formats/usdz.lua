-- USD packages, read through usdcat.

---@type tousle.Format
return { open = require("tousle.io.formats.usda").open }
