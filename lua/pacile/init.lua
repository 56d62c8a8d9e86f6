-- Structured prediction with a guarantee. Everything public is reached from this table.
local core = require "pacile.core"
require "pacile.check"

---@class pacile
local pacile = {
  data = require "pacile.data",
  loss = require "pacile.loss",
  matrix = require "pacile.matrix",
  rng = core.rng.new,
}

return pacile
