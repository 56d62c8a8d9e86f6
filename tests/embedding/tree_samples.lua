-- Calls to the functions of trees and ranks, for samples.lua to record.
local bins = require "pacile.features.trees.bins"
local core = require "pacile.core"
local pacile = require "pacile"
local tour = require "tests.support.tour"

return function()
  local data, rng = tour.labelled(12, 2), pacile.rng(1)
  local model = pacile.learner.trees({ patience = 1, rounds = 2, leaves = 3 }):fit(data)
  model:predict(data.x:to_sparse())
  pacile.learner.forest({ trees = 2, features = { pacile.features.rank {} } }):fit(data):predict(data)
  core.link.exactly("softmax", core.ranks.clip(data.x, 1))

  local fitted, scores = bins.fit(data.x, { bins = 4 }, rng), data.y * 0
  local block = fitted.binning:join(fitted.binning:unpack(bins.block(fitted, data.x):pack()))
  local grower = core.trees.grower(fitted.binning, { rows = 12, outputs = 2, together = true, link = "identity",
    leaves = 4, batch = 2, rate = 1, feature_share = 1, penalty = 0, least_rows = 1 })
  grower:begin(1, rng)
  grower:take(block, scores, data.y)
  repeat
    grower:add()
  until grower:split(grower:sums())
  core.trees.from_parts(fitted.binning, core.trees.to_parts(fitted.binning, grower:tree()))
  core.codec.inflate(core.codec.deflate(scores:pack(), 8), 8, #scores:pack())
  core.trees.ensemble(fitted.binning, grower:tree(), "identity", { { 0, 0 } }, 1):add(block, scores)
end
