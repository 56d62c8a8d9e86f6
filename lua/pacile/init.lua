-- Structured prediction with a guarantee. Everything public is reached from this table.
local core = require "pacile.core"
require "pacile.check"

---@class pacile
local pacile = {
  bound = require "pacile.bound",
  data = require "pacile.data",
  gaussian = require "pacile.gaussian",
  loss = require "pacile.loss",
  matrix = require "pacile.matrix",
  metrics = require "pacile.metrics",
  optimize = require "pacile.optimize",
  prior = require("pacile.prior").new,
  rng = core.rng.new,
  schedule = require "pacile.schedule",
  split = require "pacile.split",
  cross_validate = require("pacile.selection").cross_validate,
  grid_search = require("pacile.selection").grid_search,
}

return pacile
