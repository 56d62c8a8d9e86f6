-- Structured prediction with a guarantee. Everything public is reached from this table.
local certify = require "pacile.certify"
local core = require "pacile.core"
local data = require "pacile.data"
local export = require "pacile.model.export"
local fresh = require "pacile.certify.fresh"
local load = require "pacile.model.load"
local model = require "pacile.model"
local read = require "pacile.read"
local version = require "pacile.support.version"

---@class pacile.Model
local Model = model.methods
Model.certify = certify.of_model
Model.export = export.text
Model.importance = require "pacile.evaluate.importance"

---@class pacile
local pacile = {
  accumulator = require "pacile.learner.ridge.accumulator",
  bound = require "pacile.math.bound",
  certify = certify.certify,
  certify_losses = fresh.of_losses,
  compare = require("pacile.certify.compare").run,
  cross_validate = require("pacile.evaluate.cross_validation").cross_validate,
  data = {
    batches = read.batches,
    concat = data.concat,
    missing = data.missing,
    new = data.new,
    parse = read.text,
    read = read.file,
  },
  decode = load.decode,
  estimator = require "pacile.learner.estimators",
  experiment = require "pacile.tools.experiment",
  features = require("pacile.features").constructors,
  gaussian = require "pacile.math.gaussian",
  grid_search = require("pacile.evaluate.cross_validation").grid_search,
  kernel = require("pacile.math.kernel").constructors,
  learner = require "pacile.learner",
  load = load.file,
  loss = require "pacile.loss",
  matrix = require "pacile.math.matrix",
  metrics = require "pacile.evaluate.metrics",
  monitor = require("pacile.certify.monitor").new,
  optimize = require "pacile.math.optimize",
  plot = require "pacile.tools.plot",
  prior = require("pacile.learner.paper.prior").new,
  report = require "pacile.tools.report",
  rng = core.rng.new,
  schedule = require "pacile.math.schedule",
  split = require "pacile.evaluate.split",
}

---The library's version, the BLAS build, its kernel and thread count, and the vector code in use.
---@return { version: string, blas: string, kernel: string, threads: integer, vector: string }
function pacile.info()
  local info = core.runtime.info()
  info.version = version
  return info
end

---Sets OpenBLAS's thread count for the whole process: every state, and any other user of that library.
---@type fun(count: integer)
pacile.set_threads = core.runtime.set_threads

return pacile
