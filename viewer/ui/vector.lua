-- The library's vectors, under the name that panels and tools know them by.

return require "tousle.vector"
