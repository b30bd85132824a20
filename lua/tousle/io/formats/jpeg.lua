-- JPEG under its longer extension.

return require "tousle.io.formats.jpg"
