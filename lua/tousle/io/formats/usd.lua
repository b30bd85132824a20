-- A .usd file may be text or binary. Ours are text.

return require "tousle.io.formats.usda"
