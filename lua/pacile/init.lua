-- Structured prediction with a guarantee. Everything public is reached from this table.
local core = require "pacile.core"
local load = require "pacile.model.load"

local VERSION = "0.1.0"

---@class pacile
local pacile = {
  accumulator = require "pacile.ridge.accumulator",
  bound = require "pacile.bound",
  certify = require("pacile.certify").run,
  certify_losses = require("pacile.certify.fresh").of_losses,
  cross_validate = require("pacile.selection").cross_validate,
  data = require "pacile.data",
  decode = load.decode,
  estimator = require "pacile.estimator",
  experiment = require "pacile.experiment",
  features = require("pacile.features").constructors,
  gaussian = require "pacile.gaussian",
  grid_search = require("pacile.selection").grid_search,
  kernel = require("pacile.kernel").constructors,
  learner = require "pacile.learner",
  load = load.file,
  loss = require "pacile.loss",
  matrix = require "pacile.matrix",
  metrics = require "pacile.metrics",
  optimize = require "pacile.optimize",
  plot = require "pacile.plot",
  prior = require("pacile.prior").new,
  rng = core.rng.new,
  schedule = require "pacile.schedule",
  split = require "pacile.split",
}

---The library's version, the BLAS build, its kernel and thread count, and the vector code in use.
---@return { version: string, blas: string, kernel: string, threads: integer, vector: string }
function pacile.info()
  local info = core.runtime.info()
  info.version = VERSION
  return info
end

---Sets OpenBLAS's thread count for the whole process: every state, and any other user of that library.
---@type fun(count: integer)
pacile.set_threads = core.runtime.set_threads

return pacile
