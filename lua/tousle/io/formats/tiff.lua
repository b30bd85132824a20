-- TIFF under its longer extension.

return require "tousle.io.formats.tif"
